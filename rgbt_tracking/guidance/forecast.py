"""Predicts where to aim: in the world if the base's pose is known, and else on the base."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.guidance.angles import wrapped
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import JointHistory
from rgbt_tracking.guidance.line_of_sight import DELAYS, LineOfSight, aim_at
from rgbt_tracking.guidance.mount import Base, directions_of, in_world, on_base
from rgbt_tracking.guidance.trajectory import Trajectory
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.world.pose import Array

INSTANT = 0.01  # s over which an aim's rate is taken


class Forecast:
    """Predicts the angles at which to aim. Times are on the clock of the joints."""

    def __init__(self, mount: Base) -> None:
        self.mount, self.line = mount, LineOfSight()
        self._trajectory = Trajectory()

    @property
    def knows_place(self) -> bool:
        """Whether it could aim at a hidden target."""
        return self.mount.is_known and bool(self._trajectory)

    def forget_target(self) -> None:
        self.line.forget_target()
        self._trajectory = Trajectory()

    def follow_mount(
        self, settings: GimbalSettings, camera: str, joints: JointHistory, present: float
    ) -> None:
        was_known = self.mount.is_known
        self.mount.follow(settings, camera, joints, present)
        if self.mount.is_known != was_known:  # the angles so far are in another frame
            self.forget_target()

    def sight(
        self,
        taken: float,
        bearing: Bearing,
        distance: float | None,
        joints: JointHistory,
        agility: float,
    ) -> None:
        exposures = taken - DELAYS
        aims = aim_at(bearing, joints.at(exposures))
        if self.mount.is_known:
            poses = self.mount.at(exposures)
            aims, best = in_world(aims, poses), self.line.likeliest
            self._trajectory.add(
                exposures[best], poses[best, :, 3], directions_of(aims[best]), distance
            )
        self.line.update(taken, aims, agility)

    def aims(self, stamp: float, lag: float, is_hidden: bool) -> tuple[Array, Array]:
        """The pan and tilt to the target at `stamp`, and their rates `lag` seconds later."""
        if not self.mount.is_known:
            return self.line.at(stamp)[0], self.line.at(stamp + lag)[1]
        stamps = stamp + np.array([0, lag, lag + INSTANT])
        poses = self.mount.at(stamps)
        if is_hidden:  # the sight line is too nervous to run on for long
            directions = self._trajectory.directions(stamps, poses[:, :, 3])
        else:
            directions = directions_of(np.array([self.line.at(each)[0] for each in stamps]))
        aims = on_base(directions, poses)
        return aims[0], wrapped(aims[2] - aims[1]) / INSTANT
