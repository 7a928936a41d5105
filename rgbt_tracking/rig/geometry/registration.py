"""Where a colour pixel lies in the thermal image."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import MAX_FRAME_SIDE
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.geometry.mapping import Mapping, Matrix, scaling, shifting
from rgbt_tracking.rig.pair import Camera, Pair, Size, size_of
from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class RegistrationSettings(Settings):
    homography: tuple[float, ...] = setting(
        (),
        "Row-major 3x3 matrix from thermal pixels to colour pixels. It overrides the CameraInfos.",
        length=9,
        low=-1e12,
        high=1e12,
    )
    image_sizes: tuple[float, ...] = setting(
        (),
        "The colour width and height, then the thermal's, that the homography was made for. "
        "It is rescaled for images of other sizes.",
        unit="px",
        length=4,
        low=1,
        high=MAX_FRAME_SIDE,
    )
    rotation: tuple[float, ...] = setting(
        (),
        "Roll, pitch and yaw of the thermal camera from the colour camera, as in a URDF (pitch "
        "down and yaw left are positive). Used with the two CameraInfos; unset, they are parallel.",
        unit="rad",
        length=3,
        low=-2 * math.pi,
        high=2 * math.pi,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.homography:
            matrix = np.reshape(self.homography, (3, 3))
            strengths = np.linalg.svd(matrix, compute_uv=False)
            if strengths[2] <= 1e-11 * strengths[0] or abs(matrix[2, 2]) <= 1e-11 * strengths[0]:
                raise InputError("registration.homography is singular: it maps no image to another")
        if self.rotation and _optical_rotation(*self.rotation)[2, 2] < 0.5:
            raise InputError(
                "registration.rotation turns the cameras over 60 degrees apart; "
                "it is in radians, about forward, left and up"
            )


class Registration:
    """Maps between the cameras. Uncalibrated, they are taken to show the same view.

    Tracks live in the colour camera's pixels, or in the thermal's until a colour image is seen
    or a calibration gives its size.
    """

    def __init__(self, settings: RegistrationSettings) -> None:
        self._settings = settings
        self._models: list[CameraModel | None] = [None, None]
        # How far each picture is magnified across and down, in all and beyond its CameraInfo.
        self._zooms, self._unreported = np.ones((2, len(Camera), 2))
        self._reports_zoom = [False, False]
        self.color_seen = False
        self.color_size: Size | None = None
        self.thermal_size: Size | None = None
        self._rebuild()

    def configure(self, settings: RegistrationSettings) -> None:
        self._settings = settings
        self._rebuild()

    def set_model(self, camera: Camera, model: CameraModel | None) -> None:
        if model != (old := self._models[camera]):
            if model and old and (model.size, model.focal) != (old.size, old.focal):
                self._unreported[camera] = 1
                self._reports_zoom[camera] = model.size == old.size
            self._models[camera] = model
            self._rebuild()

    def magnify(self, camera: Camera, across: float, down: float, is_new_mode: bool) -> None:
        """The camera's picture has been seen to grow about its centre, in shares of its size."""
        self._zooms[camera] = _snapped(self._zooms[camera], across, down)
        if not (is_new_mode or self._reports_zoom[camera]):
            self._unreported[camera] = _snapped(self._unreported[camera], across, down)
        self._rebuild()

    def zoomed(self, camera: Camera, model: CameraModel) -> CameraModel:
        """The lens as it is now. A CameraInfo that follows the zoom itself is left alone."""
        has_info = (known := self._models[camera]) is not None and known.size == model.size
        across, down = (self._unreported if has_info else self._zooms)[camera].tolist()
        if across == down == 1:
            return model
        return dataclasses.replace(model, focal=(model.focal[0] * across, model.focal[1] * down))

    @property
    def is_zoomed(self) -> bool:
        return bool((self._zooms != 1).any())

    def observe(self, pair: Pair) -> None:
        """Note the image sizes, which outlast a camera's silence."""
        self.color_seen |= pair.color is not None
        color = self._expected_color_size() if pair.color is None else size_of(pair.color)
        thermal = self.thermal_size if pair.thermal is None else size_of(pair.thermal)
        if (color, thermal) != (self.color_size, self.thermal_size):
            self.color_size, self.thermal_size = color, thermal
            self._rebuild()

    @property
    def calibrated(self) -> bool:
        return bool(self._settings.homography) or self._lenses is not None

    @property
    def size(self) -> Size | None:
        """The size of the image that tracks live in."""
        return self.color_size or self.thermal_size

    @property
    def matrix(self) -> Matrix:
        """The homography from track pixels to thermal pixels, without the lenses' distortion."""
        return self._mapping.matrix

    def affine_at(self, x: float, y: float) -> Matrix:
        """The 2x3 map from track pixels to thermal pixels that holds near track pixel (x, y)."""
        forward = self._mapping.forward
        (u, v), right, below = forward(x, y), forward(x + 1, y), forward(x, y + 1)
        a, b, c, d = right[0] - u, below[0] - u, right[1] - v, below[1] - v
        return np.array([[a, b, u - a * x - b * y], [c, d, v - c * x - d * y]])

    def to_thermal(self, x: float, y: float) -> tuple[float, float]:
        """The thermal pixel that shows track pixel (x, y)."""
        return self._mapping.forward(x, y)

    def from_thermal(self, x: float, y: float) -> tuple[float, float]:
        """The track pixel that shows thermal pixel (x, y)."""
        return self._mapping.backward(x, y)

    def _expected_color_size(self) -> Size | None:
        sizes = self._settings.image_sizes
        if not self.color_seen and self._settings.homography and sizes:
            return round(sizes[0]), round(sizes[1])
        return self.color_size

    def _rebuild(self) -> None:
        settings, color, thermal = self._settings, self.color_size, self.thermal_size
        color_model = _fitted(self._models[Camera.COLOR], color)
        thermal_model = _fitted(self._models[Camera.THERMAL], thermal)
        self._lenses = (color_model, thermal_model) if color_model and thermal_model else None
        if color is None or thermal is None:
            self._mapping = Mapping(np.eye(3), (1, 1))
        elif settings.homography:
            matrix = np.reshape(settings.homography, (3, 3)) / settings.homography[8]
            if sizes := settings.image_sizes:
                matrix = scaling(sizes[:2], color) @ matrix @ scaling(thermal, sizes[2:])
            self._mapping = self._zoomed_mapping(np.linalg.inv(matrix), color, thermal)
        elif self._lenses:
            rotation = _optical_rotation(*(settings.rotation or (0, 0, 0)))
            self._mapping = Mapping.between(
                self.zoomed(Camera.COLOR, self._lenses[0]),
                self.zoomed(Camera.THERMAL, self._lenses[1]),
                rotation.T,
            )
        else:
            self._mapping = self._zoomed_mapping(scaling(color, thermal), color, thermal)

    def _zoomed_mapping(self, matrix: Matrix, color: Size, thermal: Size) -> Mapping:
        of_color, of_thermal = (
            shifting(x / 2, y / 2) @ np.diag([*zoom, 1]) @ shifting(-x / 2, -y / 2)
            for zoom, (x, y) in zip(self._zooms, (color, thermal))
        )
        return Mapping(of_thermal @ matrix @ np.linalg.inv(of_color), thermal)


