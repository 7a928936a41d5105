"""Judges identity trials: did the tracker claim something else, and did it find its target?"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.episode import Episode, Kind
from rgbt_tracking.evaluation.metrics import ON_TARGET, Flags, compare
from rgbt_tracking.recordings.clips.labels import Boxes
from rgbt_tracking.recordings.clips.layouts import CLIP

OFF_TARGET = 0.05  # IoU
_WRONG_SECONDS = 0.3
_BACK_SECONDS = 0.5


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    wrong: bool
    back: bool


@dataclass(frozen=True)
class Tally:
    count: int
    wrong: float
    back: float | None  # of the blind trials, as only they leave a target to come back to


def verdict(trial: Episode, boxes: Boxes, tracking: Flags) -> Verdict:
    """From the tracker's box on each frame, and whether it said TRACKING."""
    seen = compare(boxes, trial.truths, CONVENTIONS[CLIP])
    claims = seen.overlap[trial.judged_from :][(tracking & seen.labelled)[trial.judged_from :]]
    return Verdict(
        trial.kind,
        wrong=bool((claims < OFF_TARGET).sum() >= _WRONG_SECONDS * trial.rate),
        back=bool((claims > ON_TARGET).sum() >= _BACK_SECONDS * trial.rate),
    )


def tally(verdicts: Collection[Verdict]) -> dict[str, Tally]:
    """By kind of trial, and for "all"."""
    tallies = {}
    for kind in ("exit", "blind", "pan", "all"):
        if group := [each for each in verdicts if kind in (each.kind, "all")]:
            backs = [each.back for each in group if each.kind == "blind"]
            wrong = fmean(each.wrong for each in group)
            tallies[kind] = Tally(len(group), wrong, fmean(backs) if backs else None)
    return tallies
