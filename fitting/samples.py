"""Plays an episode, and labels each decision that the tracker faced with the truth."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from variations import dense_truths

from rgbt_tracking import Box, MultiTracker, State
from rgbt_tracking.box import overlap
from rgbt_tracking.evaluation.episode import Outcome
from rgbt_tracking.tracking.association.cues import LinkCues

LONGEST_STEP = 0.2  # seconds that one sample may stand for
LOOK_AHEAD = 0.7  # seconds


class Table(NamedTuple):
    cues: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def scaled(self, weight):
        return self._replace(weights=self.weights * np.float32(weight))

    @classmethod
    def of(cls, rows):
        return cls(*(np.array(column, np.float32) for column in zip(*rows)))

    @classmethod
    def joined(cls, tables):
        return cls(*map(np.concatenate, zip(*tables)))


def play(episode, settings):
    """The outcome, the confidence on each frame, and a table of samples for each question."""
    tracker, truths = MultiTracker(settings=settings), dense_truths(episode)
    tracks, rows, histories = [], defaultdict(list), defaultdict(list)
    last_overlap = defaultdict(float, {0: 1.0})  # of each tracklet, when it was last seen
    for index, pair in enumerate(episode.pairs()):
        if not index:
            tracks.append(tracker.start(pair, episode.first_box))
            continue
        tracks.append(tracker.update(pair)[0])
        target, truth = tracker._targets[1], truths[:, index]
        belief, viewpoint = target.belief, target.cameras.viewpoint
        if not belief.verdicts or np.isnan(truth[0, 2]):
            continue
        truth = np.nan_to_num([viewpoint.box_from_picture(Box(*each)) for each in truth])
        step = min(pair.stamp - tracks[-2].stamp, LONGEST_STEP)
        for question, cues, label in _link_rows(belief.links, truth, last_overlap):
            rows[question].append((cues, label, step))
        overlaps = _overlaps([each.box for each in belief.verdicts], truth)
        for verdict, share in zip(belief.verdicts, overlaps):
            histories[verdict.tracklet.number].append((verdict, share))
            if not verdict.cues.unseen:
                last_overlap[verdict.tracklet.number] = share
    for history in histories.values():
        for question, *row in _identity_rows(*zip(*history)):
            rows[question].append(row)
    outcome = Outcome(
        np.array([track.box for track in tracks]),
        np.array([track.state is State.TRACKING for track in tracks]),
    )
    tables = {question: Table.of(each) for question, each in rows.items()}
    return outcome, np.array([track.confidence for track in tracks]), tables


def _identity_rows(verdicts, overlaps):
    """A challenger that only passes over the target is not it, so its label looks ahead."""
    on_target = np.clip((np.array(overlaps) - 0.1) / 0.25, 0, 1)
    elapsed = np.array([each.elapsed for each in verdicts])
    weights, times = np.minimum(elapsed, LONGEST_STEP), np.cumsum(elapsed)
    ends = np.searchsorted(times, times + LOOK_AHEAD)
    on, all_ = (np.r_[0, np.cumsum(each)] for each in (weights * on_target, weights))
    lasting = np.minimum(on_target, (on[ends] - on[:-1]) / (all_[ends] - all_[:-1] + 1e-9))
    for verdict, now, later, weight in zip(verdicts, on_target, lasting, weights):
        if verdict.was_holder:
            yield "holder", verdict.cues, now, weight
        else:
            yield "challenger", verdict.cues, later, weight


def _overlaps(boxes, truths):
    return overlap(np.reshape(boxes, (-1, 1, 4)), truths).max(axis=1).tolist()


def _link_rows(links, truth, last_overlap):
    """Only the target is labelled, so only tracklets that were on it teach what a match is."""
    links = [each for each in links if last_overlap[each.tracklet.number] > 0.35]
    overlaps = _overlaps([each.candidate.box for each in links], truth) if links else []
    for link, share in zip(links, overlaps):
        source = link.candidate.source
        best = max(s for each, s in zip(links, overlaps) if each.candidate.source == source)
        kept = share / min(last_overlap[link.tracklet.number], 0.7)
        label = (share == best) * min(max((kept - 0.4) / 0.35, 0), 1)
        yield link.question, link.cues, label
        if link.question == "peak":  # the same as a neighbour would see it
            yield "neighbour", link.cues[: len(LinkCues._fields)], label
