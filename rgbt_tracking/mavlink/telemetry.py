"""Converts the autopilot's telemetry to ROS's conventions and to our clock."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from typing import NamedTuple

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.mavlink.boot_clock import BootClock
from rgbt_tracking.mavlink.dialect import Address, Message, mav, sender_of
from rgbt_tracking.mavlink.gimbal_attitude import GimbalSource, from_nose, pan_and_tilt
from rgbt_tracking.mavlink.gps import Gps
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.mavlink.vehicle import HEADING, STALE, Vehicle
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.quaternions import (
    OPTICAL,
    Quaternion,
    about_z,
    inverse,
    leaning,
    product,
)
from rgbt_tracking.world.transforms import frame_name

MOST_WAITING = 50
CLOCK_STEP = 0.005  # s; less is jitter between the readings of two clocks


class Reading(NamedTuple):
    """What is new since the last one. Each of `angles` comes with its time."""

    angles: list[tuple[float, Angles]]
    transforms: list[Transform]
    fix: Fix | None


class Telemetry:
    """Collects the vehicle's position and attitude, and the gimbal's angles.

    Times are on the node's clock, which never steps. Stamps are on the images', which may.
    """

    def __init__(self, settings: MavlinkSettings) -> None:
        self.settings = settings
        self.vehicle, self.gps, self.gimbal = Vehicle(), Gps(), GimbalSource()
        self.clocks: defaultdict[Address, BootClock] = defaultdict(BootClock)
        self._epoch = 0.0
        self._attitudes: deque[tuple[float, Message]] = deque(maxlen=MOST_WAITING)
        self._fix: Fix | None = None
        self._published = -math.inf

    def set_clock(self, stamp_ns: int, now: float) -> None:
        if abs(stamp_ns / 1e9 - now - self._epoch) > CLOCK_STEP:
            self._epoch = stamp_ns / 1e9 - now

    def stamp_ns(self, time: float) -> int:
        return max(round((time + self._epoch) * 1e9), 0)

    def time_of(self, stamp_ns: int) -> float:
        return stamp_ns / 1e9 - self._epoch

    def receive(self, message: Message, is_autopilot: bool, now: float) -> None:
        """Take a message of this vehicle's."""
        kind = message.get_msgId()
        if kind == mav.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS:
            if self.gimbal.takes(message, self.settings.gimbal_id, is_autopilot, now):
                self._attitudes.append((self._sent(message, now), message))
        elif not is_autopilot:
            return
        elif kind == mav.MAVLINK_MSG_ID_ATTITUDE:
            sent = self._sent(message, now)
            self.vehicle.observe(message, sent, self.gps.place_at(sent))
        elif kind == mav.MAVLINK_MSG_ID_GLOBAL_POSITION_INT:
            if fix := self.gps.observe_position(message, sent := self._sent(message, now)):
                frame_id = self.settings.frames[1]
                self._fix = fix._replace(stamp_ns=self.stamp_ns(sent), frame_id=frame_id)
        elif kind == mav.MAVLINK_MSG_ID_GPS_RAW_INT:
            self.gps.observe_receiver(message)

    def read(self, now: float) -> Reading:
        """The gimbal's messages wait for this, so that the vehicle's of the same time have come."""
        angles, vehicle = [], self.vehicle
        newest: tuple[float, list[float], Quaternion | None] | None = None
        while self._attitudes:
            time, message = self._attitudes.popleft()
            row = vehicle.row_at(time)
            if rotation := from_nose(message, row[HEADING] if row else None):
                angles.append((time, pan_and_tilt(rotation)))
                newest = (time, row, rotation) if row else None
        if now - self.gimbal.heard > STALE and (row := vehicle.row_at(vehicle.newest)):
            newest = vehicle.newest, row, None
        fix, self._fix = self._fix, None
        return Reading(angles, self._transforms(*newest) if newest else [], fix)

    def camera_link(self, optical_frame: str) -> Transform | None:
        """The static transform that ends the chain, if it is ours to publish."""
        settings, child = self.settings, frame_name(optical_frame)
        is_ours = settings.attach_camera and settings.world.frame and self.gimbal.sender
        if not (is_ours and child) or child in settings.frames:
            return None
        return Transform(settings.frames[2], child, 0, (0, 0, 0), OPTICAL)

    def _sent(self, message: Message, now: float) -> float:
        return self.clocks[sender_of(message)].time_of(message.time_boot_ms, now)

    def _transforms(
        self, time: float, row: list[float], camera: Quaternion | None
    ) -> list[Transform]:
        """Both links get one stamp, so that the vehicle's lean cancels out of the camera's pose."""
        roll, pitch, heading, east, north, up = row
        world, vehicle, gimbal = self.settings.frames
        if not world or time <= self._published:
            return []
        self._published, stamp_ns, lean = time, self.stamp_ns(time), leaning(roll, pitch)
        links = []
        if self.vehicle.is_placed:
            rotation = product(about_z(heading), lean)
            links.append(Transform(world, vehicle, stamp_ns, (east, north, up), rotation))
        if camera:
            x, y, z = self.settings.gimbal_offset or (0, 0, 0)
            rotation = product(inverse(lean), camera)
            links.append(Transform(vehicle, gimbal, stamp_ns, (x, y, z), rotation))
        return links
