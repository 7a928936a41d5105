"""Which tracklet each candidate continues."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.tracking.association.candidate import Candidate, similarity
from rgbt_tracking.tracking.association.cues import Cues, match_cues
from rgbt_tracking.tracking.association.gallery import distances
from rgbt_tracking.tracking.association.motion import JUMP
from rgbt_tracking.tracking.association.tracklet import Tracklet
from rgbt_tracking.tracking.association.weights import Network

LEAST_MATCH = -1.3  # log-odds; coasting is only better than a very poor match
# Whatever the fit says, a peak is refused if it is faint, has suddenly other colours, or has
# clearly a neighbour's. Footage shows those cases too seldom to teach them.
OTHER_COLORS = 0.75  # signature distance, from one sighting to the next
FAINT = 0.25  # similarity
SENIORITY = 3.0  # log-odds by which a known thing goes before an echo of it


class Link(NamedTuple):
    """A candidate that was weighed for a tracklet."""

    tracklet: Tracklet
    candidate: Candidate
    cues: Cues
    log_odds: float
    is_taken: bool


def assign(
    tracklets: Sequence[Tracklet],
    candidates: Sequence[Candidate],
    likely_targets: Collection[Tracklet],
    camera_shares: Floats,
    network: Network,
) -> list[Link]:
    """Every link within reach, of which the best set, one to one, is taken."""
    reaches = [
        (
            each.motion.center,
            each.motion.side * (JUMP * (1 + (each in likely_targets)) + each.motion.unseen),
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
    mean, latest = np.split(np.array(own).transpose(1, 0, 2) @ theirs, [len(tracklets)], axis=1)
    apart = distances(mean, camera_shares).tolist()
    # In the camera that sees the most change. A product of 0 is a camera that has no say.
    alike = np.where(latest > 0, np.maximum(mean, latest), 1).min(axis=0).tolist()
    cues = [
        match_cues(
            tracklets[row], candidates[column], apart[row][column], tracklets[row] in likely_targets
        )
        for row, column in pairs
    ]
    log_odds = network(cues)[:, 0].tolist()
    gains = np.zeros((len(tracklets), len(candidates)))
    to_neighbour = [math.inf] * len(candidates)  # the closest signature of a known neighbour nearby
    for row, column in pairs:
        if tracklets[row].beside and tracklets[row] not in likely_targets:
            to_neighbour[column] = min(to_neighbour[column], apart[row][column])
    for (row, column), match in zip(pairs, log_odds):
        peak = candidates[column].peak
        is_refused = peak and (
            alike[row][column] < 1 - OTHER_COLORS**2
            or similarity(peak.score, peak.template) < FAINT
            or apart[row][column] > to_neighbour[column] + OTHER_COLORS / 3
        )
        if match > LEAST_MATCH and not is_refused:
            is_known = tracklets[row] in likely_targets or tracklets[row].is_established
            # A peak right where the target was sought goes to it first.
            candidate, tracklet = candidates[column], tracklets[row]
            is_expected = (
                tracklet in likely_targets and candidate.box.iou(tracklet.motion.box) > 0.5
            )
            gains[row, column] = (
                match - LEAST_MATCH + SENIORITY * bool(peak) * (is_known + is_expected)
            )
    taken = {pair for pair in zip(*linear_sum_assignment(gains, maximize=True)) if gains[pair]}
    return [
        Link(tracklets[row], candidates[column], cue, match, (row, column) in taken)
        for (row, column), cue, match in zip(pairs, cues, log_odds)
    ]
