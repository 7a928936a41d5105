"""The fixed set of episodes that the tracker's accuracy and identity are quoted on."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.episode import Episode, Outcome
from rgbt_tracking.evaluation.metrics import Score, compare, score
from rgbt_tracking.evaluation.runs import plan_runs
from rgbt_tracking.evaluation.trials import plan_trials
from rgbt_tracking.recordings.clips.layouts import CROWD

MOST_FRAMES = 600


def episodes_of(
    folder: Path, detection_rate: float | None = None, identity: bool = True
) -> list[Episode]:
    """Of a clip, or of the clips below a folder. Played in order, each clip is decoded once.

    A clip runs forward and backward, and a person of a crowd forward.
    """
    episodes: list[Episode] = []
    for source in find_clips([folder], detection_rate=detection_rate, shared=True):
        episodes += plan_runs(source, backward=source.clip.layout != CROWD, limit=MOST_FRAMES)
        episodes += plan_trials(source) if identity else []
    return episodes


def score_runs(results: Iterable[tuple[Episode, Outcome]]) -> Score | None:
    """Each run weighs the same in every figure. Trials are left out."""
    convention = CONVENTIONS[CROWD]
    runs = [
        compare(outcome.boxes, episode.truths, convention, outcome.tracking)
        for episode, outcome in results
        if episode.kind == "run"
    ]
    return score(runs, convention)
