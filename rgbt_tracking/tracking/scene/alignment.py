"""Notices when two uncalibrated cameras plainly don't show the same view."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Image

LIKE_SHAPES = 1.1  # the most that two aspect ratios differ while stretching may still be right
SHARED_EDGES = 0.09  # aligned footage gives 0.1 to 0.6, and another field of view up to 0.08
CHECK_INTERVAL = 15  # pairs


class AlignmentCheck:
    """Pixels are square, so images of unlike shapes match only if their edges prove it."""

    def __init__(self, registration: Registration) -> None:
        self._registration = registration
        self._shared_edges = 0.0
        self._checks = self._pairs = 0

    def compare(self, color_thumbnail: Floats, thermal_thumbnail: Floats) -> None:
        if self._pairs % CHECK_INTERVAL == 0 and self._shapes_differ():
            shared = np.vdot(_edges(color_thumbnail), _edges(thermal_thumbnail)).real
            self._checks += 1
            self._shared_edges += (float(shared) - self._shared_edges) / self._checks
        self._pairs += 1

    @property
    def misaligned(self) -> bool:
        return self._checks > 0 and self._shared_edges < SHARED_EDGES and self._shapes_differ()

    def _shapes_differ(self) -> bool:
        color, thermal = self._registration.color_size, self._registration.thermal_size
        if (
            self._registration.calibrated
            or self._registration.is_zoomed
            or color is None
            or thermal is None
        ):
            return False
        return not 1 / LIKE_SHAPES < color[0] * thermal[1] / (color[1] * thermal[0]) < LIKE_SHAPES


def _edges(thumbnail: Floats) -> Image:
    """Edge directions with their angles doubled, so that dark-to-light equals light-to-dark."""
    dx, dy = (cv2.Sobel(thumbnail, cv2.CV_64F, order, 1 - order) for order in (1, 0))
    gradient = (dx + 1j * dy)[2:-2, 2:-2]
    strength = np.abs(gradient)
    edges = gradient**2 / (strength**2 + strength.mean() ** 2 + 1e-30)
    edges -= edges.mean()
    return np.asarray(edges / (np.linalg.norm(edges) + 1e-30))
