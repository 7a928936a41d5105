"""Turns a camera's pixels into the 8-bit windows that the models read."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Window
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance.reliability import QUICK_RATE
from rgbt_tracking.tracking.window import brightness

CONTRAST = 45.0  # window levels for one standard deviation
MOST_COLOR_GAIN = 4.0  # more would only show the 8 bits' noise
CHROMA_GAIN = 2.0
_OPPONENTS = np.array([[0.25, 0.5, 0.25, 0], [0, -1, 1, 0], [1, -0.5, -0.5, 0]])


class IntensityNormalizer:
    """Spreads the levels around a target over 8 bits, steadily and whatever their unit."""

    def __init__(self, camera: Camera, surroundings: Image) -> None:
        self._is_color = camera is Camera.COLOR
        self._level = self._spread = 0.0
        self.adapt(surroundings, 1)

    def adapt(self, surroundings: Image, rate: float = QUICK_RATE) -> None:
        mean, deviation = cv2.meanStdDev(brightness(surroundings))
        self._set(
            self._level + rate * (mean.item() - self._level),
            self._spread + rate * (deviation.item() - self._spread),
        )

    def follow_exposure(self, gain: float, offset: float) -> None:
        self._set(self._level * gain + offset, self._spread * gain)

    def _set(self, level: float, spread: float) -> None:
        self._level, self._spread = level, spread
        self.gain = CONTRAST / max(spread, CONTRAST / MOST_COLOR_GAIN if self._is_color else 1e-12)
        if self._is_color:
            self._matrix = _OPPONENTS * [[self.gain], [CHROMA_GAIN], [CHROMA_GAIN]]
            self._matrix[:, 3] = 128 - self.gain * level, 128, 128

    def apply(self, pixels: Image) -> Window:
        """Brightness and two opponent colours, or heat alone."""
        if self._is_color:
            if pixels.ndim == 2:
                pixels = cv2.cvtColor(cv2.convertScaleAbs(pixels), cv2.COLOR_GRAY2BGR)
            return np.asarray(cv2.transform(pixels, self._matrix))
        levels = (pixels if pixels.ndim == 2 else brightness(pixels)) - self._level
        # OpenCV's saturation to 8 bits wraps around past 2**31.
        capped = cv2.threshold(levels, 128 / self.gain, 0, cv2.THRESH_TRUNC)[1]
        window = cv2.addWeighted(capped, self.gain, capped, 0, 128, dtype=cv2.CV_8U)
        return np.asarray(window, np.uint8)[..., None]
