"""A detector's boxes for a clip, as a file of `frame,x,y,w,h,score` rows."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.labels import BOX_HEADINGS
from rgbt_tracking.recordings.clips.tables import read_rows

Detections = NDArray[np.float64]  # rows of x, y, width, height and score

DETECTIONS_FILE = "detections.csv"
_HEADINGS = {"frame": "frame(id|index|number)?", **BOX_HEADINGS, "score": "score|conf(idence)?"}


def read_detections(path: Path, frames: int) -> list[Detections]:
    """The boxes on each of a clip's `frames`, in the file's order; no rows where it has none."""
    rows = read_rows(path, (6,), _HEADINGS)
    frame, size, score = rows[:, 0], rows[:, 3:5], rows[:, 5]
    rules = {
        "every value must be a number": np.isfinite(rows).all(axis=1),
        f"frames count from 0 to {frames - 1}": np.isin(frame, np.arange(frames)),
        "a width or height can't be negative": (size >= 0).all(axis=1),
        "a score runs from 0 to 1": (score >= 0) & (score <= 1),
    }
    for rule, obeyed in rules.items():
        if not obeyed.all():
            row = ",".join(f"{value:g}" for value in rows[obeyed.argmin()])
            raise InputError(f"{path} has the row {row}, but {rule}")
    rows = rows[frame.argsort(kind="stable")]
    return np.split(rows[:, 1:], rows[:, 0].searchsorted(np.arange(1, frames)))
