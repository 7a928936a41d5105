"""The vehicle's position: as a fix, and in metres east, north and up."""

from __future__ import annotations

import math

import numpy as np
import pymap3d

from rgbt_tracking.mavlink.dialect import Message, mav
from rgbt_tracking.world.geodesy import UNSTATED_ERROR, Fix
from rgbt_tracking.world.pose import Vector

STALE = 1.0  # s for which a position is carried on at its velocity
NO_FIX, FIX, GPS_SERVICE = -1, 0, 1  # as in NavSatStatus
LARGEST_ERROR = 1e4  # m; receivers say "unknown" with a huge number


class Gps:
    """The origin is the first position, at the height of home. It outlasts an autopilot's reboot,
    which moves the autopilot's own."""

    def __init__(self) -> None:
        self.geoid_height = 0.0  # of the sea above the ellipsoid, if the receiver says
        self._origin: tuple[float, float] | None = None
        self._has_fix = True  # until the receiver says otherwise
        self._errors: Vector = UNSTATED_ERROR
        self._stamp = -math.inf
        self._place = self._velocity = (0.0, 0.0, 0.0)

    def observe_receiver(self, message: Message) -> None:
        """Take a GPS_RAW_INT."""
        self._has_fix = message.fix_type >= mav.GPS_FIX_TYPE_3D_FIX
        across, up = message.h_acc / 1e3, message.v_acc / 1e3
        is_stated = min(across, up) > 0 and max(across, up) < LARGEST_ERROR
        self._errors = (across, across, up) if is_stated else UNSTATED_ERROR
        if self._has_fix and message.alt_ellipsoid:
            self.geoid_height = (message.alt_ellipsoid - message.alt) / 1e3

    def observe_position(self, message: Message, stamp: float) -> Fix | None:
        """Take a GLOBAL_POSITION_INT. The fix has no stamp or frame yet."""
        latitude, longitude = message.lat / 1e7, message.lon / 1e7
        if not (latitude or longitude) or abs(latitude) > 90 or abs(longitude) > 180:
            return None
        if stamp <= self._stamp:
            return None
        self._origin = self._origin or (latitude, longitude)
        east, north, _ = pymap3d.geodetic2enu(latitude, longitude, 0, *self._origin, 0)
        self._stamp, self._place = stamp, (float(east), float(north), message.relative_alt / 1e3)
        self._velocity = message.vy / 100, message.vx / 100, -message.vz / 100
        altitude, covariance = message.alt / 1e3 + self.geoid_height, np.diag(self._errors) ** 2
        status = FIX if self._has_fix else NO_FIX
        return Fix(0, "", latitude, longitude, altitude, covariance, status, GPS_SERVICE)

    def place_at(self, stamp: float) -> Vector | None:
        if abs(age := stamp - self._stamp) > STALE:
            return None
        east, north, up = (at + age * speed for at, speed in zip(self._place, self._velocity))
        return east, north, up
