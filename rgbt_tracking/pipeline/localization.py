"""Finds the camera's pose in the world from TF and the robot's fix."""

from __future__ import annotations

import dataclasses

from rgbt_tracking.pipeline.report import LocatedTrack
from rgbt_tracking.world.camera_pose import CameraPose, Position
from rgbt_tracking.world.geodesy import MAX_AGE_NS, Fix, Fixes
from rgbt_tracking.world.optical import OpticalCheck
from rgbt_tracking.world.pose import Array
from rgbt_tracking.world.settings import WorldSettings
from rgbt_tracking.world.transforms import TransformBuffer, TransformError, frame_name


class Localization:
    """Looks up the camera's pose in TF, and adds latitude and longitude to targets.

    The problems are those of the last image, and empty if there were none.
    """

    def __init__(self) -> None:
        self.transforms, self.fixes = TransformBuffer(), Fixes()
        self.problem = self.fix_problem = ""
        self.was_joined = False  # whether TF has ever given the camera a pose
        self._optical = OpticalCheck()

    def camera_pose(self, settings: WorldSettings, frame: str, stamp_ns: int) -> CameraPose | None:
        """Of the camera with this frame. None unless TF is fresh and the frame is optical."""
        self.problem = self.fix_problem = ""
        if not settings.frame:
            return None
        try:
            pose = self.transforms.lookup(settings.frame, frame, stamp_ns, settings.tolerance)
        except TransformError as error:
            self.problem = str(error)
            return None
        self.was_joined = True
        if settings.check_optical and (fault := self._optical.fault(self.transforms, frame, pose)):
            self.problem = (
                f"TF from {settings.frame} shows that {frame} is no optical frame: {fault}. "
                "Set frame_id to a frame with z ahead and y down"
            )
            return None
        return CameraPose(pose, settings)

    def with_fixes(
        self, targets: tuple[LocatedTrack, ...], camera_pose: CameraPose, frame: str, stamp_ns: int
    ) -> tuple[LocatedTrack, ...]:
        """The same targets, with latitude and longitude for those that have a place."""
        anchor = self._anchor(camera_pose, frame, stamp_ns)

        def with_fix(target: LocatedTrack) -> LocatedTrack:
            if not (anchor and (place := target.placement)):
                return target
            fix = anchor[0].of(Position(place.point, place.covariance), anchor[1])
            return dataclasses.replace(target, placement=dataclasses.replace(place, fix=fix))

        return tuple(map(with_fix, targets))

    def _anchor(
        self, camera_pose: CameraPose, frame: str, stamp_ns: int
    ) -> tuple[Fix, Array] | None:
        """The robot's fix, and where in the world it was taken.

        A receiver whose frame is not in TF is taken to be at the camera, which is `frame`.
        """
        fix, settings = self.fixes.at(stamp_ns), camera_pose.settings
        if fix is None:
            age = MAX_AGE_NS / 1e9
            self.fix_problem = f"gps/fix has no valid fix from the {age:g} s before the image"
            return None
        antenna = fix.frame_id
        if not self.transforms.knows(antenna) or frame_name(antenna) == frame_name(settings.frame):
            antenna = frame
        try:
            pose = self.transforms.lookup(settings.frame, antenna, fix.stamp_ns, settings.tolerance)
        except TransformError as error:
            self.fix_problem = f"gps/fix can't be placed: {error}"
            return None
        return fix, pose.origin
