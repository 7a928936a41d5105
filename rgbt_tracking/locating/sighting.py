"""The one rule for what may move a robot. Bearings, ranges, poses and the gimbal all go by it."""

from __future__ import annotations

import math

from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.locating.jump_hold import JumpHold
from rgbt_tracking.locating.range_gate import top_speed
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.camera_pose import Position
from rgbt_tracking.world.motion_filter import MotionFilter

FASTEST_TURN = math.tau  # rad/s across the view, the camera's own turning included
BOX_SLACK = math.radians(10)  # a near target's box shifts this far as it is refitted


class Sightings:
    """Decides which of one target's observations are fit to steer a robot by."""

    def __init__(self) -> None:
        self.motion: MotionFilter | None = None
        self._stamp: float | None = None
        self._jump = JumpHold()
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
        motion, since = self.motion, self._jump.judged_at(stamp)
        if motion and not motion.reaches(since, position, top_speed(speed, distance)):
            if since <= stamp and self._jump.holds(stamp):  # unless time has jumped back
                return False
            motion = None
        self._jump.release()
        self.motion = (motion.continued if motion else MotionFilter)(stamp, position, speed)
        return True

    def _reachable(self, stamp: float, bearing: Bearing) -> bool:
        if not math.isfinite(bearing.azimuth + bearing.elevation):
            return False
        if self._counted is None:
            return True
        then, before = self._counted
        return bearing.angle_to(before) <= BOX_SLACK + FASTEST_TURN * abs(stamp - then)
