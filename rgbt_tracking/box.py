"""Axis-aligned boxes in pixels."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Box(NamedTuple):
    """Top-left corner and size. (0, 0) is the outer corner of the first pixel."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Box:
        """The box of this size whose centre is (x, y)."""
        return cls(float(x - width / 2), float(y - height / 2), float(width), float(height))

    @classmethod
    def from_message(cls, message: Any) -> Box:
        """From an `rgbt_tracking/Box`, live or out of a bag."""
        return cls(message.x, message.y, message.width, message.height)

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def moved(self, offset: complex) -> Box:
        """By x + iy."""
        return Box(self.x + offset.real, self.y + offset.imag, self.width, self.height)

    def shared_area(self, other: Box) -> float:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        if across <= 0:
            return 0.0
        return across * max(
            min(self.y + self.height, other.y + other.height) - max(self.y, other.y), 0
        )

    def share_in(self, other: Box) -> float:
        """How much of this box the other covers."""
        return self.shared_area(other) / (self.width * self.height)

    def iou(self, other: Box) -> float:
        """`overlap` for one pair, without NumPy's overhead."""
        shared = self.shared_area(other)
        return shared / (self.width * self.height + other.width * other.height - shared)


def overlap(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union of x, y, w, h boxes along the last axis; 0 where both are empty."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    shared = np.maximum(far - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=-1)
    union = a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared
    return np.asarray(shared / np.maximum(union, np.finfo(np.float64).tiny))