def _snapped(zoom: Matrix, across: float, down: float) -> Matrix:
    """A zoom that comes back close to where it began is taken to be there, so no error is left."""
    changed = (zoom * (across, down)).clip(1 / 64, 64)
    is_back = np.abs(np.log(changed)).max() < min(np.abs(np.log(zoom)).max(), 0.05)
    return np.ones(2) if is_back else changed


def _optical_rotation(roll: float, pitch: float, yaw: float) -> Matrix:
    """From the thermal's rays to the colour's. Forward, left and up are optical z, -x and -y."""
    turns = [(0.0, -yaw, 0.0), (-pitch, 0.0, 0.0), (0.0, 0.0, roll)]
    about_up, about_left, about_forward = (cv2.Rodrigues(np.array(t, float))[0] for t in turns)
    return np.asarray(about_up @ about_left @ about_forward, np.float64)


def _fitted(model: CameraModel | None, size: Size | None) -> CameraModel | None:
    """The model for images of this size; None if it was made for another shape."""
    if model is None or size is None:
        return None
    scale = size[0] / model.size[0]
    if abs(model.size[1] * scale - size[1]) > 3:  # telemetry rows may have been dropped
        return None
    (fx, fy), (cx, cy) = model.focal, model.center
    return dataclasses.replace(
        model, size=size, focal=(fx * scale, fy * scale), center=(cx * scale, cy * scale)
    )
