"""How far ahead a target is: its z in the optical frame, in metres."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.box import Box
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Image

SAMPLES = 20  # along each side of the box
MARGIN = 5  # more samples on each side, for the surroundings
LAYER = 0.05  # depths within this ratio of one another lie on one surface
MIN_STANDOUT = 0.08  # of the box's weight
DEPTH_ERROR, HEIGHT_ERROR = 0.04, 0.1  # standard deviations, as shares of the range

_STEPS = (np.arange(-MARGIN, SAMPLES + MARGIN) + 0.5) / SAMPLES
_PROFILE = np.where((_STEPS > 0) & (_STEPS < 1), np.sin(np.pi * _STEPS), 0)
_CENTER_WEIGHT = np.outer(_PROFILE, _PROFILE) / _PROFILE.sum() ** 2


def depth_from_height(box: Box, model: CameraModel, height: float) -> float | None:
    """For an upright target `height` metres tall. None when the image's edge may cut it."""
    if box.y < 1 or box.y + box.height > model.size[1] - 1:
        return None
    x = box.center[0]
    top, bottom = model.rays([(x, box.y), (x, box.y + box.height)])
    span = float(bottom[1] - top[1])
    return height / span if span > 0 else None


def depth_from_image(box: Box, depth: Image) -> float | None:
    """The depth of the surface that the box holds more of than its surroundings do.

    A median would give the wall behind a thin target. `depth` is in metres as floats, or in
    millimetres as integers (REP 118). None when the target itself has no readings.
    """
    metres = _sampled(box, depth)
    valid = np.isfinite(metres) & (metres > 0)
    weight, logs = _CENTER_WEIGHT[valid], np.log(metres[valid])
    if not weight.any():
        return None
    order = np.argsort(logs)
    weight, logs = weight[order], logs[order]
    around = (weight == 0) / max(np.count_nonzero(weight == 0), 1)
    first, last = np.searchsorted(logs, logs - LAYER), np.searchsorted(logs, logs + LAYER)
    totals = np.concatenate([[0], np.cumsum(weight - around)])
    standout = totals[last] - totals[first]
    best = int(standout.argmax())
    if standout[best] >= MIN_STANDOUT:
        layer = slice(first[best], last[best])
        return math.exp(_weighted_median(logs[layer], weight[layer]))
    # Nothing stands out: the target lies flat on its background, or is a hole in the readings.
    return math.exp(_weighted_median(logs, weight)) if _reads_evenly(valid) else None


def _sampled(box: Box, depth: Image) -> NDArray[np.float64]:
    """Metres on a fixed grid over the box and its surroundings; NaN outside the image."""
    rows = np.floor(box.y + _STEPS * box.height).astype(int)
    columns = np.floor(box.x + _STEPS * box.width).astype(int)
    in_rows, in_columns = rows.clip(0, depth.shape[0] - 1), columns.clip(0, depth.shape[1] - 1)
    metres = depth[np.ix_(in_rows, in_columns)] * (1.0 if depth.dtype.kind == "f" else 1e-3)
    return np.where(np.outer(rows == in_rows, columns == in_columns), metres, np.nan)


def _reads_evenly(valid: NDArray[np.bool_]) -> bool:
    """Whether the box has about as many readings as its surroundings."""
    return bool(_CENTER_WEIGHT[valid].sum() > max(0.8 * valid[_CENTER_WEIGHT == 0].mean(), 0.2))


def _weighted_median(ascending: NDArray[np.float64], weight: NDArray[np.float64]) -> float:
    total = np.cumsum(weight)
    return float(ascending[np.searchsorted(total, total[-1] / 2)])
