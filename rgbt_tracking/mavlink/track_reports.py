"""The primary's box and its place on the map, for the ground station."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from rgbt_tracking.mavlink.dialect import Message, mav
from rgbt_tracking.mavlink.outbox import Outbox
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.geodesy import Fix

IMAGE = mav.MAVLINK_MSG_ID_CAMERA_TRACKING_IMAGE_STATUS
GEO = mav.MAVLINK_MSG_ID_CAMERA_TRACKING_GEO_STATUS
DEFAULT_INTERVALS = {IMAGE: 0.2, GEO: 1.0}  # s
SILENT = 1.0  # s without tracks, after which there is no target
PLACE_AGE_NS = 500 * 10**6
ACTIVE, IDLE = mav.CAMERA_TRACKING_STATUS_FLAGS_ACTIVE, mav.CAMERA_TRACKING_STATUS_FLAGS_IDLE
NAN = math.nan


class Located(NamedTuple):
    """The primary on the map. Its altitude is above the sea."""

    fix: Fix
    velocity: tuple[float, float, float] = (NAN, NAN, NAN)  # east, north, up
    speed_error: float = NAN


class TrackReports:
    """Sends the primary's box and position to the ground station.

    QGroundControl draws a box for any status but IDLE, and keeps it until told otherwise.
    """

    def __init__(self, outbox: Outbox, locate: Callable[[], Located | None]) -> None:
        self._outbox, self._locate = outbox, locate
        self._picture, self._seen = Picture(), -math.inf
        self._primary_since_ns = 0
        self._intervals = dict(DEFAULT_INTERVALS)
        self._due = dict.fromkeys(DEFAULT_INTERVALS, -math.inf)
        self._shown: set[int] = set()  # the kinds that last went out as ACTIVE

    def see(self, picture: Picture, now: float) -> None:
        if (
            picture.primary_id != self._picture.primary_id
            or picture.stamp_ns < self._picture.stamp_ns
        ):
            self._primary_since_ns = picture.stamp_ns
        self._picture, self._seen = picture, now

    def set_interval(self, kind: int, microseconds: float) -> bool:
        """0 is the default, and -1 is never. Gives whether it is valid."""
        if not (microseconds == -1 or 0 <= microseconds < math.inf):
            return False
        seconds = microseconds / 1e6 or DEFAULT_INTERVALS[kind]
        self._intervals[kind], self._due[kind] = math.inf if seconds < 0 else seconds, -math.inf
        return True

    def tick(self, now: float) -> None:
        corners = self._corners(now)
        has_target = self._picture.primary_id and now - self._seen < SILENT
        for kind, interval in self._intervals.items():
            if kind in self._shown and not corners:
                self.send(kind, now)
            elif has_target and now >= self._due[kind] and interval < math.inf:
                was_on_time = now - self._due[kind] < interval
                self._due[kind] = (self._due[kind] if was_on_time else now) + interval
                self.send(kind, now, is_asked=False)

    def close(self, now: float) -> None:
        self._picture = Picture()
        self.tick(now)

    def send(self, kind: int, now: float, is_asked: bool = True) -> None:
        corners = self._corners(now)
        if kind == IMAGE:
            message = _image_status(corners)
        else:
            message = _geo_status(self._located() if corners else None, self._picture.distance)
        is_active = message.tracking_status == ACTIVE
        if is_active or is_asked or kind == IMAGE or kind in self._shown:
            self._outbox.send(message)
        (self._shown.add if is_active else self._shown.discard)(kind)

    def _corners(self, now: float) -> tuple[float, ...] | None:
        """Left, top, right and bottom of what of the box is in the picture, from 0 to 1."""
        picture = self._picture
        if picture.state == State.LOST or now - self._seen >= SILENT:
            return None
        if not (picture.box and all(picture.size)):
            return None
        x, y, width, height = picture.box
        left, top, right, bottom = (
            min(max(pixel / side, 0.0), 1.0)
            for pixel, side in zip((x, y, x + width, y + height), picture.size * 2)
        )
        return (left, top, right, bottom) if left < right and top < bottom else None

    def _located(self) -> Located | None:
        located = self._locate()
        oldest_ns = max(self._primary_since_ns, self._picture.stamp_ns - PLACE_AGE_NS)
        is_fresh = located and located.fix.is_valid and located.fix.stamp_ns >= oldest_ns
        return located if is_fresh else None


def _image_status(corners: tuple[float, ...] | None) -> Message:
    status = mav.MAVLink_camera_tracking_image_status_message
    if not corners:
        return status(IDLE, mav.CAMERA_TRACKING_MODE_NONE, 0, *[NAN] * 7)
    left, top, right, bottom = corners
    return status(
        ACTIVE,
        mav.CAMERA_TRACKING_MODE_RECTANGLE,
        mav.CAMERA_TRACKING_TARGET_DATA_IN_STATUS,
        *((left + right) / 2, (top + bottom) / 2, (right - left) / 2),
        *corners,
    )


def _geo_status(located: Located | None, distance: float | None) -> Message:
    status = mav.MAVLink_camera_tracking_geo_status_message
    if not located:
        return status(IDLE, 0, 0, *[NAN] * 10)
    fix, (east, north, up), speed_error = located
    variances = fix.covariance.diagonal()
    return status(
        tracking_status=ACTIVE,
        lat=round(fix.latitude * 1e7),
        lon=round(math.remainder(fix.longitude, 360) * 1e7),
        alt=fix.altitude,
        h_acc=math.sqrt(variances[0] + variances[1]),
        v_acc=math.sqrt(abs(variances[2])),
        vel_n=north,
        vel_e=east,
        vel_d=-up,
        vel_acc=speed_error,
        dist=distance or NAN,
        hdg=math.atan2(east, north) % math.tau if math.hypot(east, north) > speed_error else NAN,
        hdg_acc=NAN,
    )
