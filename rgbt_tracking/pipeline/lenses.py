"""Each camera's model, from its CameraInfo and the kind of image that its topic carries."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.settings import Settings, setting

_RECTIFIED = re.compile(r"(^|[/_])rect(ified)?($|[/_])", re.IGNORECASE)
_KINDS = ("auto", "raw", "rectified")


@dataclass(frozen=True)
class ProjectionSettings(Settings):
    color: str = setting(
        "auto",
        "Whether the colour images are raw (CameraInfo's K and D) or rectified (its P and R). "
        "`auto` takes a topic with `rect` in its name as rectified.",
        choices=_KINDS,
    )
    thermal: str = setting("auto", "The same for the thermal images.", choices=_KINDS)

    def is_rectified(self, camera: Camera, image_topic: str, info: Any) -> bool:
        kind = (self.color, self.thermal)[camera]
        if kind != "auto":
            return kind == "rectified"
        return bool(_RECTIFIED.search(image_topic)) or _describes_rectified(info)


def _describes_rectified(info: Any) -> bool:
    """No distortion model at all, and the projection as K, is how `rgbt play` says so."""
    if info.distortion_model or len(info.d) or not any(info.p):
        return False
    return np.array_equal(np.reshape(info.p, (3, 4))[:, :3].ravel(), info.k)


class Lenses:
    def __init__(self, settings: ProjectionSettings) -> None:
        self._settings = settings
        self._infos: dict[Camera, tuple[Any, str]] = {}
        self.models: dict[Camera, CameraModel] = {}  # whatever image size they are for
        self.faults: dict[Camera, str] = {}  # why a CameraInfo gave none

    def configure(self, settings: ProjectionSettings) -> None:
        self._settings = settings
        for camera, (info, image_topic) in self._infos.items():
            self.describe(camera, info, image_topic)

    def describe(self, camera: Camera, info: Any, image_topic: str = "") -> None:
        self._infos[camera] = info, image_topic
        rectified = self._settings.is_rectified(camera, image_topic, info)
        try:
            self.models[camera] = CameraModel.from_info(info, rectified)
            self.faults.pop(camera, None)
        except InputError as error:
            self.faults[camera] = str(error)
            self.models.pop(camera, None)
