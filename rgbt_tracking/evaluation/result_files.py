"""Result files as the field's toolkits keep them: `<sequence>.txt`, with a box per frame."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.episode import Outcome
from rgbt_tracking.evaluation.runs import Run
from rgbt_tracking.recordings.clips.labels import labelled, read_boxes
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.recordings.outputs.files import whole_file

DECIMALS = 3


def write_result(path: Path, run: Run, outcome: Outcome) -> None:
    """Frames outside the run get zeros."""
    boxes = np.zeros((len(run.source.clip), 4))
    boxes[run.frames] = outcome.boxes
    with whole_file(path) as draft:
        np.savetxt(draft, boxes, f"%.{DECIMALS}f", ",")


def read_result(folder: Path, run: Run) -> Outcome:
    """Rows are `x y w h`, or four corners. A failure (NaN) keeps the box before it."""
    source = run.source
    path = _result_path(folder, source.name)
    boxes = read_boxes(path)
    count, step = len(source.clip), source.clip.layout.label_step
    if len(boxes) == len(range(0, count, step)):  # only the labelled frames
        boxes = boxes.repeat(step, axis=0)
    needed = np.flatnonzero(labelled(source.labels).any(axis=0))[-1] + 1
    if len(boxes) < needed:
        raise InputError(f"{path} has {len(boxes)} boxes, but {source.name} has {count} frames")
    kept = np.maximum.accumulate(np.where(labelled(boxes), np.arange(len(boxes)), 0))
    return Outcome(boxes[kept.take(run.frames, mode="clip")])


def _result_path(folder: Path, name: str) -> Path:
    """Toolkits may put the tracker's name and an underscore first; the shortest name wins."""
    entries, wanted = entries_of(folder), f"{name.lower()}.txt"
    matches = [each for each in entries if each == wanted or each.endswith(f"_{wanted}")]
    prefixes = {each.removesuffix(wanted) for each in matches}
    # A real prefix is on every file, which keeps `red_car.txt` from passing for `car`.
    texts = [each for each in entries if each.endswith(".txt")]
    for prefix in sorted(prefixes, key=len):
        if all(each.startswith(prefix) for each in texts):
            return entries[prefix + wanted]
    raise InputError(f"{folder} has no result file for {name} ({name}.txt)")
