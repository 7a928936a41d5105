"""One pass of a tracker over labelled frames: a run, or an identity trial."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rgbt_tracking.evaluation.dataset import LabelledClip
from rgbt_tracking.evaluation.metrics import Flags, Values
from rgbt_tracking.recordings.clips.labels import Boxes
from rgbt_tracking.rig.pair import Pair

Kind = Literal["run", "exit", "blind", "pan"]


@dataclass(frozen=True, eq=False)
class Episode:
    """The frames, labels and first box of one run or identity trial.

    Everything is counted along `frames`, which are the clip's frame numbers.
    """

    source: LabelledClip
    kind: Kind
    frames: Sequence[int]
    stamps: Values
    truths: Boxes  # label files x frames x 4: NaN is unlabelled, and zeros are absent
    first_box: Boxes
    judged_from: int = 0
    views: Sequence[slice] | None = None  # the columns that each frame shows, if not all

    @property
    def name(self) -> str:
        return f"{self.source.name} {self.kind} from {self.frames[0]}"

    @property
    def rate(self) -> float:
        return self.source.clip.pair_rate

    def pairs(self) -> Iterator[Pair]:
        """The first is for starting on `first_box`, so it has no detections."""
        for index, pair in enumerate(self.source.playback.pairs(self.frames)):
            stamp, detections = float(self.stamps[index]), pair.detections if index else None
            timed = replace(pair, stamp=stamp, detections=detections)
            yield timed if self.views is None else cropped(timed, self.views[index])


@dataclass(frozen=True)
class Outcome:
    """A tracker's answer for each of an episode's frames. Result files have boxes alone."""

    boxes: Boxes
    tracking: Flags | None = None
    cpu_seconds: float | None = None


def cropped(pair: Pair, columns: slice) -> Pair:
    """What a narrower camera would give. It detects what is more than half in its view."""
    color, thermal = (None if each is None else each[:, columns].copy() for each in pair.images)
    if pair.detections is None:
        return replace(pair, color=color, thermal=thermal)
    rows = np.array(pair.detections, np.float64)
    edges = np.array([rows[:, 0], rows[:, 0] + rows[:, 2]]) - columns.start
    left, right = edges.clip(0, columns.stop - columns.start)
    kept = right - left > rows[:, 2] / 2
    rows[:, 0], rows[:, 2] = left, right - left
    return replace(pair, color=color, thermal=thermal, detections=rows[kept])
