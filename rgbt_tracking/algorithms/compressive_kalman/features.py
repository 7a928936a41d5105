"""Sparse random rectangle features (equation 1), read from integral images."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, STRIDE, Floats, Window

CELLS = BOX // STRIDE
MOST_RECTANGLES = 3
EDGES = 1
LO, HI = 2, 10


def cell_planes(window: Window) -> list[Window]:
    """The window's channels and its two edge strengths, at one pixel for each STRIDE."""
    planes = list(cv2.split(cv2.resize(window, None, fx=1 / STRIDE, fy=1 / STRIDE)))
    edges = [
        cv2.convertScaleAbs(cv2.Sobel(planes[0], cv2.CV_16S, dx, 1 - dx, ksize=1), alpha=2)
        for dx in (0, 1)
    ] if EDGES else []
    return [planes[0], *edges, *planes]


class RectangleFeatures:
    """Each feature sums 2 or more rectangles' means in one plane, weighted +-1/sqrt(count)."""

    def __init__(self, count: int, channels: int, seed: int) -> None:
        random = np.random.RandomState(seed)  # unlike Generator, the same in every NumPy
        shape = (count, MOST_RECTANGLES)
        width, height = random.randint(LO, HI + 1, (2, *shape))
        left, top = random.randint(0, CELLS + 1 - width), random.randint(0, CELLS + 1 - height)
        used = np.arange(MOST_RECTANGLES) < random.randint(2, MOST_RECTANGLES + 1, (count, 1))
        signs = random.choice([-1, 1], shape) * used
        self.rectangles = np.stack([left, top, width, height], axis=-1)
        self.weights = signs / np.sqrt(used.sum(axis=1, keepdims=True))
        self.planes = np.arange(count) % (channels + 1 + 2*EDGES)

        right, bottom = left + width, top + height
        self._corners = (
            self.planes[:, None],
            np.hstack([top, top, bottom, bottom]),
            np.hstack([left, right, left, right]),
        )
        means = self.weights / (width * height)
        self._corner_weights = np.hstack([means, -means, -means, means]).astype(np.float32)[:, None]

    def measure(self, window: Window, step: int = 1) -> Floats:
        """Shape (features, rows, columns): the features of every `step`th box."""
        planes = cell_planes(window)
        height, width = planes[0].shape
        # One integral image serves all planes: a rectangle's sum ignores what lies above it.
        integral = cv2.integral(np.concatenate(planes), sdepth=cv2.CV_32F)
        line, item = integral.strides
        grid = (height - CELLS) // step + 1, (width - CELLS) // step + 1
        boxes = np.ndarray(
            (len(planes), CELLS + 1, CELLS + 1, *grid),
            np.float32,
            integral,
            strides=(height * line, line, item, step * line, step * item),
        )
        corners = boxes[self._corners].reshape(*self._corners[1].shape, -1)
        return np.asarray(self._corner_weights @ corners).reshape(-1, *grid)
