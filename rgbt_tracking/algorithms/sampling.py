"""Which boxes the published trackers look at, and how they choose among equals."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

DECIMALS = 9  # scores that agree this far are equal, so that rounding errors decide nothing


def shifts_within(reach: int) -> NDArray[np.intp]:
    """Rows of x, y: every whole shift in a square, nearest first, so that a tie moves least."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    return np.column_stack([x, y])[np.argsort(x * x + y * y, kind="stable")]


def first_best(scores: ArrayLike) -> int:
    return int(np.round(np.asarray(scores), DECIMALS).argmax())
