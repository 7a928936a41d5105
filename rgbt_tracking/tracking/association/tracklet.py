"""One thing that is followed: the target, a neighbour, or clutter that was once a candidate."""

from __future__ import annotations

import math

from rgbt_tracking.tracking.association.candidate import Candidate, Opinion, PeakCues
from rgbt_tracking.tracking.association.gallery import GalleryCues, blended
from rgbt_tracking.tracking.association.motion import COURSE_TIME, Motion

RECENT = 0.3  # seconds for which a measurement still says something about the present
BROKEN = 0.7  # seconds unseen, after which a tracklet takes no more candidates
NETWORK_GAIN = 0.4  # the share of the way to the Siamese network's box
FAINT = 0.25  # the similarity under which a peak is refused
LASTING = 4.0  # seconds in which a bad moment is forgotten
SAME_THING = 0.45  # IoU
STRONG = 0.4  # the similarity that starts a tracklet, and the fall in it that leaves a doubt
CLEAR_MATCH = 0.5  # log-odds
UNLIKE = 0.22  # strangeness
DETECTION_GAIN = 0.6  # the share of the way to a detector's box, which jitters


class Tracklet:
    def __init__(
        self, number: int, candidate: Candidate, log_odds: float, velocity: complex | None = None
    ) -> None:
        self.number = number
        self.motion = Motion(candidate.box, velocity)
        self.log_odds = log_odds  # that its box is on the target
        self.signature = self.latest_signature = candidate.signature
        self.peak = candidate.peak or PeakCues()
        self.gallery = self.latest_gallery = GalleryCues()
        self.is_stale = False  # on this frame, only a late detection has shown it
        self._step = 0.0
        self.is_unlike = False  # its colours are far from all that the target has had
        self.since_peak = 0.0 if candidate.peak else math.inf  # seconds
        self.since_detection = 0.0 if candidate.source == "detection" else math.inf
        self.since_opinion = math.inf
        # The network's, from -1 to 1.
        self.opinion = self.mean_opinion = self.opinion_elsewhere = 0.0
        self.since_judged = RECENT / 3
        self.sightings = 1  # in a row, without a gap
        self.gap = 0.0  # seconds for which it was lately unseen; it fades
        self.missed_detections = 0  # runs of the detector, in a row
        self.match = 0.0  # the log-odds of its last match
        self.worst_surprise = 0.0  # the furthest of late from the prediction, in uncertainties
        self.worst_score = self.peak.score if number else 1.0
        self.first_template = self.peak.first_template if number else 1.0  # a running mean
        self.nearest_surroundings = 1.0  # the least signature distance of late
        self.is_clear = True  # its last match was no poor or faint one
        self.growth = 0.0  # the logarithm, at its last peak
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
        return self.is_bystander or self.since_detection < math.inf

    @property
    def is_bystander(self) -> bool:
        """What was long seen beside the target can't be confirmed as it."""
        return self.beside > RECENT

    @property
    def probability(self) -> float:
        return probability_of(self.log_odds)

    def predict(self, elapsed: float, moves: bool, period: float) -> None:
        """One `period` of a slow camera is no gap."""
        self._step, self.is_stale = 1.5 * period, False
        self.motion.predict(elapsed, moves)
        self.since_peak += elapsed
        self.since_detection += elapsed
        self.since_opinion += elapsed
        self.since_judged += elapsed
        self.gap *= math.exp(-elapsed / BROKEN)

    def compare(self, mean: GalleryCues, latest: GalleryCues) -> None:
        self.gallery, self.latest_gallery = mean, latest
        self.nearest_surroundings = _worst(
            self.nearest_surroundings, latest.to_surroundings, self.since_judged
        )
        self.is_unlike = latest.strangeness > UNLIKE * (0.4 if self.is_unlike else 1)

    def hear(self, opinion: Opinion) -> None:
        box = self.motion.box
        if box.share_in(opinion.part) > 0.5:
            self.opinion, self.opinion_elsewhere = opinion.of(box)
            self.mean_opinion = self._mean(self.mean_opinion, self.opinion, self.since_opinion)
            self.since_opinion = 0.0

    def place_of(self, candidate: Candidate) -> complex:
        """Where the candidate is by now, if it is this thing."""
        return complex(*candidate.box.center) + self.motion.velocity * candidate.age

    def take(self, candidate: Candidate, match: float, staleness: float) -> None:
        """Continue on a candidate. `match` is the log-odds that it is the same thing."""
        motion, offset = self.motion, self.place_of(candidate) - self.motion.center
        if candidate.is_network and self.is_seen:
            self._refit(candidate, offset, probability_of(match) * candidate.detector_score)
            return
        if motion.unseen:
            self._note_sighting(candidate, match, offset)
        elapsed = min(self.since_peak, self.since_detection, RECENT)
        rate = elapsed / min(motion.age + RECENT / 10, BROKEN) * (1 - self.crowding) ** 2
        self.signature = blended(self.signature, candidate.signature, min(rate, 1))
        if candidate.peak or not self.is_seen:  # our own sighting is fresher than a detector's
            self.latest_signature, self.is_stale = candidate.signature, candidate.age > RECENT / 2
        if candidate.peak:
            gain, resize = self._take_peak(candidate, candidate.peak)
        elif candidate.is_network:
            gain, resize = 1.0, NETWORK_GAIN * probability_of(match)
        else:
            gain, resize = self._take_detection(match)
        motion.correct(motion.center + gain * offset, staleness)
        motion.resize(candidate.box, resize)

    def _refit(self, candidate: Candidate, offset: complex, trust: float) -> None:
        """The network knows where a thing ends better than the models, but a detector best."""
        trust *= self.since_detection > RECENT
        self.motion.shift(NETWORK_GAIN * trust * offset)
        self.motion.resize(candidate.box, NETWORK_GAIN * trust)
        self.is_clear |= trust > 0.5

    def _note_sighting(self, candidate: Candidate, match: float, offset: complex) -> None:
        motion, peak = self.motion, candidate.peak
        is_faint = peak and (peak.similarity < STRONG or peak.template < FAINT)
        self.match, self.gap = match, max(self.gap, motion.unseen - RECENT / 2)
        self.is_clear = match >= 0 and not (is_faint and self.since_detection > RECENT)
        surprise = abs(offset) / (motion.side * motion.uncertainty)
        self.worst_surprise = -_worst(-self.worst_surprise, -surprise, motion.unseen)
        self.sightings = self.sightings + 1 if motion.unseen < max(RECENT, self._step) else 1

    def _take_peak(self, candidate: Candidate, peak: PeakCues) -> tuple[float, float]:
        """Returns the shares of the way to go, to its place and to its size."""
        self.dip = max(1 - peak.weakest, self.dip * math.exp(-self.since_peak / COURSE_TIME))
        self.worst_score = _worst(self.worst_score, peak.score, self.since_peak)
        self.first_template = self._mean(self.first_template, peak.first_template, self.since_peak)
        self.peak, self.since_peak = peak, 0.0
        # A detector knows where a thing ends. The models only know where they last put it.
        trust = 1.0 if self.since_detection else 1 - probability_of(self.match - CLEAR_MATCH)
        if self.since_detection < RECENT:
            trust *= DETECTION_GAIN / 2
        # While another thing crosses, the peak may be on either, and the course decides. So it may
        # if a neighbour covers a thing that the detector has just lost.
        is_hidden = self.missed_detections > 0 and self.since_detection < LASTING
        gain = trust * max(1 - 1.6 * max(self.crossing, self.crowding * is_hidden), 0) ** 2
        resize, box = trust * (candidate.sought == self.number), candidate.box
        self.growth = resize * math.log(box.width * box.height / self.motion.side**2) / 2
        return gain, resize

    def _take_detection(self, match: float) -> tuple[float, float]:
        self.since_detection, self.missed_detections = 0.0, 0
        # A poor match is mostly the box of a half-hidden thing, or of two things at once.
        trust = probability_of(match - CLEAR_MATCH)
        gain = trust * min(DETECTION_GAIN + self.motion.unseen / RECENT, 1)
        return gain, trust * DETECTION_GAIN * (1 - self.crowding)

    def _mean(self, mean: float, value: float, elapsed: float) -> float:
        """A running mean, which is a plain one while the tracklet is young."""
        return mean + (value - mean) * min(elapsed / min(self.motion.age + RECENT / 3, BROKEN), 1)


def _worst(lowest: float, value: float, elapsed: float) -> float:
    """The lowest value of late, which recovers toward the present one."""
    return min(value, lowest + (value - lowest) * min(elapsed / LASTING, 1))


def probability_of(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
