"""Sparse random rectangle features (equation 1), read from integral images."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.pair import Image

STRIDE = 2  # cells between the boxes that are measured
RECTANGLES = 2
SIDES = range(2, 8)  # cells


def planes_of(window: Window) -> list[Image]:
    """What rectangles are read from: the channels, both edge strengths, and brightness again."""
    planes = cv2.split(window)
    edges = [
        cv2.convertScaleAbs(cv2.Sobel(planes[0], cv2.CV_16S, dx, 1 - dx, ksize=1), alpha=2)
        for dx in (0, 1)
    ]
    return [*planes, *edges, planes[0]]


class RectangleFeatures:
    """A feature sums its rectangles' means in one plane, each weighted by +-1/sqrt(count)."""

    def __init__(self, count: int, window: Window, seed: int) -> None:
        random = np.random.RandomState(seed)  # unlike Generator, the same in every NumPy
        shape = (count, RECTANGLES)
        width, height = random.choice(SIDES, (2, *shape))
        left, top = random.randint(0, BOX + 1 - width), random.randint(0, BOX + 1 - height)
        self.rectangles = np.stack([left, top, width, height], axis=-1)
        self.weights = random.choice([-1, 1], shape) / np.sqrt(RECTANGLES)
        self.planes = np.arange(count) % len(planes_of(window))

        right, bottom = left + width, top + height
        self._corners = (
            self.planes[:, None],
            np.hstack([top, top, bottom, bottom]),
            np.hstack([left, right, left, right]),
        )
        means = self.weights / (width * height)
        self._corner_weights = np.hstack([means, -means, -means, means]).astype(np.float32)[:, None]

    def measure(self, window: Window) -> Floats:
        """Shape (features, rows, columns), for the boxes STRIDE cells apart."""
        planes = planes_of(window)
        height, width = window.shape[:2]
        # One integral image serves all planes: a rectangle's sum ignores what lies above it.
        integral = cv2.integral(np.concatenate(planes), sdepth=cv2.CV_32F)
        line, item = integral.strides
        grid = (height - BOX) // STRIDE + 1, (width - BOX) // STRIDE + 1
        strides = height * line, line, item, STRIDE * line, STRIDE * item
        boxes = np.ndarray((len(planes), BOX + 1, BOX + 1, *grid), np.float32, integral, 0, strides)
        corners = boxes[self._corners].reshape(*self._corners[1].shape, -1)
        return np.asarray(self._corner_weights @ corners).reshape(-1, *grid)
