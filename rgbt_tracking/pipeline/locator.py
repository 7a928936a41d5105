"""From boxes to bearings, ranges and places in the world, with whatever the rig supplies."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.locating.bearing import Bearing, bearing_of
from rgbt_tracking.locating.range_gate import RangeGate, top_speed
from rgbt_tracking.locating.ranging import (
    DEPTH_ERROR,
    HEIGHT_ERROR,
    depth_from_height,
    depth_from_image,
)
from rgbt_tracking.locating.sighting import Sightings
from rgbt_tracking.pipeline.lenses import Lenses
from rgbt_tracking.pipeline.report import LocatedTrack, Placement
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.geometry.attitude import Attitude
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.naming.topics import INFO_TOPICS
from rgbt_tracking.rig.pair import Camera, Image, Size, size_of
from rgbt_tracking.tracking.track import Track
from rgbt_tracking.world.camera_pose import CameraPose
from rgbt_tracking.world.transforms import frame_name

MAX_DEPTH_AGE = 0.25  # s, either way
DEPTH_IMAGES_KEPT = 3


@dataclass
class _Past:
    sightings: Sightings = field(default_factory=Sightings)
    ranges: RangeGate = field(default_factory=RangeGate)


class Locator:
    """Gives each track its bearing, range and position in the world.

    Only a sighting that may move a robot gets a bearing, and with it a range.
    """

    def __init__(
        self, settings: PipelineSettings, registration: Registration | None = None
    ) -> None:
        """The `registration` knows how far each camera has zoomed."""
        self.settings = settings
        self._registration = registration or Registration(settings.registration)
        self.lenses = Lenses(settings.projection)
        self.problems: list[str] = []  # why the last targets had no bearing or no depth
        self._depths: deque[tuple[float, Image]] = deque(maxlen=DEPTH_IMAGES_KEPT)
        self._pasts: dict[int, _Past] = {}

    @property
    def can_range(self) -> bool:
        return bool(self.settings.target_height or self._depths or self.settings.world.ground)

    def configure(self, settings: PipelineSettings) -> None:
        scales = ("target_height", "field_of_view", "projection", "world")
        if any(getattr(settings, name) != getattr(self.settings, name) for name in scales):
            self._pasts.clear()
        self.settings = settings
        self.lenses.configure(settings.projection)

    def add_depth(self, image: Image, stamp: float) -> None:
        self._depths.append((stamp, image))

    def forget(self, track_id: int) -> None:
        """The target was put elsewhere on purpose, so that is no jump."""
        self._pasts.pop(track_id, None)

    def attitude(
        self, camera_pose: CameraPose, camera: Camera, size: Size, time: float
    ) -> Attitude | None:
        """What the tracker is told of the world, for the pair whose `Pair.stamp` is `time`."""
        if not (model := self._fitting_model(camera, size)):
            return None
        origin, reach = camera_pose.pose.origin, {}
        for track_id, past in self._pasts.items():
            if motion := past.sightings.motion:
                speed = top_speed(self.settings.target_speed, math.dist(origin, motion.last.point))
                if cone := motion.seen_from(origin, time, speed):
                    reach[track_id] = cone
        corner = 0.0 if model.fisheye else math.hypot(*np.divide(size, model.focal)) / 2
        rotation, edge = camera_pose.pose.rotation, math.atan(corner)
        return Attitude(rotation, model.focal, model.center, edge, camera_pose.angle_error, reach)

    def locate(
        self,
        tracks: Sequence[Track],
        camera: Camera,
        size: Size,
        stamp: float,
        repeated: bool = False,
        camera_pose: CameraPose | None = None,
    ) -> tuple[LocatedTrack, ...]:
        """`tracks` are in the pixels of `camera`. Its image has `size`, and was sent as `stamp`."""
        self.problems = []
        model, depth = self._fitting_model(camera, size), self._fitting_depth(size, stamp)
        self._pasts = {track.id: self._pasts.get(track.id) or _Past() for track in tracks}
        return tuple(self._located(track, model, depth, repeated, camera_pose) for track in tracks)

    def _located(
        self,
        track: Track,
        model: CameraModel | None,
        depth: tuple[float, Image] | None,
        repeated: bool,
        camera_pose: CameraPose | None,
    ) -> LocatedTrack:
        past, bearing = self._pasts[track.id], bearing_of(track, model) if model else None
        counts = past.sightings.counts(track.stamp, track.state, bearing, repeated)
        if not (counts and model and bearing):
            return LocatedTrack(track)
        height, speed = self.settings.target_height, self.settings.target_speed
        ground_point = camera_pose.ground_point(track.box, model) if camera_pose else None
        if ground_point and height and ground_point.error > HEIGHT_ERROR:
            ground_point = None
        by_depth, by_ground, by_height = (
            ahead and _along(bearing, ahead)
            for ahead in (
                _measured(track, model.size, *depth) if depth else None,
                ground_point.ahead if ground_point else None,
                depth_from_height(track.box, model, height) if height else None,
            )
        )
        measured = by_depth or by_ground
        distance = past.ranges.range_of(track.stamp, track.box, measured, by_height, speed)
        if not (camera_pose and distance):
            return LocatedTrack(track, bearing, distance)
        if ground_point and not by_depth:
            position = ground_point.position
        else:
            error = DEPTH_ERROR if by_depth else HEIGHT_ERROR
            position = camera_pose.at_range(track.box, model, distance, error)
        if not past.sightings.counts_at(track.stamp, position, distance, speed):
            return LocatedTrack(track)
        motion = past.sightings.motion
        assert motion is not None
        placement = Placement(
            frame_name(camera_pose.settings.frame),
            *position,
            motion.velocity,
            motion.velocity_covariance,
        )
        return LocatedTrack(track, bearing, distance, placement)

    def _fitting_model(self, camera: Camera, size: Size) -> CameraModel | None:
        model, fault = self.lenses.models.get(camera), self.lenses.faults.get(camera)
        if model:
            if model.size == size:
                return self._registration.zoomed(camera, model)
            # Scaling it would be a guess: many cameras crop their sensor in some modes.
            fault = f"its CameraInfo is for {_named(model.size)} but its images are {_named(size)}"
        if self.settings.field_of_view:
            model = CameraModel.from_field_of_view(size, self.settings.field_of_view)
            return self._registration.zoomed(camera, model)
        if fault or self.can_range:
            name = camera.name.lower()
            cause = (
                f"{fault}. Calibrate it"
                if fault
                else f"no CameraInfo lies beside its images. Remap {INFO_TOPICS[camera]} to one"
            )
            self.problems.append(
                f"No bearing or range from the {name} camera: {cause}, or set field_of_view."
            )
        return None

    def _fitting_depth(self, size: Size, stamp: float) -> tuple[float, Image] | None:
        """The nearest depth image, and how many seconds after `stamp` it was taken."""
        if not self._depths:
            return None
        taken, image = min(reversed(self._depths), key=lambda depth: abs(depth[0] - stamp))
        width, height = size_of(image)
        if image.ndim != 2 or not math.isclose(width / height, size[0] / size[1], rel_tol=0.01):
            problem = f"at {_named((width, height))} it is no depth map aligned to {_named(size)}"
        elif abs(taken - stamp) > MAX_DEPTH_AGE:
            problem = f"its stamp is {abs(taken - stamp):.1f} s from the image's"
        else:
            return taken - stamp, image
        self.problems.append(f"No range from depth/image: {problem}.")
        return None


def _measured(track: Track, size: Size, lead: float, depth: Image) -> float | None:
    (x, y, width, height), (vx, vy) = track.box, track.velocity
    scale = depth.shape[1] / size[0]
    box = Box(*(scale * value for value in (x + vx * lead, y + vy * lead, width, height)))
    return depth_from_image(box, depth)


def _along(bearing: Bearing, ahead: float) -> float:
    return ahead / bearing.point_at(1.0)[2]


def _named(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
