"""Which tracklet each candidate continues."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.tracking.association.candidate import Candidate
from rgbt_tracking.tracking.association.cues import link_cues
from rgbt_tracking.tracking.association.gallery import distances
from rgbt_tracking.tracking.association.motion import JUMP
from rgbt_tracking.tracking.association.tracklet import FAINT, SAME_THING, Tracklet
from rgbt_tracking.tracking.association.weights import Weights

LEAST_MATCH = -1.3  # log-odds; coasting is only better than a very poor match
# Whatever the fit says, our own box is refused if it is faint, has suddenly other colours, or has
# clearly a neighbour's. Footage shows those cases too seldom to teach them.
OTHER_COLORS = 0.68  # signature distance, from one sighting to the next
SENIORITY = 3.0  # log-odds by which a known thing goes before an echo of it


class Link(NamedTuple):
    """A candidate that was weighed for a tracklet."""

    tracklet: Tracklet
    candidate: Candidate
    question: str  # the name of the sum that weighed it
    cues: tuple[float, ...]  # as far as `MATCH_CUES` go
    log_odds: float
    is_taken: bool


def assign(
    tracklets: Sequence[Tracklet],
    candidates: Sequence[Candidate],
    likely_targets: Collection[Tracklet],
    camera_shares: Floats,
    weights: Weights,
) -> list[Link]:
    """Every link within reach, of which the best are taken, one to one."""
    reaches = [
        (
            each.motion.center,
            each.motion.side * (JUMP * (1 + (each in likely_targets)) + each.motion.unseen)
            + abs(each.motion.jolt),
        )
        for each in tracklets
    ]
    pairs = [
        (row, column)
        for column, center in enumerate(complex(*each.box.center) for each in candidates)
        for row, (predicted, reach) in enumerate(reaches)
        if abs(center - predicted) < reach
    ]
    if not pairs:
        return []
    own = [each.signature for each in tracklets] + [each.latest_signature for each in tracklets]
    theirs = np.array([each.signature for each in candidates]).transpose(1, 2, 0)
    products = np.array(own).transpose(1, 0, 2) @ theirs
    mean, latest = products[:, : len(tracklets)], products[:, len(tracklets) :]
    apart = distances(mean, camera_shares).tolist()
    # In the camera that sees the most change. A product of 0 is a camera that has no say.
    alike = np.where(latest > 0, np.maximum(mean, latest), 1).min(axis=0).tolist()
    links = [
        _weighed(tracklets[row], candidates[column], apart[row][column], likely_targets, weights)
        for row, column in pairs
    ]
    gains = {}
    to_neighbour = [math.inf] * len(candidates)  # the closest signature of a known neighbour nearby
    for row, column in pairs:
        if tracklets[row].beside and tracklets[row] not in likely_targets:
            to_neighbour[column] = min(to_neighbour[column], apart[row][column])
    for (row, column), link in zip(pairs, links):
        tracklet, candidate, peak = link.tracklet, link.candidate, link.candidate.peak
        is_ours = candidate.source != "detection"
        is_refused = is_ours and (
            alike[row][column] < 1 - OTHER_COLORS**2
            or apart[row][column] > to_neighbour[column] + OTHER_COLORS / 3
            or (peak and peak.similarity < FAINT)
            or (peak and _is_elsewhere(tracklet, candidate))
        )
        if link.log_odds > LEAST_MATCH and not is_refused:
            seniority = _seniority(link, tracklet in likely_targets) if is_ours else 0
            gains[row, column] = link.log_odds + seniority
    taken = _best_first(gains)
    return [
        link._replace(is_taken=True) if pair in taken else link for pair, link in zip(pairs, links)
    ]


def _best_first(gains: Mapping[tuple[int, int], float]) -> set[tuple[int, int]]:
    """A sure match is never given up so that two poor ones can be made."""
    columns: dict[int, int] = {}  # by row
    for row, column in sorted(gains, key=gains.__getitem__, reverse=True):
        if row not in columns and column not in columns.values():
            columns[row] = column
    return set(columns.items())


def _seniority(link: Link, is_likely: bool) -> float:
    """A box right where the target was sought goes to it first."""
    is_expected = is_likely and link.candidate.box.iou(link.tracklet.motion.box) > 0.5
    return SENIORITY * ((is_likely or link.tracklet.is_established) + is_expected)


def _is_elsewhere(tracklet: Tracklet, candidate: Candidate) -> bool:
    """A local search has already found it on this frame, in another place."""
    is_found = tracklet.is_seen and tracklet.since_detection > 0
    return is_found and candidate.box.iou(tracklet.motion.box) < SAME_THING


def _weighed(
    tracklet: Tracklet,
    candidate: Candidate,
    apart: float,
    likely_targets: Collection[Tracklet],
    weights: Weights,
) -> Link:
    cues: tuple[float, ...] = link_cues(tracklet, candidate, apart)
    question = "neighbour" if candidate.peak else candidate.source
    if candidate.peak and tracklet in likely_targets:
        question, cues = "peak", cues + candidate.peak
    return Link(tracklet, candidate, question, cues, getattr(weights, question)(cues), False)
