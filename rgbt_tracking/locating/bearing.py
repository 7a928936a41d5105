"""Directions by REP 103: azimuth is positive to the left, elevation upward."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.tracking.track import Track
from rgbt_tracking.world.pose import Vector


@dataclass(frozen=True)
class Bearing:
    """A direction from the optical axis and its rates, in radians and radians per second."""

    azimuth: float
    elevation: float
    azimuth_rate: float = 0.0
    elevation_rate: float = 0.0

    def point_at(self, distance: float) -> Vector:
        """The point this far along the ray, in the optical frame."""
        level = distance * math.cos(self.elevation)
        up = distance * math.sin(self.elevation)
        return -level * math.sin(self.azimuth), -up, level * math.cos(self.azimuth)

    def angle_to(self, other: Bearing) -> float:
        chord = math.dist(self.point_at(1.0), other.point_at(1.0))
        return 2 * math.asin(min(chord / 2, 1.0))


def angles_of(x: float, y: float, z: float) -> tuple[float, float]:
    """Azimuth and elevation of a ray in the optical frame."""
    return math.atan2(-x, z), math.atan2(-y, math.hypot(x, z))


def bearing_of(track: Track, model: CameraModel) -> Bearing | None:
    """The bearing of the box's centre; None where the calibration does not reach."""
    instant = 1e-3  # s
    (x, y), (vx, vy) = track.box.center, track.velocity
    rays = model.rays([(x, y), (x + vx * instant, y + vy * instant)])
    if not np.isfinite(rays).all():
        return None
    now, soon = angles_of(*rays[0]), angles_of(*rays[1])
    return Bearing(*now, (soon[0] - now[0]) / instant, (soon[1] - now[1]) / instant)
