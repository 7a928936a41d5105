"""Rotations as x, y, z, w. One at a time, SciPy's take many times as long."""

from __future__ import annotations

import math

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
