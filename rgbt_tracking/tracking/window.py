"""Cuts a window around a target out of one camera's image."""

from __future__ import annotations

import math

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Window
from rgbt_tracking.rig.pair import Camera, Image, Size
from rgbt_tracking.tracking.camera_watch import brightness

Affine = tuple[float, float, float, float, float, float]
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_OPPONENTS = np.array([[0.25, 0.5, 0.25], [0, -1, 1], [1, -0.5, -0.5]])
CONTRAST = 50.0  # window levels for one standard deviation
CHROMA_GAIN = 2.0
MOST_GAIN = 4.0  # for colour, whose 8 bits have a known noise floor
TONE_RATE = 0.1
AA = 1.5


def warp(image: Image, to_image: Affine, size: Size) -> Image:
    """Resample the part of the image that `to_image` maps the window onto.

    Coordinates count from pixel corners. The cost depends on `size` alone.
    """
    a, b, x, c, d, y = to_image
    width, height = size
    left, right = _span(x, a * width, b * height, image.shape[1])
    top, bottom = _span(y, c * width, d * height, image.shape[0])
    part = image[top:bottom, left:right]
    step_x, step_y = max(math.hypot(a, b), 1), max(math.hypot(c, d), 1)
    kx = ky = 1.0
    if max(step_x, step_y) > AA:
        # Averaging four samples for each window pixel keeps fine texture from aliasing.
        small = math.ceil((right - left) / step_x), math.ceil((bottom - top) / step_y)
        part = cv2.resize(cv2.resize(part, (2 * small[0], 2 * small[1])), small)
        kx, ky = small[0] / (right - left), small[1] / (bottom - top)
    if part.ndim == 2:
        part = brightness(part)
    matrix = [
        [a * kx, b * kx, (x - left + (a + b) / 2) * kx - 0.5],
        [c * ky, d * ky, (y - top + (c + d) / 2) * ky - 0.5],
    ]
    return cv2.warpAffine(part, np.array(matrix), size, flags=_WARP, borderMode=cv2.BORDER_REPLICATE)


def _span(start: float, across: float, down: float, length: int) -> tuple[int, int]:
    first = min(max(int(start + min(across, 0) + min(down, 0)) - 1, 0), length - 1)
    return first, min(max(int(start + max(across, 0) + max(down, 0)) + 2, first + 1), length)


class Tone:
    """Spreads the levels around a target over 8 bits, steadily and whatever their unit."""

    def __init__(self, camera: Camera) -> None:
        self._is_color = camera is Camera.COLOR
        self._level = self._spread = 0.0
        self._known = False

    def follow_exposure(self, gain: float, offset: float) -> None:
        self._level, self._spread = self._level * gain + offset, self._spread * gain

    def adapt(self, pixels: Image) -> None:
        """Move toward the levels of the target, which is in the centre, and its near surroundings."""
        top, left = (pixels.shape[0] - BOX) // 2 - 8, (pixels.shape[1] - BOX) // 2 - 8
        near = brightness(pixels[top : top + BOX + 16, left : left + BOX + 16])
        mean, deviation = cv2.meanStdDev(near)
        rate = TONE_RATE if self._known else 1
        self._level += rate * (mean.item() - self._level)
        self._spread += rate * (deviation.item() - self._spread)
        self._known = True

    def apply(self, pixels: Image) -> Window:
        gain = CONTRAST / max(self._spread, CONTRAST / MOST_GAIN if self._is_color else 1e-12)
        if not self._is_color:
            levels = pixels if pixels.ndim == 2 else brightness(pixels)
            levels = (levels - np.float32(self._level)) * np.float32(gain)
            return cv2.convertScaleAbs(np.minimum(np.maximum(levels, -128), 127), beta=128)[..., None]
        if pixels.ndim == 2:
            pixels = cv2.cvtColor(cv2.convertScaleAbs(pixels), cv2.COLOR_GRAY2BGR)
        matrix = np.empty((3, 4))
        matrix[:, :3] = _OPPONENTS * [[gain], [CHROMA_GAIN], [CHROMA_GAIN]]
        matrix[:, 3] = 128 - gain * self._level, 128, 128
        return cv2.transform(pixels, matrix)
