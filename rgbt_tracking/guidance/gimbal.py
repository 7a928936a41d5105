"""Pan and tilt rates that keep a target centred.

A bearing is old when it arrives. Adding the gimbal's angles of that moment takes the camera's
delay out of the loop: what is left is to predict the target, and to servo on fresh joint angles.
Where the base's pose is known, the prediction is made in the world, so the base's turns are
answered before they show.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rgbt_tracking.guidance.angles import Angles, wrapped
from rgbt_tracking.guidance.direction import AS_STAMPED, DELAYS, DirectionTrial, Fault
from rgbt_tracking.guidance.forecast import Forecast
from rgbt_tracking.guidance.gimbal_settings import AxisSettings, GimbalSettings
from rgbt_tracking.guidance.joints import JointHistory
from rgbt_tracking.guidance.line_of_sight import aim_at
from rgbt_tracking.guidance.mount import Base, Mount
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.locating.sighting import Sightings
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.transforms import TransformBuffer

STILL = (0.0, 0.0)
MAX_AGE, MAX_AHEAD = 1.0, 0.1  # s between a track's stamp and the joints' clock
LIMIT_GAIN = 3.0  # 1/s; gentle enough for a sluggish gimbal not to overshoot a limit
TURNING_SPAN = 0.1  # s over which a joint's own rate is measured


class Wording(NamedTuple):
    """What to tell the user, in the terms of the gimbal's interface."""

    angles: str
    no_angles: str
    faults: dict[Fault, str]


JOINTS = Wording(
    "joint_states",
    "no joint_states name both joints: see pan.joint and tilt.joint",
    {
        Fault.REVERSED: "turning the {axis} joint made the error grow; "
        "set {axis}.reversed to {other}",
        Fault.DISOBEYS: "the {axis} joint moved as it was not commanded to; check {axis}.joint, "
        "and that the controller takes pan, then tilt, in the directions of joint_states",
        Fault.NO_EFFECT: "turning the {axis} joint did not move the target in the picture; "
        "check {axis}.joint",
    },
)


