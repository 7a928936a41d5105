"""Rotations as x, y, z, w.

One at a time, SciPy's take many times as long, and importing them costs a node tens of megabytes.
"""

from __future__ import annotations

import math

import numpy as np

from rgbt_tracking.world.pose import Array

Quaternion = tuple[float, float, float, float]

OPTICAL: Quaternion = (-0.5, 0.5, -0.5, 0.5)  # of an optical frame, in a body frame


def about_z(angle: float) -> Quaternion:
    return 0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2)


def leaning(roll: float, pitch: float) -> Quaternion:
    """About y, and then about the new x."""
    about_y = 0.0, math.sin(pitch / 2), 0.0, math.cos(pitch / 2)
    return product(about_y, (math.sin(roll / 2), 0.0, 0.0, math.cos(roll / 2)))


def inverse(rotation: Quaternion) -> Quaternion:
    x, y, z, w = rotation
    return -x, -y, -z, w


def product(parent: Quaternion, child: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = parent, child
    return (
        d * x + a * w + b * z - c * y,
        d * y + b * w + c * x - a * z,
        d * z + c * w + a * y - b * x,
        d * w - a * x - b * y - c * z,
    )


def angle_of(rotation: Quaternion) -> float:
    """In radians, the short way round."""
    return 2 * math.atan2(math.hypot(*rotation[:3]), abs(rotation[3]))


def scaled(rotation: Quaternion, share: float) -> Quaternion:
    """About the same axis, by this share of the angle."""
    x, y, z, w = rotation
    half = share * angle_of(rotation) / 2
    gain = math.sin(half) / math.copysign(math.hypot(x, y, z) or 1.0, w)
    return gain * x, gain * y, gain * z, math.cos(half)


def matrix_of(rotation: Quaternion) -> Array:
    """The quaternion's length does not matter."""
    x, y, z, w = rotation
    rows = (
        (w * w + x * x - y * y - z * z, 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), w * w - x * x + y * y - z * z, 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), w * w - x * x - y * y + z * z),
    )
    return np.array(rows) / (x * x + y * y + z * z + w * w)
