"""One thing that is followed: the target, a neighbour, or clutter that was once a candidate."""

from __future__ import annotations

import math

from rgbt_tracking.tracking.association.candidate import Candidate, PeakCues
from rgbt_tracking.tracking.association.gallery import GalleryCues, blended
from rgbt_tracking.tracking.association.motion import COURSE_TIME, Motion

RECENT = 0.3  # seconds for which a measurement still says something about the present
BROKEN = 0.7  # seconds unseen, after which a tracklet takes no more candidates
CLEAR_MATCH = 0.5  # log-odds
UNLIKE = 0.42  # signature distance, beyond the target's usual one
DETECTION_GAIN = 0.6  # the share of the way to a detector's box, which jitters


class Tracklet:
    def __init__(self, number: int, candidate: Candidate, log_odds: float) -> None:
        self.number = number
        self.motion = Motion(candidate.box)
        self.log_odds = log_odds  # that its box is on the target
        self.signature = self.latest_signature = candidate.signature
        self.peak = candidate.peak or PeakCues()
        self.gallery = self.latest_gallery = GalleryCues()
        self.is_stale = False  # on this frame, only a late detection has shown it
        self._step = 0.0
        self.is_unlike = False  # its colours are far from all that the target has had
        self.detector_score = candidate.detector_score
        self.since_peak = 0.0 if candidate.peak else math.inf  # seconds
        self.since_detection = math.inf if candidate.peak else 0.0
        self.since_judged = RECENT / 3
        self.sightings = 1  # in a row, without a gap
        self.gap = 0.0  # seconds for which it was lately unseen; it fades
        self.missed_detections = 0  # runs of the detector, in a row
        self.match = 0.0  # the log-odds of its last match
        self.surprise = 0.0  # how far that was from the prediction, in uncertainties
        self.dip = 0.0  # how far its similarity to the target has lately fallen; it fades
        self.beside = 0.0  # seconds for which it was seen while the target was surely elsewhere
        self.crowding = 0.0  # the most of its box that a neighbour covers
        self.crossing = 0.0  # the same, of one that is on another course

    @property
    def is_seen(self) -> bool:
        return not self.motion.unseen

    @property
    def is_open(self) -> bool:
        return self.motion.unseen < max(BROKEN, self._step)

    @property
    def is_established(self) -> bool:
        """Whether it is known to be a thing of its own, and no echo of the target."""
        return self.beside > RECENT or self.since_detection < math.inf

    @property
    def probability(self) -> float:
        return _share(self.log_odds)

    def predict(self, elapsed: float, moves: bool, period: float) -> None:
        """One `period` of a slow camera is no gap."""
        self._step, self.is_stale = 1.5 * period, False
        self.motion.predict(elapsed, moves)
        self.since_peak += elapsed
        self.since_detection += elapsed
        self.since_judged += elapsed
        self.gap *= math.exp(-elapsed / BROKEN)

    def compare(self, mean: GalleryCues, latest: GalleryCues, both_count: bool) -> None:
        """While both cameras count, one may object alone: equally warm people differ in colour."""
        self.gallery, self.latest_gallery = mean, latest
        excess = max(latest.to_stored - latest.usual, both_count * latest.worst_camera / 1.5)
        self.is_unlike = excess > UNLIKE * (0.6 if self.is_unlike else 1)

    def place_of(self, candidate: Candidate) -> complex:
        """Where the candidate is by now, if it is this thing."""
        return complex(*candidate.box.center) + self.motion.velocity * candidate.age

    def take(self, candidate: Candidate, match: float, staleness: float) -> None:
        """Continue on a candidate. `match` is the log-odds that it is the same thing."""
        motion, center = self.motion, self.place_of(candidate)
        if motion.unseen:
            self.match, self.gap = match, max(self.gap, motion.unseen - RECENT / 2)
            self.surprise = abs(center - motion.center) / (motion.side * motion.uncertainty)
            self.sightings = self.sightings + 1 if motion.unseen < max(RECENT, self._step) else 1
        elapsed = min(self.since_peak, self.since_detection, RECENT)
        rate = elapsed / min(motion.age + RECENT / 10, BROKEN) * (1 - self.crowding) ** 2
        self.signature = blended(self.signature, candidate.signature, min(rate, 1))
        self.latest_signature, self.is_stale = candidate.signature, candidate.age > RECENT / 2
        if candidate.peak:
            fading = math.exp(-self.since_peak / COURSE_TIME)
            self.dip = max(1 - candidate.peak.weakest, self.dip * fading)
            self.peak, self.since_peak = candidate.peak, 0.0
            # A detector knows where a thing ends. The models only know where they last put it.
            trust = 1.0 if self.since_detection else 1 - _share(self.match - CLEAR_MATCH)
            # While another thing crosses, the peak may be on either, and the course decides.
            gain = trust * max(1 - 1.6 * self.crossing, 0) ** 2
            resize = trust * (candidate.sought == self.number)
        else:
            self.detector_score, self.since_detection = candidate.detector_score, 0.0
            self.missed_detections = 0
            # A poor match is mostly the box of a half-hidden thing, or of two things at once.
            trust = _share(match - CLEAR_MATCH)
            gain = trust * min(DETECTION_GAIN + motion.unseen / RECENT, 1)
            resize = trust * DETECTION_GAIN * (1 - self.crowding)
        motion.correct(motion.center + gain * (center - motion.center), staleness)
        motion.width *= (candidate.box.width / motion.width) ** resize
        motion.height *= (candidate.box.height / motion.height) ** resize


def _share(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