class GimbalController:
    """Turns sightings and joint angles into pan and tilt rates.

    `now` is seconds on the node's clock. Stamps are seconds on the senders'; 0 is unstamped.
    Without a `base`, it is looked for in `transforms`.
    """

    def __init__(
        self,
        settings: GimbalSettings | None = None,
        base: Base | None = None,
        wording: Wording = JOINTS,
    ) -> None:
        self.settings = settings or GimbalSettings()
        self._base, self._wording = base, wording
        self.target_id = 0
        self.problem = ""  # why a target in sight is not followed
        self.idle_because = "there is no primary"  # empty while the last command steered
        self.transforms = TransformBuffer()
        self._camera, self._is_healthy = "", False
        self._joints = JointHistory()
        self._forecast = self._new_forecast()
        self._sightings = Sightings()
        self._trials = (DirectionTrial(), DirectionTrial())
        self._state = State.LOST
        self._seen = self._heard = -math.inf

    @property
    def fault(self) -> str:
        """Why it will not steer again before the joints' settings, or the primary, change."""
        axes = self.settings.pan, self.settings.tilt
        for name, axis, trial in zip(("pan", "tilt"), axes, self._trials):
            if trial.fault:
                other = str(not axis.reversed).lower()
                return self._wording.faults[trial.fault].format(axis=name, other=other)
        return ""

    @property
    def mount(self) -> Base:
        return self._forecast.mount

    def configure(self, settings: GimbalSettings) -> None:
        if _wiring(settings) != _wiring(self.settings):
            self._joints, self._forecast = JointHistory(), self._new_forecast()
            self._trials = (DirectionTrial(), DirectionTrial())
        self.settings = settings

    def observe_joints(self, stamp: float, angles: Angles, now: float) -> None:
        self._joints.add(stamp or now, angles, now)

    def observe_cameras(self, frame_id: str, is_healthy: bool) -> None:
        """Take the tracks' optical frame, and whether a camera shows a sound picture."""
        self._camera, self._is_healthy = frame_id, is_healthy

    def observe_target(
        self,
        stamp: float,
        target_id: int,
        state: State,
        bearing: Bearing | None,
        now: float,
        distance: float | None = None,
    ) -> None:
        """Take the primary's track. Having no primary counts as LOST."""
        if target_id != self.target_id:
            self._sightings = Sightings()
            if self.fault:
                self._forecast = self._new_forecast()
                self._trials = (DirectionTrial(), DirectionTrial())
        self._follow_mount(now)
        unseen = self._stale(self._seen, now)
        if state == State.LOST or target_id != self.target_id:
            self._forget_target()
        elif unseen and state == State.TRACKING:  # a hold must not widen an untried axis's limit
            self._forget_motion()
        self._heard = now
        self.target_id, self._state, self.problem = target_id, state, ""
        if self.fault:
            self.problem = self.fault
        elif not self._sightings.counts(stamp or now, state, bearing):
            if state == State.TRACKING and bearing is None and unseen:
                self.problem = (
                    "the target has no bearing: give the tracker CameraInfo or field_of_view"
                )
        elif self._stale(self._joints.received, now):
            self.problem = self._wording.no_angles
        elif bearing and (taken := self._time_taken(stamp, now)) is not None:
            self._sight(taken, bearing, distance, now)

    def command(self, now: float) -> Angles:
        """Pan to the left and tilt upward, in rad/s."""
        rates, joints = self._rates(now), self._joints
        if joints.received > -math.inf:
            joints.reckoning.command(joints.stamp_at(now), rates, self.settings.lag)
        return rates

    def _rates(self, now: float) -> Angles:
        self._follow_mount(now)
        self.idle_because = self._hindrance(now)
        if self.idle_because:
            return STILL
        settings, stamp = self.settings, self._joints.stamp_at(now)
        aims, rates = self._forecast.aims(stamp, settings.lag, self._holds(now))
        reported = self._joints.stamp_at(self._joints.received)
        angles, last, earlier = self._joints.at((stamp, reported, reported - TURNING_SPAN)).tolist()
        commands = []
        for i, (axis, trial) in enumerate(zip((settings.pan, settings.tilt), self._trials)):
            rate = _limited(
                rates[i] + settings.gain * wrapped(aims[i] - angles[i]), angles[i], axis
            )
            turning = wrapped(last[i] - earlier[i]) / TURNING_SPAN
            commands.append(trial.limited(rate, angles[i], turning, stamp))
        self.idle_because = self.fault
        return STILL if self.idle_because else (commands[0], commands[1])

    def _new_forecast(self) -> Forecast:
        return Forecast(self._base or Mount(self.transforms))

    def _follow_mount(self, now: float) -> None:
        if not self._stale(self._joints.received, now):
            present = self._joints.stamp_at(now)
            self._forecast.follow_mount(self.settings, self._camera, self._joints, present)

    def _holds(self, now: float) -> bool:
        """Whether to aim at a hidden target. The tracker's `coast_time` ends that."""
        is_hidden = self._state == State.COASTING and not self._stale(self._heard, now)
        return is_hidden and self._is_healthy and self._forecast.knows_place

    def _hindrance(self, now: float) -> str:
        if self.fault:
            return self.fault
        if self._state == State.LOST:
            return f"target {self.target_id} is lost" if self.target_id else "there is no primary"
        if self._stale(self._joints.received, now):
            return f"{self._wording.angles} fell silent"
        if self._holds(now):
            return ""
        if self._forecast.line.stamp is None or self._stale(self._seen, now):
            return (
                f"no sighting of target {self.target_id} has come for {self.settings.timeout:g} s"
            )
        age = self._joints.stamp_at(now) - self._forecast.line.stamp
        return (
            "" if -MAX_AHEAD <= age <= MAX_AGE + self.settings.timeout else "the clock has jumped"
        )

    def _forget_target(self) -> None:
        self._forecast.forget_target()
        self._forget_motion()

    def _forget_motion(self) -> None:
        self._forecast.line.forget_target()
        for trial in self._trials:
            trial.pause()

    def _stale(self, since: float, now: float) -> bool:
        return now - since > self.settings.timeout

    def _time_taken(self, stamp: float, now: float) -> float | None:
        """When the image was taken, on the joints' clock; None if their angles then are unknown."""
        present = self._joints.stamp_at(now)
        taken = self._joints.time_of(stamp) if stamp and self.settings.use_stamps else present
        taken -= self.settings.camera_delay
        if not -MAX_AHEAD <= present - taken <= MAX_AGE:
            self.problem = (
                f"the stamps disagree: the tracks are {abs(present - taken):.1f} s "
                f"{'before' if taken < present else 'after'} the {self._wording.angles}; "
                "if their clocks differ, set use_stamps to false"
            )
            return None
        return taken if self._joints.covers(taken) else None

    def _sight(self, taken: float, bearing: Bearing, distance: float | None, now: float) -> None:
        if self._forecast.line.stamp is not None and taken < self._forecast.line.stamp - MAX_AGE:
            self._forget_target()  # the clock has jumped back
        if self._forecast.line.stamp is None or taken > self._forecast.line.stamp:
            self._forecast.sight(taken, bearing, distance, self._joints, self.settings.agility)
            self._seen = now
            if not all(trial.passed for trial in self._trials):
                self._try_directions(taken, bearing)

    def _try_directions(self, taken: float, bearing: Bearing) -> None:
        angles = self._joints.at(taken - DELAYS)
        tilt = angles[AS_STAMPED, 1]
        errors = aim_at(bearing, (0.0, tilt)) - (0.0, tilt)
        for trial, error, turns in zip(self._trials, errors.tolist(), angles.T):
            if not trial.passed:
                trial.observe(taken, error, turns)


def _wiring(settings: GimbalSettings) -> list[tuple[str, bool]]:
    return [(axis.joint, axis.reversed) for axis in (settings.pan, settings.tilt)]


def _limited(rate: float, angle: float, axis: AxisSettings) -> float:
    """Slows toward an angle limit. From beyond one, only the way back is open."""
    up = min(max(LIMIT_GAIN * (axis.max_angle - angle), 0.0), axis.max_rate)
    down = min(max(LIMIT_GAIN * (angle - axis.min_angle), 0.0), axis.max_rate)
    return float(min(max(rate, -down), up))
