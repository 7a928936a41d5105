"""Both algorithms score boxes a few cells apart, and fill in the cells between."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

STRIDE = 2  # cells between the boxes that are scored


def interpolated(scores: Floats) -> Floats:
    """A score for every cell along the last two axes, by Lanczos interpolation."""
    return _kernels(scores.shape[-2]) @ scores @ _kernels(scores.shape[-1]).T


@lru_cache(maxsize=64)
def _kernels(boxes: int) -> Floats:
    distances = np.arange((boxes - 1) * STRIDE + 1)[:, None] / STRIDE - np.arange(boxes)
    kernels = np.sinc(distances) * np.sinc(distances / 2) * (np.abs(distances) < 2)
    return np.asarray(kernels / kernels.sum(axis=1, keepdims=True), np.float32)
