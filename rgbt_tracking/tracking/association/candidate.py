"""What measuring hands to deciding: boxes and numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box

Mover = tuple[Box, complex]  # and its velocity against the background


class PeakCues(NamedTuple):
    """What the target's models say about a peak of the score map. Means are by camera weight."""

    score: float = 0.0  # the algorithm's, over the target's usual one
    raw_score: float = 0.0  # above the window's mean
    margin: float = 0.0  # above the best box elsewhere in the window
    template: float = 0.0  # correlation with the gradient template, over the usual one
    first_template: float = 0.0  # correlation with the first frame's
    stored_template: float = 0.0  # and with the closest of the stored ones
    likelihood: float = 0.0  # of its colour or heat, over the usual one
    weakest: float = 0.0  # the similarity in the working camera that likes it least
    recognition: float = 0.0  # the score from the reference model, which has not learned it
    background: float = 0.0  # correlation with the same place while the target was elsewhere
    inside: float = 0.0  # the share of the box that is in the picture
    precision: float = 0.0  # the algorithm's


def similarity(score: float, template: float) -> float:
    """Both are over their usual values. Clutter can do well in one, so the lower counts more."""
    return (2 * min(score, template) + max(score, template)) / 3


class Candidate(NamedTuple):
    """A box that may be the target, in stabilised coordinates: a peak, or a detection."""

    box: Box
    signature: Floats  # (cameras, bins): unit rows, and zeros for a camera that has no say
    peak: PeakCues | None = None
    detector_score: float = 0.0
    sought: int = -1  # the tracklet whose place and size were searched for this peak
    age: float = 0.0  # seconds since the image that a late detection is of


class Evidence(NamedTuple):
    """All that was measured on one frame."""

    camera_shares: Floats  # of the say in a signature
    peaks: Sequence[Candidate] = ()
    sought: Sequence[int] = ()  # the tracklets that were searched for
    detections: Sequence[Candidate] | None = None  # None if the detector did not run
    other_targets: Sequence[Mover] = ()
    expected_in_view: bool = True  # whether the picture shows where the target should be
    staleness: float = 0.0  # seconds: the images' age
