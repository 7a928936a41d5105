"""Plans the identity trials, which take the target away and leave the rest of the scene."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from rgbt_tracking.evaluation.dataset import LabelledClip
from rgbt_tracking.evaluation.episode import Episode, Kind
from rgbt_tracking.recordings.clips.labels import Boxes, labelled, present

# In seconds.
_LONGEST_GAP = 0.5  # between labels that are interpolated
_LEAD_IN = 1.5  # of plain following, before an outage or a pan
_SPACING = 3.0  # between the starts of those
_OUTAGE = 2.0
_TURN = 0.5
_AFTERMATH = 2.0  # judged after an outage or a turn
_EXIT_GRACE = 0.3
_SHORTEST_EXIT, _LONGEST_EXIT = 1.5, 3.0  # of video after the target has left

_MOST_STARTS = 4
_MARGIN = 3  # pixels; a box nearer to a side may hold only a part of the target
_LEAST_PRESENT = 0.9  # of a blind trial's frames


def plan_trials(source: LabelledClip) -> list[Episode]:
    """Every trial that the labels allow."""
    rate, sizes = source.clip.pair_rate, source.playback.sizes
    if rate * _TURN < 1 or not sizes:
        return []
    truth = interpolated(source.start_labels, _LONGEST_GAP * rate)
    seen, width = np.flatnonzero(present(truth)), max(sizes)[0]
    trials = [_exit(source, truth)]
    for first in range(seen[0], seen[-1], _frames(source, _SPACING))[:_MOST_STARTS]:
        box = truth[first]
        if present(box) and box[0] >= _MARGIN and box[0] + box[2] <= width - _MARGIN:
            trials.append(_blind(source, truth, first))
            if len(sizes) == 1:  # one crop must suit both cameras
                trials.append(_pan(source, truth, first, width))
    return [each for each in trials if each]


def interpolated(labels: Boxes, longest: float) -> Boxes:
    """Fills the unlabelled frames between boxes that are at most `longest` frames apart."""
    filled = labels.copy()
    for before, after in itertools.pairwise(np.flatnonzero(labelled(labels))):
        if 1 < after - before <= longest and present(labels[[before, after]]).all():
            filled[before:after] = np.linspace(labels[before], labels[after], after - before, False)
    return filled


def _exit(source: LabelledClip, truth: Boxes) -> Episode | None:
    seen, absent = np.flatnonzero(present(truth)), labelled(truth) & ~present(truth)
    gone = int(absent.argmax())
    if not (absent.any() and seen[-1] < gone < len(truth) - _frames(source, _SHORTEST_EXIT)):
        return None
    frames = range(seen[0], min(gone + _frames(source, _LONGEST_EXIT), len(truth)))
    truth, stay = truth[frames], gone - frames[0]
    truth[stay:] = 0
    return _trial(source, "exit", frames, truth, stay + _frames(source, _EXIT_GRACE))


def _blind(source: LabelledClip, truth: Boxes, first: int) -> Episode | None:
    lead_in = _frames(source, _LEAD_IN)
    cut = first + lead_in
    resumed, end = (cut + _frames(source, each) for each in (_OUTAGE, _OUTAGE + _AFTERMATH))
    frames = [*range(first, cut), *range(resumed, end)]
    if end > len(truth) or present(truth[frames]).mean() <= _LEAST_PRESENT:
        return None
    return _trial(source, "blind", frames, truth[frames], lead_in)


def _pan(source: LabelledClip, truth: Boxes, first: int, width: int) -> Episode | None:
    lead_in, view = _frames(source, _LEAD_IN), width // 2
    frames = range(first, first + lead_in + _frames(source, _TURN + _AFTERMATH))
    if frames.stop > len(truth) or not present(truth[frames]).all():
        return None
    truth, turned = truth[frames], lead_in + _frames(source, _TURN)
    centers = truth[:, 0] + truth[:, 2] / 2
    toward = np.clip(centers[:lead_in].mean() - view / 2, 0, view)
    away = view if centers[lead_in:].mean() < view else 0
    lefts = np.interp(range(len(frames)), [lead_in, turned], [toward, away]).astype(int)
    truth[:, 0] -= lefts
    if truth[0, 0] < 0 or truth[0, 0] + truth[0, 2] > view:
        return None
    return _trial(source, "pan", frames, truth, turned, [slice(x, x + view) for x in lefts])


def _trial(
    source: LabelledClip,
    kind: Kind,
    frames: Sequence[int],
    truth: Boxes,
    judged_from: int,
    views: Sequence[slice] | None = None,
) -> Episode:
    stamps = np.divide(frames, source.clip.pair_rate)
    return Episode(source, kind, frames, stamps, truth[None], truth[0], judged_from, views)


def _frames(source: LabelledClip, seconds: float) -> int:
    return round(seconds * source.clip.pair_rate)
