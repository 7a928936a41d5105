"""Sparse random rectangle features (equation 1), read from integral images."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.algorithms.interpolation import STRIDE

RECTANGLES = 2
SIDES = range(2, 8)  # cells
EDGE_GAIN = 2


def planes_of(window: Window) -> Window:
    """What rectangles are read from: the channels, then both edge strengths."""
    height, width, channels = window.shape
    planes = np.zeros((channels + 2, height, width), np.uint8)
    planes[:channels] = window.transpose(2, 0, 1)
    levels = planes[0]
    planes[-2, :, 1:-1] = cv2.absdiff(levels[:, 2:], levels[:, :-2])
    planes[-1, 1:-1] = cv2.absdiff(levels[2:], levels[:-2])
    return planes


class RectangleFeatures:
    """A feature sums its rectangles' means in one plane, each weighted by +-1/sqrt(count)."""

    def __init__(self, count: int, channels: int, seed: int) -> None:
        random = np.random.RandomState(seed)  # unlike Generator, the same in every NumPy
        shape = (count, RECTANGLES)
        width, height = random.choice(SIDES, (2, *shape))
        left, top = random.randint(0, BOX + 1 - width), random.randint(0, BOX + 1 - height)
        self.rectangles = np.stack([left, top, width, height], axis=-1)
        self.planes = np.resize([*range(channels + 2), 0], count)  # brightness has two turns
        gains = np.where(self.planes < channels, 1, EDGE_GAIN)[:, None]
        self.weights = random.choice([-1, 1], shape) * gains / np.sqrt(RECTANGLES)

        right, bottom = left + width, top + height
        y, x = np.hstack([top, top, bottom, bottom]), np.hstack([left, right, left, right])
        plane = np.broadcast_to(self.planes[:, None], x.shape)
        phase = y % STRIDE * STRIDE + x % STRIDE
        self._corners = np.stack([phase, plane, y // STRIDE, x // STRIDE], axis=-1)
        means = self.weights / (width * height)
        self._corner_weights = np.hstack([means, -means, -means, means]).astype(np.float32)[:, None]

    def measure(self, window: Window) -> Floats:
        """Shape (features, rows, columns), for the boxes STRIDE cells apart."""
        # One integral image serves all planes: a rectangle's sum ignores what lies above it.
        planes = planes_of(window)
        integral = cv2.integral(planes.reshape(-1, window.shape[1]), sdepth=cv2.CV_32F)
        # Split by phase, one corner of every box is one unbroken run of memory.
        line, lines = window.shape[1] // STRIDE + 1, len(integral) // STRIDE + 2
        phases = np.zeros((STRIDE * STRIDE, lines, line), np.float32)
        for index, phase in enumerate(phases):
            part = integral[index // STRIDE :: STRIDE, index % STRIDE :: STRIDE]
            phase[: part.shape[0], : part.shape[1]] = part
        rows, columns = ((side - BOX) // STRIDE + 1 for side in window.shape[:2])
        starts = self._corners @ (lines * line, window.shape[0] // STRIDE * line, line, 1)
        length = rows * line
        runs = np.ndarray((phases.size - length, length), np.float32, phases, 0, (4, 4))
        features = self._corner_weights @ runs[starts]
        return np.asarray(features).reshape(-1, rows, line)[..., :columns]
