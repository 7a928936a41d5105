"""The association step: the tracklets, and the odds that each is the target."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box
from rgbt_tracking.tracking.association.assignment import Link, assign
from rgbt_tracking.tracking.association.candidate import Candidate, Evidence, Mover
from rgbt_tracking.tracking.association.cues import Cues, identity_cues
from rgbt_tracking.tracking.association.gallery import REFERENCE_TIME, Gallery
from rgbt_tracking.tracking.association.tracklet import BROKEN, RECENT, Tracklet
from rgbt_tracking.tracking.association.weights import load_weights
from rgbt_tracking.tracking.settings import TrackingSettings

FIRST_LOG_ODDS = 5.0
UNLIKELY = -3.0  # the log-odds of a new tracklet, and the least that is worth following
SURE = 0.75  # the probability that confirms a tracklet, and lets it teach the references
KEEP = 0.5  # and that it needs to stay confirmed
CONFIRMING_FRAMES = 3
STRONG = 0.4  # the similarity that starts a tracklet, and the fall in it that leaves a doubt
SCENERY = 0.92  # the correlation with an earlier picture that shows a thing was there all along
SAME_THING = 0.45  # IoU
MOST_TRACKLETS = 40


class Verdict(NamedTuple):
    """One update of the odds that a tracklet is on the target."""

    tracklet: Tracklet
    box: Box
    cues: Cues
    elapsed: float


class Belief:
    """The `holder` was last confirmed as the target. The `lead` is now the likeliest to be it."""

    def __init__(self, first: Candidate, settings: TrackingSettings) -> None:
        self.settings = settings
        self.holder = self.lead = Tracklet(0, first, FIRST_LOG_ODDS)
        self.tracklets = [self.holder]
        self.expected = copy.copy(self.holder.motion)  # the target's, from when it was last sure
        self.gallery = Gallery(first.signature)
        self.is_confirmed = True
        self.candidates: list[Candidate] = []  # these three are of the last frame
        self.links: list[Link] = []
        self.verdicts: list[Verdict] = []
        self._count = 1
        self._last_step = math.inf
        self._since_detector = math.inf  # seconds
        self._since_remembered = 0.0
        self._usual_background = 0.0  # a loose box holds background even when it is on the target

    @property
    def is_tracking(self) -> bool:
        """A poor match is followed, but not claimed."""
        lead = self.lead
        return self.is_confirmed and lead.is_seen and lead.match >= 0 and not lead.is_stale

    @property
    def confidence(self) -> float:
        """Of a claim. The odds alone are too modest, as they were also fitted on staged hazards."""
        calibration = load_weights(self.settings.weights).calibration
        return 1 / (1 + math.exp(-calibration([[self.lead.log_odds]]).item()))

    @property
    def is_sure(self) -> bool:
        return self.is_confirmed and self.lead.probability > SURE and self.lead.dip < STRONG

    def predict(self, elapsed: float) -> None:
        """An outage is only a long step."""
        period, self._last_step = min(elapsed, self._last_step, BROKEN * 2), elapsed
        for tracklet in self.tracklets:
            tracklet.predict(elapsed, self.settings.velocity, period)
        self.expected.predict(elapsed, self.settings.velocity)
        if not (self.lead.is_open and self.settings.loss_detection):
            self.lead, self.is_confirmed = self.holder, not self.settings.loss_detection
        self.tracklets = [each for each in self.tracklets if each.is_open or each is self.holder]
        self._since_detector += elapsed
        self._since_remembered += elapsed
        self.candidates, self.links, self.verdicts = [], [], []

    def renew_signatures(self, camera: int, signature: Floats) -> None:
        """That camera's picture has changed as a whole, and the target now has this signature."""
        self.gallery.renew(camera, signature[camera])
        for tracklet in self.tracklets:
            tracklet.latest_signature = tracklet.signature = tracklet.signature.copy()
            tracklet.signature[camera] = signature[camera] if tracklet is self.holder else 0

    def associate(self, evidence: Evidence) -> None:
        self.candidates = [*(evidence.detections or ()), *evidence.peaks]
        self._measure_crowding(evidence.other_targets)
        if evidence.detections is not None:
            self._since_detector = 0.0
            for tracklet in self.tracklets:
                tracklet.missed_detections += 1
            self._assign(evidence.detections, evidence)
        self._assign(evidence.peaks, evidence)
        self._drop_echoes()
        self._note_bystanders(evidence)
        self._judge(evidence)
        if self.settings.loss_detection:
            self._decide()
        if self.is_tracking:
            self._remember()

    def _measure_crowding(self, other_targets: Sequence[Mover]) -> None:
        things = [
            (each, each.motion.box, each.motion.course)
            for each in self.tracklets
            if each.is_established
        ]
        for tracklet in self.tracklets:
            box, motion = tracklet.motion.box, tracklet.motion
            others = [(theirs, course) for each, theirs, course in things if each is not tracklet]
            covers = [
                (box.share_in(theirs), course) for theirs, course in (*others, *other_targets)
            ]
            passing = (
                share for share, course in covers if abs(course - motion.course) > motion.side
            )
            tracklet.crowding = max((share for share, _ in covers[: len(others)]), default=0.0)
            tracklet.crossing = max(passing, default=0.0)

    def _note_bystanders(self, evidence: Evidence) -> None:
        """Other targets, scenery, and things that a target out of view can't yet have reached."""
        expected = self.expected
        reach = 3 * (1 + expected.unseen) * expected.side
        for each in self.tracklets:
            if each is not self.holder and each.is_seen and self.settings.look_alikes:
                is_taken = any(
                    each.motion.box.iou(box) > SAME_THING for box, _ in evidence.other_targets
                )
                is_scenery = each.peak.background > max(
                    SCENERY, self._usual_background + 1 - SCENERY
                )
                is_far = abs(each.motion.center - expected.center) > reach
                is_apart = not each.motion.box.shared_area(self.holder.motion.box)
                if (
                    is_taken
                    or (is_scenery and is_apart)
                    or (is_far and not evidence.expected_in_view)
                ):
                    each.beside = max(each.beside, BROKEN)

    def _assign(self, candidates: Sequence[Candidate], evidence: Evidence) -> None:
        if not self.settings.loss_detection:
            for candidate in candidates[:1]:
                if candidate.peak:
                    self.holder.take(candidate, 0.0, evidence.staleness)
            return
        links = assign(
            [each for each in self.tracklets if each.is_open],
            candidates,
            (self.holder, self.lead),
            evidence.camera_shares,
            load_weights(self.settings.weights).match,
        )
        self.links += links
        taken = [link for link in links if link.is_taken]
        for link in taken:
            link.tracklet.take(link.candidate, link.log_odds, evidence.staleness)
        for candidate in candidates:
            if not any(link.candidate is candidate for link in taken):
                self._start_tracklet(candidate)

    def _start_tracklet(self, candidate: Candidate) -> None:
        peak = candidate.peak
        strength = min(peak.score, peak.template + 0.2) if peak else candidate.detector_score**2
        if strength < STRONG or any(
            each.is_seen and each.motion.box.iou(candidate.box) > SAME_THING
            for each in self.tracklets
        ):
            return
        if len(self.tracklets) >= MOST_TRACKLETS:
            others = (each for each in self.tracklets if each not in (self.holder, self.lead))
            self.tracklets.remove(min(others, key=lambda each: each.log_odds))
        self.tracklets.append(Tracklet(self._count, candidate, UNLIKELY))
        self._count += 1

    def _drop_echoes(self) -> None:
        """A tracklet that began on the target while that was missed would steal its candidates."""
        if self.holder.is_seen:
            box = self.holder.motion.box
            self.tracklets = [
                each
                for each in self.tracklets
                if each in (self.holder, self.lead)
                or each.is_established
                or each.motion.box.iou(box) < SAME_THING
            ]

    def _judge(self, evidence: Evidence) -> None:
        """The cues name the odds that they warrant, and how quickly to move to them."""
        if seen := [each for each in self.tracklets if each.is_seen]:
            signatures = [each.signature for each in seen] + [
                each.latest_signature for each in seen
            ]
            compared = self.gallery.compare(
                np.array(signatures).transpose(1, 0, 2), evidence.camera_shares
            )
            for each, mean, latest in zip(seen, compared, compared[len(seen) :]):
                each.compare(mean, latest, both_count=bool(evidence.camera_shares.min() > 0.32))
        judged = [
            each
            for each in self.tracklets
            if each.is_seen or each.number in evidence.sought or each in (self.holder, self.lead)
        ]
        detecting = self._since_detector < 2 * RECENT
        cues = [
            identity_cues(each, self.holder, self.lead, self.expected, detecting) for each in judged
        ]
        outputs = load_weights(self.settings.weights).identity(cues).clip(-20, 20).tolist()
        for tracklet, cue, (goal, log_rate) in zip(judged, cues, outputs):
            elapsed, tracklet.since_judged = tracklet.since_judged, 0.0
            tracklet.log_odds += (goal - tracklet.log_odds) / (1 + math.exp(-log_rate) / elapsed)
            if tracklet.is_seen and tracklet.is_unlike and tracklet.log_odds > -0.5:
                # It is still followed, but gives way to anything that is likely.
                tracklet.log_odds = max(tracklet.log_odds - 1.5 * elapsed / RECENT, -0.5)
            self.verdicts.append(Verdict(tracklet, tracklet.motion.box, cue, elapsed))

    def _decide(self) -> None:
        holder = self.holder
        # What was long seen beside the target can't become it.
        rivals = [
            each
            for each in self.tracklets
            if each is not holder
            and each.beside <= RECENT
            and (each.motion.unseen < RECENT or each is self.lead)
        ]
        best = max(
            rivals, key=lambda each: each.log_odds - each.motion.unseen / RECENT, default=holder
        )
        # An unseen holder's odds fall slowly, and a likely target in plain view should not wait.
        bar = max(holder.log_odds + 0.5, min(holder.log_odds + 1.5, 0))
        if holder.motion.unseen > RECENT / 3:
            bar = min(holder.log_odds - 0.5, 0)
        lead = self.lead = best if best.log_odds > max(bar, UNLIKELY) else holder
        box = lead.motion.box
        if lead is holder and lead.is_seen and lead.sightings >= CONFIRMING_FRAMES:
            self.is_confirmed = lead.probability > (
                KEEP if self.is_confirmed else (KEEP + SURE) / 2
            )
        elif self.is_confirmed and holder.is_open and box.iou(holder.motion.box) > SAME_THING:
            self.is_confirmed = lead.probability > (KEEP if lead is holder else SURE)
        else:
            # It must outweigh "not visible", whose odds are 1, and any rival in another place.
            elsewhere = [
                each.log_odds
                for each in (holder, *rivals)
                if each.motion.unseen < RECENT
                and each.number != lead.number
                and box.share_in(each.motion.box) < 0.3
            ]
            against = 1 + math.exp(max(elsewhere, default=-math.inf)) / 2
            self.is_confirmed = (
                lead.is_seen
                and lead.sightings >= CONFIRMING_FRAMES
                and 1 / (1 + against * math.exp(-lead.log_odds)) > SURE
            )
        self.is_confirmed &= not lead.is_unlike
        if self.is_confirmed and lead is not holder:
            if not holder.is_seen:
                self.tracklets.remove(holder)
            self.holder, lead.beside = lead, 0.0
            self.gallery.acquit(lead.number)

    def _remember(self) -> None:
        """As far as the target is surely here, whatever else is seen is not the target."""
        lead, box = self.lead, self.lead.motion.box
        weight = min(self._since_remembered, RECENT) * max(2 * lead.probability - 1, 0) ** 2
        self._since_remembered = 0.0
        if self.is_sure or self.expected.unseen > REFERENCE_TIME:
            self.expected = copy.copy(lead.motion)
            self._usual_background = lead.peak.background or self._usual_background
        self.gallery.learn(lead.latest_signature, weight * (1 - lead.crowding) ** 2)
        if self.settings.look_alikes:
            for each in self.tracklets:
                if each.is_seen and box.share_in(each.motion.box) < 0.15:
                    each.beside += weight
                    self.gallery.note_distractor(each.number, each.signature)
