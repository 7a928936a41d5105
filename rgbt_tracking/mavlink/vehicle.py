"""Keeps the vehicle's pose in the world over time."""

from __future__ import annotations

import math

import numpy as np

from rgbt_tracking.guidance.angles import wrapped
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import JointHistory
from rgbt_tracking.guidance.trend import Trend
from rgbt_tracking.mavlink.dialect import Message
from rgbt_tracking.world.pose import Array, Vector

TREND = 0.23  # s of samples from which it is predicted
SHORTEST_STEP = 0.015  # s; stamps are whole milliseconds, so closer samples give a poor rate
STALE = 0.5  # s
ROLL, HEADING, PLACE = 0, 2, slice(3, 6)  # in a row of roll, pitch, heading, east, north and up


class Vehicle:
    """The vehicle's recent positions and attitudes.

    Angles are by REP 103, so a heading of 0 is east. It is also the controller's `Base`. The gimbal
    levels itself, so that is a level frame which turns with the nose.
    """

    problem = ""

    def __init__(self) -> None:
        self.is_known = self.is_placed = False
        self.newest = -math.inf
        self._trend = Trend(TREND, 0.0, [0.0] * 6)

    def observe(self, message: Message, stamp: float, place: Vector | None) -> None:
        """Take an ATTITUDE."""
        is_sound = all(abs(angle) < 10 for angle in (message.roll, message.pitch, message.yaw))
        if not is_sound or stamp < self.newest + SHORTEST_STEP:
            return
        row = [message.roll, -message.pitch, math.pi / 2 - message.yaw, *(place or (0, 0, 0))]
        if self.knows(stamp) and self.is_placed == bool(place):
            last = self._trend.newest_row.tolist()
            for angle in (ROLL, HEADING):
                row[angle] = last[angle] + wrapped(row[angle] - last[angle])
            self._trend.add(stamp, row)
        else:
            self._trend = Trend(TREND, stamp, row)
        self.newest, self.is_placed = stamp, bool(place)

    def knows(self, stamp: float) -> bool:
        return stamp - self.newest < STALE

    def row_at(self, stamp: float) -> list[float] | None:
        return self._trend.at(np.array([stamp]))[0].tolist() if self.knows(stamp) else None

    def follow(
        self, settings: GimbalSettings, camera: str, joints: JointHistory, present: float
    ) -> None:
        self.is_known = self.knows(present)

    def at(self, stamps: Array) -> Array:
        rows, poses = self._trend.at(stamps), np.zeros((len(stamps), 3, 4))
        poses[:, 0, 0] = poses[:, 1, 1] = np.cos(rows[:, HEADING])
        poses[:, 1, 0] = np.sin(rows[:, HEADING])
        poses[:, 0, 1], poses[:, 2, 2], poses[:, :, 3] = -poses[:, 1, 0], 1, rows[:, PLACE]
        return poses
