"""The one rule for what may move a robot. Bearings, ranges, poses and the gimbal all go by it."""

from __future__ import annotations

import math

from rgbt_tracking.guidance.bearing import Bearing
from rgbt_tracking.guidance.range_gate import JUMP_HELD, top_speed
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.course import Course
from rgbt_tracking.world.station import Position

FASTEST_TURN = math.tau  # rad/s across the view, the camera's own turning included
BOX_SLACK = math.radians(10)  # a near target's box shifts this far as it is refitted


class Sightings:
    """One target's. Nothing is steered by any other than the primary's, which someone chose."""

    def __init__(self) -> None:
        self.course: Course | None = None
        self._stamp: float | None = None
        self._leapt: float | None = None
        self._counted: tuple[float, Bearing] | None = None

    def counts(
        self, stamp: float, state: State, bearing: Bearing | None, repeated: bool = False
    ) -> bool:
        """Whether this comes from a new frame, is TRACKING, and is physically plausible.

        `repeated` says that the picture is an old one, whatever its stamp.
        """
        is_new, self._stamp = stamp != self._stamp and not repeated, stamp
        if not (is_new and state == State.TRACKING and bearing and self._reachable(stamp, bearing)):
            return False
        self._counted = stamp, bearing
        return True

    def counts_at(self, stamp: float, position: Position, distance: float, speed: float) -> bool:
        """Whether a sighting at this range lies where the target could have got to in the world."""
        course = self.course
        # Waiting does not turn a leap that was seen into a walk.
        since = stamp if self._leapt is None else self._leapt
        if course and not course.reaches(since, position, top_speed(speed, distance)):
            self._leapt = since
            if 0 <= stamp - since < JUMP_HELD:
                return False
            course = None
        self._leapt = None
        self.course = (course.continued if course else Course)(stamp, position, speed)
        return True

    def _reachable(self, stamp: float, bearing: Bearing) -> bool:
        if not math.isfinite(bearing.azimuth + bearing.elevation):
            return False
        if self._counted is None:
            return True
        then, before = self._counted
        return bearing.angle_to(before) <= BOX_SLACK + FASTEST_TURN * abs(stamp - then)
