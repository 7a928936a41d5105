"""Where a colour pixel lies in the thermal image."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.rig.pair import Pair, Size, size_of
from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class RegistrationSettings(Settings):
    homography: tuple[float, ...] = setting(
        (), "Row-major 3x3 matrix from thermal pixels to colour pixels.", length=9
    )


class Registration:
    """Maps between the cameras. Uncalibrated, they are taken to show the same view.

    Tracks live in the colour camera's pixels, or in the thermal's until a colour image is seen.
    """

    def __init__(self, settings: RegistrationSettings) -> None:
        self._settings = settings
        self.color_size: Size | None = None
        self.thermal_size: Size | None = None

    def observe(self, pair: Pair) -> None:
        """Note the image sizes, which outlast a camera's silence."""
        if pair.color is not None:
            self.color_size = size_of(pair.color)
        if pair.thermal is not None:
            self.thermal_size = size_of(pair.thermal)

    @property
    def calibrated(self) -> bool:
        return bool(self._settings.homography)

    @property
    def size(self) -> Size | None:
        """The size of the image that tracks live in."""
        return self.color_size or self.thermal_size

    def affine_at(self, x: float, y: float) -> NDArray[np.float64]:
        """The 2x3 map from track pixels to thermal pixels that holds near track pixel (x, y)."""
        matrix = self._to_thermal()
        u, v, w = matrix @ (x, y, 1.0)
        slope = (matrix[:2, :2] - np.outer((u / w, v / w), matrix[2, :2])) / w
        return np.column_stack([slope, (u / w, v / w) - slope @ (x, y)])

    def from_thermal(self, x: float, y: float) -> tuple[float, float]:
        """The track pixel that shows thermal pixel (x, y)."""
        u, v, w = np.linalg.solve(self._to_thermal(), (x, y, 1.0))
        return u / w, v / w

    def _to_thermal(self) -> NDArray[np.float64]:
        if self.color_size is None or self.thermal_size is None:
            return np.eye(3)
        if self.calibrated:
            return np.linalg.inv(np.reshape(self._settings.homography, (3, 3)))
        return np.diag([*np.divide(self.thermal_size, self.color_size), 1.0])
