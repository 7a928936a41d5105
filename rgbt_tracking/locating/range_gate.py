"""Which of a target's measured ranges are physically plausible."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from rgbt_tracking.box import Box
from rgbt_tracking.locating.jump_hold import JumpHold

NOISE = 0.2  # of a range
FAR_SPEED = 0.5  # of the range, each second; what is tracked from afar is often fast
MEMORY = 2.0  # s
CROUCHED = 0.7  # of a box's height
WIDTH_FOLLOWS = 0.4  # the least share of that shrinking which a receding target's width shows


class _Reading(NamedTuple):
    stamp: float
    distance: float
    box: Box


class RangeGate:
    """Rejects one target's implausible ranges.

    Depth or the ground is trusted over the box's height, which only continues such a range.
    """

    def __init__(self) -> None:
        self._readings: deque[_Reading] = deque()
        self._jump = JumpHold()
        self._has_depth = False
        self._height_scale: float | None = 1.0  # None while nothing ties the height to the depth

    def range_of(
        self, stamp: float, box: Box, by_depth: float | None, by_height: float | None, speed: float
    ) -> float | None:
        """The range to report. `speed` is the fastest that it can change, in metres a second."""
        if self._readings and stamp < self._readings[-1].stamp:  # time has jumped back
            self._forget()
        if by_depth:
            if not self._has_depth:
                self._forget()
                self._has_depth, self._height_scale = True, None
            distance = by_depth
        elif by_height and self._height_scale and not self._has_crouched(box):
            distance = by_height * self._height_scale
        else:
            return None
        if not self._admits(_Reading(stamp, distance, box), speed):
            return None
        if by_depth:
            self._height_scale = by_depth / by_height if by_height else None
        return distance

    def _admits(self, reading: _Reading, speed: float) -> bool:
        since = self._jump.judged_at(reading.stamp)
        if not all(_reachable(old, reading.distance, since, speed) for old in self._readings):
            if self._jump.holds(reading.stamp):
                return False
            self._forget()
        self._jump.release()
        self._readings.append(reading)
        while self._readings[0].stamp < reading.stamp - MEMORY:
            self._readings.popleft()
        return True

    def _has_crouched(self, box: Box) -> bool:
        """A box that loses height and keeps its width is no further away: it is cut, or bent."""
        return any(
            box.height < CROUCHED * old.box.height
            and math.log(box.width / old.box.width)
            > WIDTH_FOLLOWS * math.log(box.height / old.box.height)
            for old in self._readings
        )

    def _forget(self) -> None:
        self._readings.clear()
        self._jump.release()


def top_speed(speed: float, distance: float) -> float:
    """What is allowed a target at this range, where the setting is `speed`."""
    return max(speed, FAR_SPEED * distance)


def _reachable(old: _Reading, distance: float, stamp: float, speed: float) -> bool:
    travel = top_speed(speed, old.distance) * (stamp - old.stamp)
    return abs(distance - old.distance) <= NOISE * old.distance + travel
