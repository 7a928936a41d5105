"""How far the whole picture moved between two frames, by correlating thumbnails."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.peaks import highest, refined
from rgbt_tracking.tracking.scene.camera_health import THUMBNAIL_SIZE

_WIDTH, _HEIGHT = THUMBNAIL_SIZE
_TAPER = np.sqrt(cv2.createHanningWindow(THUMBNAIL_SIZE, cv2.CV_32F))
PEAK_WIDTH = 0.8  # thumbnail pixels


def _passband() -> Floats:
    """A smooth peak, moved to the middle. The finest detail is mostly noise and fixed pattern."""
    y, x = np.mgrid[:_HEIGHT, :_WIDTH]
    peak = np.exp(-((x - _WIDTH // 2) ** 2 + (y - _HEIGHT // 2) ** 2) / (2 * PEAK_WIDTH**2))
    return np.asarray(cv2.dft((peak / (peak.sum() * peak.size)).astype(np.float32)))


_PASSBAND = _passband()


class CameraMotion:
    def __init__(self) -> None:
        self._last: Floats | None = None

    def measure(self, thumbnail: Floats) -> tuple[float, float, float]:
        """The shift since the last call as shares of the frame, and its strength from 0 to 1."""
        detail = thumbnail - cv2.blur(thumbnail, (5, 5))
        # Keeping little more than the sign stops a few bright objects from outvoting the scene.
        detail /= np.abs(detail) + (cv2.norm(detail, cv2.NORM_L1) / detail.size + 1e-20)
        detail *= _TAPER
        detail *= 1 / (cv2.norm(detail) + 1e-20)
        spectrum = np.asarray(cv2.dft(detail), np.float32)
        last, self._last = self._last, spectrum
        if last is None:
            return 0.0, 0.0, 0.0
        product = cv2.mulSpectrums(spectrum, last, 0, conjB=True)
        response = cv2.idft(cv2.mulSpectrums(product, _PASSBAND, 0), flags=cv2.DFT_REAL_OUTPUT)
        row, column = highest(response)
        y, x = refined(response, row, column)
        return x / _WIDTH - 0.5, y / _HEIGHT - 0.5, float(response[row, column])
