"""From boxes to bearings and ranges, with whatever the rig supplies."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.guidance.bearing import Bearing, bearing_of
from rgbt_tracking.guidance.ranging import depth_from_height, depth_from_image
from rgbt_tracking.pipeline.report import LocatedTrack
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.camera_model import CameraModel
from rgbt_tracking.rig.pair import Camera, Image, Size, size_of
from rgbt_tracking.tracking.track import State, Track

MAX_DEPTH_AGE = 0.25  # s, either way
DEPTH_IMAGES_KEPT = 3


class Locator:
    def __init__(self, settings: PipelineSettings) -> None:
        self.settings = settings
        self.problems: list[str] = []  # why the last targets had no bearing or no depth
        self._models: dict[Camera, CameraModel | str] = {}  # or why there is none
        self._depths: deque[tuple[float, Image]] = deque(maxlen=DEPTH_IMAGES_KEPT)
        self._ranges: dict[int, float | None] = {}

    def set_camera_info(self, camera: Camera, info: Any) -> None:
        try:
            self._models[camera] = CameraModel.from_info(info)
        except InputError as error:
            self._models[camera] = str(error)

    def model(self, camera: Camera) -> CameraModel | None:
        """What the camera's CameraInfo says, whatever image size it is for."""
        model = self._models.get(camera)
        return model if isinstance(model, CameraModel) else None

    def add_depth(self, image: Image, stamp: float) -> None:
        self._depths.append((stamp, image))

    def locate(
        self, tracks: Sequence[Track], camera: Camera, size: Size, stamp: float
    ) -> tuple[LocatedTrack, ...]:
        """`tracks` are in the pixels of `camera`, whose image has `size`."""
        self.problems = []
        model, depth = self._fitting_model(camera, size), self._fitting_depth(size, stamp)
        targets = tuple(self._located(track, model, depth) for track in tracks)
        self._ranges = {target.track.id: target.range for target in targets}
        return targets

    def _located(
        self, track: Track, model: CameraModel | None, depth: tuple[float, Image] | None
    ) -> LocatedTrack:
        if model is None or track.state == State.LOST or not (bearing := bearing_of(track, model)):
            return LocatedTrack(track)
        if track.state == State.COASTING:  # the depth in its box is the occluder's
            return LocatedTrack(track, bearing, self._ranges.get(track.id))
        ahead = _measured(track, model.size, *depth) if depth else None
        if ahead is None and self.settings.target_height:
            ahead = depth_from_height(track.box, model, self.settings.target_height)
        return LocatedTrack(track, bearing, ahead and _along(bearing, ahead))

    def _fitting_model(self, camera: Camera, size: Size) -> CameraModel | None:
        model = self._models.get(camera, "it has no CameraInfo")
        if isinstance(model, CameraModel):
            if model.size == size:
                return model
            # Scaling it would be a guess: many cameras crop their sensor in some modes.
            model = f"its CameraInfo is for {_named(model.size)} but its images are {_named(size)}"
        if self.settings.field_of_view:
            return CameraModel.from_field_of_view(size, self.settings.field_of_view)
        if camera in self._models or self.settings.target_height or self._depths:
            self.problems.append(
                f"No bearing or range from the {camera.name.lower()} camera: {model}. "
                "Calibrate it, or set field_of_view."
            )
        return None

    def _fitting_depth(self, size: Size, stamp: float) -> tuple[float, Image] | None:
        """The nearest depth image, and how many seconds after `stamp` it was taken."""
        if not self._depths:
            return None
        taken, image = min(self._depths, key=lambda depth: abs(depth[0] - stamp))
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
