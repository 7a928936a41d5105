"""Tells the target from something of the same shape and heat, but another colour."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Window
from rgbt_tracking.tracking.appearance.gradient_template import MARGIN

RATE = 0.15
TOLERANCE, CERTAIN = 20.0, 50.0  # window levels
PALEST = 0.4  # of the usual saturation, while the surroundings keep their contrast
_CORE = np.pad(np.ones((BOX // 2, BOX // 2), np.uint8), MARGIN + BOX // 4)
_RING = np.pad(np.zeros((BOX, BOX), np.uint8), MARGIN, constant_values=1)


def _chroma(cells: Window, mask: Window) -> complex:
    means = cv2.mean(cells, mask)
    return complex(means[1] - 128, means[2] - 128)


def _contrast(crop: Window, gain: float) -> float:
    """In the camera's own levels. A grey picture says nothing about hue, and counts as none."""
    brightness, *chroma = np.ravel(cv2.meanStdDev(crop)[1]).tolist()
    return float(brightness / gain) if any(chroma) else 0.0


def _off_hue(seen: complex, usual: complex, palest: float) -> float:
    """The distance to the nearest paler or stronger form of `usual`."""
    along = min(max((seen * usual.conjugate()).real / (abs(usual) ** 2 + 1), palest), 2)
    return abs(seen - along * usual)


class Hue:
    """`gain` is the one that the crop's brightness was multiplied by."""

    def __init__(self, crop: Window, gain: float) -> None:
        self._target = self._scene = 0j
        self._contrast = 0.0
        self.learn(crop, gain, rate=1)

    def learn(self, crop: Window, gain: float, rate: float = RATE) -> None:
        self._target += rate * (_chroma(crop, _CORE) - self._target)
        self._scene += rate * (_chroma(crop, _RING) - self._scene)
        self._contrast += rate * (_contrast(crop, gain) - self._contrast)

    def mismatch(self, crop: Window, gain: float) -> float:
        """From 0 to 1. Shadow, smoke and a tint change the whole crop, and don't count."""
        seen = _chroma(crop, _CORE)
        if _off_hue(seen, self._target, PALEST) < TOLERANCE:
            return 0.0
        palest = PALEST * min(_contrast(crop, gain) / (self._contrast + 1e-6), 1) ** 2
        untinted = seen - (_chroma(crop, _RING) - self._scene)
        distance = min(_off_hue(chroma, self._target, palest) for chroma in (seen, untinted))
        return min(max((distance - TOLERANCE) / (CERTAIN - TOLERANCE), 0), 1)
