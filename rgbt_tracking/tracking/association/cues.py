"""The named terms that the fitted weights turn into log-odds."""

from __future__ import annotations

import math
from typing import NamedTuple

from rgbt_tracking.tracking.association.candidate import Candidate, PeakCues
from rgbt_tracking.tracking.association.gallery import GalleryCues
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import RECENT, Tracklet

Cues = tuple[float, ...]
_NO_PEAK = PeakCues()


class LinkCues(NamedTuple):
    """How well a candidate continues a tracklet."""

    surprise: float  # the distance from the prediction, in uncertainties, with a heavy tail
    across: float  # the same in box widths
    down: float  # and in box heights
    width_change: float
    height_change: float
    signature: float  # the distance from the tracklet's own
    unseen: float
    speed: float
    youth: float
    crowding: float
    is_detection: float
    detector_score: float
    was_detected: float
    has_peak_cues: float  # they are the target's, so they say nothing about a neighbour


class HistoryCues(NamedTuple):
    """What has happened to a tracklet. Times and distances are compressed."""

    is_seen: float
    unseen: float
    youth: float
    is_original: float  # it is the tracklet that the target was started on
    gap: float
    match: float
    surprise: float
    swerve: float
    off_course: float  # from where the target's last sure course leads, in uncertainties
    off_course_boxes: float
    size_change: float
    is_lead: float
    is_holder: float
    holder_elsewhere: float  # the holder is in sight, in another place
    holder_unseen: float
    beside: float
    crowding: float
    dip: float
    has_peak: float
    detector_runs: float
    has_detection: float
    detector_score: float
    missed_detections: float


MATCH_CUES = LinkCues._fields + PeakCues._fields
IDENTITY_CUES = (
    *HistoryCues._fields,
    *PeakCues._fields,
    *GalleryCues._fields,
    *(f"latest_{name}" for name in GalleryCues._fields[:6]),
)


def match_cues(tracklet: Tracklet, candidate: Candidate, apart: float, is_target: bool) -> Cues:
    """`apart` is the distance between their signatures."""
    motion, box = tracklet.motion, candidate.box
    offset = tracklet.place_of(candidate) - motion.center
    peak = candidate.peak if is_target else None
    link = LinkCues(
        _tail(abs(offset) / (motion.side * motion.uncertainty)),
        _tail(offset.real / motion.width),
        _tail(offset.imag / motion.height),
        abs(math.log(box.width / motion.width)),
        abs(math.log(box.height / motion.height)),
        apart,
        _duration(motion.unseen),
        math.log1p(abs(motion.velocity) / motion.side),
        _fresh(motion.age),
        tracklet.crowding,
        candidate.peak is None,
        candidate.detector_score,
        _fresh(tracklet.since_detection),
        peak is not None,
    )
    return link + (peak or _NO_PEAK)


def identity_cues(
    tracklet: Tracklet, holder: Tracklet, lead: Tracklet, expected: Motion, detecting: bool
) -> Cues:
    """`expected` is the target's motion when it was last sure, predicted up to now."""
    motion = tracklet.motion
    off_course = abs(motion.center - expected.center) / expected.side
    has_peak = tracklet.since_peak < RECENT
    history = HistoryCues(
        tracklet.is_seen,
        _duration(motion.unseen),
        _fresh(motion.age),
        tracklet.number == 0,
        _duration(tracklet.gap),
        tracklet.match,
        _tail(tracklet.surprise),
        math.log1p(abs(motion.velocity - motion.course) / motion.side),
        _tail(off_course / expected.uncertainty),
        _tail(off_course),
        abs(math.log(motion.height / expected.height)),
        tracklet is lead,
        tracklet is holder,
        _fresh(holder.motion.unseen) * (1 - motion.box.share_in(holder.motion.box)),
        _duration(holder.motion.unseen),
        1 - _fresh(tracklet.beside),
        tracklet.crowding,
        tracklet.dip,
        has_peak,
        detecting,
        _fresh(tracklet.since_detection),
        tracklet.detector_score * _fresh(tracklet.since_detection),
        math.log1p(tracklet.missed_detections) * detecting,
    )
    peak = tracklet.peak if has_peak else _NO_PEAK
    return history + peak + tracklet.gallery + tracklet.latest_gallery[:6]


def _tail(distance: float) -> float:
    return math.log1p(4 * abs(distance))


def _duration(seconds: float) -> float:
    return math.log1p(seconds / RECENT)


def _fresh(seconds: float) -> float:
    return math.exp(-seconds / RECENT)
