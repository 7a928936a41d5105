"""Latitude and longitude, from the robot's own fix and a world frame that is east-north-up."""

from __future__ import annotations

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pymap3d

from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.world.camera_pose import Position
from rgbt_tracking.world.pose import Array

MAX_AGE_NS = 2 * 10**9
FIXES_KEPT = 256
UNSTATED_ERROR = (5.0, 5.0, 10.0)  # m; a plain receiver's, for one that states no covariance


class Fix(NamedTuple):
    """A `sensor_msgs/NavSatFix`. The altitude may be NaN; the covariance is east, north, up."""

    stamp_ns: int
    frame_id: str
    latitude: float
    longitude: float
    altitude: float
    covariance: Array
    status: int = 0
    service: int = 0

    @classmethod
    def from_message(cls, message: Any) -> Fix:
        covariance = np.array(message.position_covariance, np.float64).reshape(3, 3)
        is_stated = np.isfinite(covariance).all() and (covariance.diagonal()[:2] > 0).all()
        if not (is_stated and message.position_covariance_type):
            covariance = np.diag(UNSTATED_ERROR) ** 2
        return cls(
            stamp_ns_of(message.header.stamp),
            message.header.frame_id,
            message.latitude,
            message.longitude,
            message.altitude,
            covariance,
            message.status.status,
            message.status.service,
        )

    @property
    def is_valid(self) -> bool:
        return self.status >= 0 and abs(self.latitude) <= 90 and abs(self.longitude) <= 360

    def of(self, position: Position, antenna: Array) -> Fix:
        """The fix of a position in the world, where this one was taken at `antenna`."""
        has_altitude = abs(self.altitude) < 1e6
        latitude, longitude, altitude = pymap3d.enu2geodetic(
            *(position.point - antenna),
            self.latitude,
            self.longitude,
            self.altitude if has_altitude else 0.0,
        )
        return self._replace(
            latitude=float(latitude),
            longitude=float(longitude),
            altitude=float(altitude) if has_altitude else math.nan,
            covariance=self.covariance + position.covariance,
        )


class Fixes:
    """The robot's last fixes."""

    def __init__(self) -> None:
        self._fixes: deque[Fix] = deque(maxlen=FIXES_KEPT)

    def __bool__(self) -> bool:
        return bool(self._fixes)

    def add(self, fix: Fix) -> None:
        self._fixes.append(fix)

    def at(self, stamp_ns: int) -> Fix | None:
        """The last before the stamp, so that it matters not how soon the next one arrives."""
        recent = (fix for fix in self._fixes if 0 <= stamp_ns - fix.stamp_ns <= MAX_AGE_NS)
        fix = max(recent, key=lambda each: each.stamp_ns, default=None)
        return fix if fix and fix.is_valid else None
