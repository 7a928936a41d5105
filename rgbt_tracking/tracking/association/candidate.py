"""What measuring hands to deciding: boxes and numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box, overlap

Mover = tuple[Box, complex]  # and its velocity against the background


class PeakCues(NamedTuple):
    """What the target's models say about a peak of the score map. Means are by camera weight."""

    score: float = 0.0  # the algorithm's, over the target's usual one
    margin: float = 0.0  # above the best box elsewhere in the window
    template: float = 0.0  # correlation with the gradient template, over the usual one
    first_template: float = 0.0  # correlation with the first frame's
    likelihood: float = 0.0  # of its colour or heat, over the usual one
    weakest: float = 0.0  # the similarity in the working camera that likes it least
    background: float = 0.0  # correlation with the same place while the target was elsewhere

    @property
    def similarity(self) -> float:
        return similarity(self.score, self.template)


def similarity(score: float, template: float) -> float:
    """Both are over their usual values. Clutter can do well in one, so the lower counts more."""
    return (2 * min(score, template) + max(score, template)) / 3


class Candidate(NamedTuple):
    """A box that may be the target, in stabilised coordinates: a peak, or a model's box."""

    box: Box
    signature: Floats  # (cameras, bins): unit rows, and zeros for a camera that has no say
    peak: PeakCues | None = None
    detector_score: float = 0.0
    sought: int = -1  # the tracklet whose place and size were searched for this peak
    age: float = 0.0  # seconds since the image that a late detection is of
    is_network: bool = False  # the box and the score are the Siamese network's

    @property
    def source(self) -> str:
        return "peak" if self.peak else "network" if self.is_network else "detection"


class Opinion(NamedTuple):
    """What the Siamese network says about one part of the picture."""

    part: Box  # in which it judges a box's centre
    log_odds: Floats  # of each of the boxes
    boxes: Floats
    candidates: list[Candidate]

    def of(self, box: Box) -> tuple[float, float]:
        """The best log-odds on this box, and the best elsewhere. Both are squashed to +-1."""
        shared, odds = overlap(self.boxes, box), np.tanh(self.log_odds / 4)
        return float(odds.max(where=shared > 0.3, initial=-1)), float(
            odds.max(where=shared < 0.15, initial=-1)
        )


class Evidence(NamedTuple):
    """All that was measured on one frame."""

    camera_shares: Floats  # of the say in a signature
    peaks: Sequence[Candidate] = ()
    sought: Sequence[int] = ()  # the tracklets that were searched for
    detections: Sequence[Candidate] | None = None  # None if the detector did not run
    other_targets: Sequence[Mover] = ()
    expected_in_view: bool = True  # whether the picture shows where the target should be
    staleness: float = 0.0  # seconds: the images' age
    opinion: Opinion | None = None  # None if the network did not run
