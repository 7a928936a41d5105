"""The named terms that the fitted weights turn into log-odds. Distances are compressed."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from rgbt_tracking.tracking.association.candidate import Candidate, PeakCues
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import BROKEN, RECENT, Tracklet

LONGEST_LOSS = 8.0  # seconds; footage has few longer ones, so they all count as this
_NO_PEAK = PeakCues()


class LinkCues(NamedTuple):
    """How well a candidate continues a tracklet."""

    surprise: float  # the distance from the prediction, in uncertainties, with a heavy tail
    unjolted: float  # the same, or less if it kept its course in the picture
    across: float  # in box widths
    down: float  # and in box heights
    size_change: float
    signature: float  # the distance from the tracklet's own
    unseen: float
    speed: float
    detector_score: float
    was_detected: float


MATCH_CUES = LinkCues._fields + PeakCues._fields


class IdentityCues(NamedTuple):
    """Whether a tracklet is on the target."""

    unseen: float
    gap: float  # for how long it was lately unseen
    is_original: float  # the target was started on it
    speed: float
    swerve: float
    worst_surprise: float  # of late
    off_course: float  # from where the target's last sure course leads, in uncertainties
    off_course_boxes: float  # the same in box sides; it fades as the target stays lost
    lost_for: float
    out_of_view: float  # off course, while the picture doesn't show where the target should be
    size_change: float
    beside: float  # it was seen while the target was elsewhere
    has_peak: float
    faintness: float
    worst_score: float  # of late
    first_template: float  # a running mean
    scenery: float  # how far it is the very picture that was there without the target
    margin: float
    to_oldest: float  # from here on, distances of its signature
    beyond_oldest: float  # by more than the target usually differs from itself
    to_stored: float
    strangeness: float
    to_distractor: float
    past_distractor: float  # by how much it is more like the target than like any distractor
    nearest_surroundings: float  # the closest that it has lately come to them
    signature_lead: float  # over the likeliest tracklet in another place
    detector_runs: float
    has_detection: float
    missed_detections: float
    has_opinion: float  # the Siamese network has lately judged it
    opinion: float
    mean_opinion: float
    opinion_lead: float  # over the best box elsewhere


def link_cues(tracklet: Tracklet, candidate: Candidate, apart: float) -> LinkCues:
    """`apart` is the distance between their signatures."""
    motion, box = tracklet.motion, candidate.box
    offset, spread = tracklet.place_of(candidate) - motion.center, motion.side * motion.uncertainty
    nearer = min(offset, offset - motion.jolt, key=abs)
    return LinkCues(
        _tail(abs(offset) / spread),
        _tail(abs(nearer) / spread),
        _tail(nearer.real / motion.width),
        _tail(nearer.imag / motion.height),
        abs(math.log(box.height / motion.height)),
        apart,
        _duration(motion.unseen),
        math.log1p(abs(motion.velocity) / motion.side),
        candidate.detector_score,
        _fresh(tracklet.since_detection),
    )


def identity_cues(
    tracklet: Tracklet,
    rivals: Iterable[Tracklet],
    expected: Motion,
    in_view: bool,
    detecting: bool,
) -> IdentityCues:
    """`expected` is the target's motion when it was last sure, predicted up to now."""
    motion, mean, latest = tracklet.motion, tracklet.gallery, tracklet.latest_gallery
    off_course = abs(motion.center - expected.center) / expected.side
    lost_for = min(expected.unseen, LONGEST_LOSS)
    has_peak, box = tracklet.since_peak < RECENT, motion.box
    has_opinion = tracklet.since_opinion < BROKEN
    peak = tracklet.peak if has_peak else _NO_PEAK
    rival = next((each for each in rivals if each.motion.box.iou(box) < 0.3), tracklet)
    return IdentityCues(
        _duration(motion.unseen),
        _duration(tracklet.gap),
        tracklet.number == 0,
        _tail(min(abs(motion.velocity) / motion.side, 3)),
        math.log1p(abs(motion.velocity - motion.course) / motion.side),
        _tail(tracklet.worst_surprise),
        _tail(off_course / expected.uncertainty),
        _tail(off_course) * math.exp(-lost_for / LONGEST_LOSS),
        _duration(lost_for),
        _tail(off_course / expected.uncertainty) * (not in_view),
        abs(math.log(motion.height / expected.height)),
        1 - _fresh(tracklet.beside),
        has_peak,
        max(0.6 - peak.similarity, 0) * has_peak,
        tracklet.worst_score * has_peak,
        tracklet.first_template * has_peak,
        max(peak.background - 0.7, 0),
        peak.margin,
        latest.to_oldest,
        max(latest.to_oldest - latest.usual - 0.15, 0),
        latest.to_stored,
        max(latest.strangeness, -0.2),
        min(latest.to_distractor, 0.7),
        min(mean.to_distractor - mean.to_stored, 0.2),
        tracklet.nearest_surroundings,
        rival.gallery.to_stored - mean.to_stored,
        detecting,
        _fresh(tracklet.since_detection),
        math.log1p(min(tracklet.missed_detections, 10)) * detecting,
        has_opinion,
        tracklet.opinion * has_opinion,
        tracklet.mean_opinion * has_opinion,
        min(tracklet.opinion - tracklet.opinion_elsewhere, 0.5) * has_opinion,
    )


def _tail(distance: float) -> float:
    return math.log1p(4 * abs(distance))


def _duration(seconds: float) -> float:
    return math.log1p(seconds / RECENT)


def _fresh(seconds: float) -> float:
    return math.exp(-seconds / RECENT)
