"""The pan and tilt at which the target will be: in the world with TF, and else on the base."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.guidance.bearing import Bearing
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import JointHistory
from rgbt_tracking.guidance.mount import Mount, directions_of, in_world, on_base
from rgbt_tracking.guidance.sight_line import DELAYS, SightLine, aim_at
from rgbt_tracking.guidance.trail import Trail
from rgbt_tracking.world.pose import Array
from rgbt_tracking.world.transforms import TransformBuffer

INSTANT = 0.01  # s over which an aim's rate is taken


class Forecast:
    """Times are the joints'."""

    def __init__(self, transforms: TransformBuffer) -> None:
        self.mount, self.line = Mount(transforms), SightLine()
        self._trail = Trail()

    @property
    def knows_place(self) -> bool:
        """Whether it could aim at a hidden target."""
        return self.mount.is_known and bool(self._trail)

    def forget_target(self) -> None:
        self.line.forget_target()
        self._trail = Trail()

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
        aims = np.array([aim_at(bearing, joints.at(each)) for each in exposures.tolist()])
        if self.mount.is_known:
            poses = self.mount.at(exposures)
            aims, best = in_world(aims, poses), self.line.likeliest
            self._trail.add(exposures[best], poses[best, :, 3], directions_of(aims[best]), distance)
        self.line.update(taken, aims, agility)

    def aims(self, stamp: float, lag: float, is_hidden: bool) -> tuple[Array, Array]:
        """The pan and tilt to the target at `stamp`, and their rates `lag` seconds later."""
        if not self.mount.is_known:
            return self.line.at(stamp)[0], self.line.at(stamp + lag)[1]
        stamps = stamp + np.array([0, lag, lag + INSTANT])
        poses = self.mount.at(stamps)
        if is_hidden:  # the sight line is too nervous to run on for long
            directions = self._trail.directions(stamps, poses[:, :, 3])
        else:
            directions = directions_of(np.array([self.line.at(each)[0] for each in stamps]))
        aims = np.unwrap(on_base(directions, poses), axis=0)
        return aims[0], (aims[2] - aims[1]) / INSTANT
