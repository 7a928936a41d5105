"""Finds the pose of the gimbal's base in TF."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np

from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import SECONDS_KEPT, JointHistory
from rgbt_tracking.guidance.trend import Trend
from rgbt_tracking.world.pose import OPTICAL_AXES, Array, Pose
from rgbt_tracking.world.quaternions import about_z, leaning, matrix_of, product
from rgbt_tracking.world.transforms import TOLERANCE, TransformBuffer, TransformError

MISMATCH = math.radians(5)  # between the camera as TF has it and as the joints do
DISTRUST = 5.0  # s for which TF goes unused after that
TREND = 0.15  # s of samples from which the base is predicted


class Base(Protocol):
    """A frame with x ahead at a pan of 0, and z up the pan axis. Times are the joints'."""

    problem: str  # why it is not known

    @property
    def is_known(self) -> bool: ...

    def follow(
        self, settings: GimbalSettings, camera: str, joints: JointHistory, present: float
    ) -> None: ...

    def at(self, stamps: Array) -> Array:
        """Its 3 x 4 pose in the world for each stamp, which may lie a little ahead."""


class Mount:
    """Looks up the pose of the gimbal's base in TF.

    Unless it is named, it is found where TF shows the camera to ride on the two joints. A gimbal
    that steadies itself has no such chain, and so is not steadied twice.
    """

    def __init__(self, transforms: TransformBuffer) -> None:
        self.problem = ""
        self._transforms = transforms
        self._frames = ("", "")
        self._offset: Pose | None = None  # from the frame that was found
        self._mismatched = -math.inf
        self._poses: Trend | None = None

    @property
    def is_known(self) -> bool:
        return bool(self._poses)

    def follow(
        self, settings: GimbalSettings, camera: str, joints: JointHistory, present: float
    ) -> None:
        """Take the newest of TF. `camera` is the optical frame."""
        self.problem = ""
        try:
            if settings.fixed_frame and settings.use_stamps and (camera or settings.mount_frame):
                self._sample(settings, camera, joints, present)
                return
        except TransformError as error:
            self.problem = str(error)
        self._forget()

    def at(self, stamps: Array) -> Array:
        """Samples lie so close that their numbers may be blended."""
        assert self._poses
        return self._poses.at(stamps).reshape(-1, 3, 4)

    def _sample(
        self, settings: GimbalSettings, camera: str, joints: JointHistory, present: float
    ) -> None:
        fixed, transforms = settings.fixed_frame, self._transforms
        frame = settings.mount_frame or self._found(fixed, camera)
        if (fixed, frame) != self._frames:
            self._forget()
            self._frames, self._offset = (fixed, frame), None
        present_ns = round((present + joints.stepped) * 1e9)
        newest_ns = transforms.newest_ns(fixed, frame)
        stamp_ns = present_ns if newest_ns is None else min(newest_ns, present_ns)
        stamp = joints.time_of(stamp_ns / 1e9)
        if present - stamp > TOLERANCE:
            raise TransformError(f"TF from {fixed} to {frame} is stale")
        if self._poses and stamp < self._poses.newest - SECONDS_KEPT:  # time has jumped back
            self._forget()
        if not self._poses or stamp > self._poses.newest + 1e-3:
            pose = transforms.lookup(fixed, frame, stamp_ns)
            if not settings.mount_frame:
                pose @= self._checked_offset(frame, camera, joints, present)
            row = np.column_stack([pose.rotation, pose.origin]).ravel()
            if self._poses:
                self._poses.add(stamp, row)
            else:
                self._poses = Trend(TREND, stamp, row)

    def _found(self, fixed: str, camera: str) -> str:
        self._transforms.newest_ns(fixed, camera)  # says why, if they are not joined
        moving = [link for link in self._transforms.chain(camera) if not link.is_static]
        if len(moving) < 2:
            raise TransformError(f"TF from {fixed} to {camera} has no gimbal: set mount_frame")
        return moving[1].parent

    def _checked_offset(
        self, frame: str, camera: str, joints: JointHistory, present: float
    ) -> Pose:
        """The camera's pose with the joints' turns taken back, which must never change."""
        stamp_ns = self._transforms.newest_ns(frame, camera) or 0
        stamp = joints.time_of(stamp_ns / 1e9)
        if abs(present - stamp) > TOLERANCE:
            raise TransformError(f"TF from {frame} to {camera} is stale")
        seen = self._transforms.lookup(frame, camera, stamp_ns)
        pan, tilt = joints.at(stamp)
        turned = matrix_of(product(about_z(pan), leaning(0.0, -tilt))) @ OPTICAL_AXES
        offset = Pose(seen.rotation @ turned.T, seen.origin)
        self._offset = self._offset or offset
        cosine = (np.trace(self._offset.rotation.T @ offset.rotation) - 1) / 2  # of the turn
        if cosine < math.cos(MISMATCH):
            self._offset, self._mismatched = offset, present
        if 0 <= present - self._mismatched < DISTRUST:
            raise TransformError(
                f"TF from {frame} to {camera} does not turn as the joints do: set mount_frame"
            )
        return self._offset

    def _forget(self) -> None:
        self._poses = None


def in_world(aims: Array, poses: Array) -> Array:
    """N pairs of pan and tilt on a base with these poses, as azimuth and elevation."""
    return angles_to(np.einsum("nij,nj->ni", poses[:, :, :3], directions_of(aims)))


def on_base(directions: Array, poses: Array) -> Array:
    """The pan and tilt that look along N directions in the world."""
    return angles_to(np.einsum("nji,nj->ni", poses[:, :, :3], directions))


def directions_of(aims: Array) -> Array:
    """Ahead, left and up."""
    pan, tilt = aims.T
    return np.array([np.cos(tilt) * np.cos(pan), np.cos(tilt) * np.sin(pan), np.sin(tilt)]).T


def angles_to(directions: Array) -> Array:
    ahead, left, up = directions.T
    return np.array([np.arctan2(left, ahead), np.arctan2(up, np.hypot(ahead, left))]).T
