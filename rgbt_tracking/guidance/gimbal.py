"""Pan and tilt rates that keep a target centred.

A bearing is old when it arrives. Adding the gimbal's angles of that moment takes the camera's
delay out of the loop: what is left is to predict the target, and to servo on fresh joint angles.
"""

from __future__ import annotations

import math

from rgbt_tracking.guidance.bearing import Bearing
from rgbt_tracking.guidance.gimbal_settings import AxisSettings, GimbalSettings
from rgbt_tracking.guidance.joints import Angles, JointHistory, wrapped
from rgbt_tracking.guidance.sight_line import SightLine
from rgbt_tracking.tracking.track import State

STILL = (0.0, 0.0)
MAX_AGE, MAX_AHEAD = 1.0, 0.1  # s between a track's stamp and the joints' clock
LIMIT_GAIN = 3.0  # 1/s; gentle enough for a sluggish gimbal not to overshoot a limit


class GimbalController:
    """`now` is seconds on a steady clock. Stamps are seconds on the senders'; 0 is unstamped."""

    def __init__(self, settings: GimbalSettings | None = None) -> None:
        self.settings = settings or GimbalSettings()
        self.problem = ""  # why a target in sight is not followed
        self._joints = JointHistory()
        self._line = SightLine()
        self._target_id = 0
        self._last_stamp = 0.0
        self._seen = -math.inf

    def observe_joints(self, stamp: float, angles: Angles, now: float) -> None:
        self._joints.add(stamp or now, angles, now)

    def observe_target(
        self, stamp: float, target_id: int, state: State, bearing: Bearing | None, now: float
    ) -> None:
        """Take the primary's track. Having no primary counts as LOST."""
        if state == State.LOST or target_id != self._target_id or self._stale(self._seen, now):
            self._line.forget_target()
        repeated = bool(stamp) and stamp == self._last_stamp
        self._target_id, self._last_stamp, self.problem = target_id, stamp, ""
        if state != State.TRACKING or repeated:
            return
        if bearing is None or not math.isfinite(bearing.azimuth + bearing.elevation):
            self.problem = "the target has no bearing: give the tracker CameraInfo or field_of_view"
        elif self._stale(self._joints.received, now):
            self.problem = "no joint_states name both joints: see pan.joint and tilt.joint"
        elif (taken := self._time_taken(stamp, now)) is not None:
            self._sight(taken, bearing, now)

    def command(self, now: float) -> Angles:
        """Pan to the left and tilt upward, in rad/s."""
        if self._line.stamp is None or self._stale(min(self._seen, self._joints.received), now):
            return STILL
        settings, stamp = self.settings, self._joints.stamp_at(now)
        if not -MAX_AHEAD <= stamp - self._line.stamp <= MAX_AGE + settings.timeout:
            return STILL  # the clock has jumped
        aims, rates = self._line.at(stamp)[0], self._line.at(stamp + settings.lag)[1]
        pan, tilt = (
            _limited(rate + settings.gain * wrapped(aim - angle), angle, axis)
            for aim, rate, angle, axis in zip(
                aims, rates, self._joints.at(stamp), (settings.pan, settings.tilt)
            )
        )
        return pan, tilt

    def _stale(self, since: float, now: float) -> bool:
        return now - since > self.settings.timeout

    def _time_taken(self, stamp: float, now: float) -> float | None:
        """When the image was taken, on the joints' clock; None if their angles then are unknown."""
        present = self._joints.stamp_at(now)
        taken = (
            stamp if stamp and self.settings.use_stamps else present
        ) - self.settings.camera_delay
        if not -MAX_AHEAD <= present - taken <= MAX_AGE:
            self.problem = (
                f"the stamps disagree: the tracks are {abs(present - taken):.1f} s "
                f"{'before' if taken < present else 'after'} the joint_states; "
                "if their clocks differ, set use_stamps to false"
            )
            return None
        return taken if self._joints.covers(taken) else None

    def _sight(self, taken: float, bearing: Bearing, now: float) -> None:
        if self._line.stamp is not None and taken < self._line.stamp - MAX_AGE:
            self._line.forget_target()  # the clock has jumped back
        if self._line.stamp is None or taken > self._line.stamp:
            self._line.update(taken, bearing, self._joints, self.settings.agility)
            self._seen = now


def _limited(rate: float, angle: float, axis: AxisSettings) -> float:
    """Slows toward an angle limit. From beyond one, only the way back is open."""
    up = min(max(LIMIT_GAIN * (axis.max_angle - angle), 0.0), axis.max_rate)
    down = min(max(LIMIT_GAIN * (angle - axis.min_angle), 0.0), axis.max_rate)
    return float(min(max(rate, -down), up))
