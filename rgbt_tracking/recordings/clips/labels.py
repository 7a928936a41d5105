"""Files with a box for each frame: labels, and trackers' results."""

from __future__ import annotations

import json
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.tables import read_rows, read_text

Boxes = NDArray[np.float64]  # x, y, w, h along the last axis

BOX_HEADINGS = {
    "x": "(b?box|bb)?(x|left|xmin)",
    "y": "(b?box|bb)?(y|top|ymin)",
    "w": "(b?box|bb)?(w|width)",
    "h": "(b?box|bb)?(h|height)",
}
_VOT_MASK = re.compile(r"^m((?:-?\d+,){3}\d+).*", re.MULTILINE)  # its box, then run lengths


def read_boxes(path: Path, corners: bool = False) -> Boxes:
    """`x y w h` rows, or with `corners`, `x1 y1 x2 y2` rows. A polygon gives its bounds."""
    if path.suffix.lower() == ".json":
        return _anti_uav_boxes(path)
    boxes = read_rows(path, (4, 8), BOX_HEADINGS, _VOT_MASK.sub(r"\1", read_text(path)))
    if boxes.shape[1] == 8:
        points = boxes.reshape(-1, 4, 2)
        return np.hstack([points.min(axis=1), np.ptp(points, axis=1)])
    if corners:
        boxes[:, 2:] -= boxes[:, :2]
    return boxes


def _anti_uav_boxes(path: Path) -> Boxes:
    text = read_text(path)
    try:
        content = json.loads(text)
        rects = content["gt_rect"]
        exist = content.get("exist", [1] * len(rects))
        rows = [
            (rect if len(rect) == 4 else [np.nan] * 4) if is_there else [0] * 4
            for rect, is_there in zip(rects, exist, strict=True)
        ]
        return np.array(rows, np.float64).reshape(len(rows), 4)
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not JSON with a gt_rect and an exist for each frame") from None


def labelled(labels: Boxes) -> NDArray[np.bool_]:
    """Which rows say something: a box, or that the target is absent."""
    return np.asarray(np.isfinite(labels).all(axis=-1))


def present(labels: Boxes) -> NDArray[np.bool_]:
    return np.asarray(labelled(labels) & (labels[..., 2:] > 0).all(axis=-1))
