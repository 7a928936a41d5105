"""Plays an episode, and labels each decision that the tracker faced with the truth."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from variations import dense_truths

from rgbt_tracking import Box, MultiTracker, State
from rgbt_tracking.box import overlap
from rgbt_tracking.evaluation.episode import Outcome
from rgbt_tracking.tracking.association.belief import FIRST_LOG_ODDS, UNLIKELY
from rgbt_tracking.tracking.association.cues import IDENTITY_CUES, LinkCues

LONGEST_STEP = 0.15  # seconds that one sample may stand for
LOOK_AHEAD = 0.7  # seconds
SIDE_WEIGHT = 0.4  # of a tracklet that is not the lead


class Table(NamedTuple):
    cues: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def scaled(self, weight):
        return self._replace(weights=self.weights * weight)

    @classmethod
    def of(cls, rows):
        return cls(*(np.array(column, np.float32) for column in zip(*rows))) if rows else None


class Chain(NamedTuple):
    """All the verdicts on one tracklet, in order."""

    table: Table
    elapsed: np.ndarray
    first_log_odds: float


class Samples(NamedTuple):
    links: Table | None
    chains: list


def play(episode, settings):
    """The outcome, the confidence on each frame, and the samples."""
    tracker, truths = MultiTracker(settings=settings), dense_truths(episode)
    tracks, links, chains = [], [], defaultdict(list)
    last_overlap = defaultdict(float, {0: 1.0})  # of each tracklet, when it was last seen
    for index, pair in enumerate(episode.pairs()):
        if not index:
            tracks.append(tracker.start(pair, episode.first_box))
            continue
        tracks.append(tracker.update(pair)[0])
        target, truth = tracker._targets[1], truths[:, index]
        belief, viewpoint = target.belief, target.cameras.viewpoint
        if not belief.verdicts:
            continue
        known = not np.isnan(truth[0, 2])
        truth = np.nan_to_num([viewpoint.box_from_picture(Box(*each)) for each in truth])
        if known:
            links += _link_rows(
                belief.links, truth, last_overlap, min(pair.stamp - tracks[-2].stamp, LONGEST_STEP)
            )
        overlaps = _overlaps([each.box for each in belief.verdicts], truth)
        for verdict, share in zip(belief.verdicts, overlaps):
            chains[verdict.tracklet.number].append(
                (verdict.cues, np.clip((share - 0.1) / 0.25, 0, 1), known, verdict.elapsed)
            )
            if verdict.cues[0]:
                last_overlap[verdict.tracklet.number] = share * known
    outcome = Outcome(
        np.array([track.box for track in tracks]),
        np.array([track.state is State.TRACKING for track in tracks]),
    )
    samples = Samples(
        Table.of(links),
        [
            chain_of(*map(np.array, zip(*rows)), UNLIKELY if number else FIRST_LOG_ODDS)
            for number, rows in chains.items()
        ],
    )
    return outcome, np.array([track.confidence for track in tracks]), samples


def chain_of(cues, on_target, known, elapsed, first_log_odds):
    """A tracklet that only passes over the target is not it, so a label looks ahead a little."""
    weights, times = known * np.minimum(elapsed, LONGEST_STEP), np.cumsum(elapsed)
    ends = np.searchsorted(times, times + LOOK_AHEAD)
    on, all_ = (np.r_[0, np.cumsum(each)] for each in (weights * on_target, weights))
    labels = np.minimum(on_target, (on[ends] - on[:-1]) / (all_[ends] - all_[:-1] + 1e-9))
    is_lead = cues[:, IDENTITY_CUES.index("is_lead")] > 0
    labels = np.where(is_lead, on_target, labels * (labels > 0.6))
    weights = weights * np.where(is_lead | (labels > 0), 1, SIDE_WEIGHT)
    table = Table(*(each.astype(np.float32) for each in (cues, labels, weights)))
    return Chain(table, elapsed.astype(np.float32), first_log_odds)


def _overlaps(boxes, truths):
    return overlap(np.reshape(boxes, (-1, 1, 4)), truths).max(axis=1).tolist()


def _link_rows(links, truth, last_overlap, weight):
    """Only the target is labelled, so only tracklets that were on it teach what a match is."""
    links = [each for each in links if last_overlap[each.tracklet.number] > 0.35]
    overlaps = _overlaps([each.candidate.box for each in links], truth)
    for link, share in zip(links, overlaps):
        is_peak = bool(link.candidate.peak)
        best = max(s for each, s in zip(links, overlaps) if bool(each.candidate.peak) == is_peak)
        kept = share / min(last_overlap[link.tracklet.number], 0.7)
        label = (share == best) * np.clip((kept - 0.4) / 0.35, 0, 1)
        yield link.cues, label, weight
        bare = len(LinkCues._fields) - 1
        if link.cues[bare]:  # the same as a neighbour would see it
            yield (*link.cues[:bare], *[0] * (len(link.cues) - bare)), label, weight * SIDE_WEIGHT
