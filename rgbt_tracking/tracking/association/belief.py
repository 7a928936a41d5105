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
from rgbt_tracking.tracking.association.candidate import Candidate, Evidence
from rgbt_tracking.tracking.association.cues import IdentityCues, identity_cues
from rgbt_tracking.tracking.association.decision import SURE, UNLIKELY, choose_lead, confirms
from rgbt_tracking.tracking.association.gallery import REFERENCE_TIME, Gallery
from rgbt_tracking.tracking.association.motion import COAST_TIME
from rgbt_tracking.tracking.association.neighbours import cannot_be_target, measure_crowding
from rgbt_tracking.tracking.association.tracklet import (
    BROKEN,
    RECENT,
    SAME_THING,
    STRONG,
    Tracklet,
    probability_of,
)
from rgbt_tracking.tracking.association.weights import Weights
from rgbt_tracking.tracking.settings import TrackingSettings

SETTLING_TIME = 0.1  # seconds in which the odds move most of the way to what the cues say
MOST_TRACKLETS = 40


class Verdict(NamedTuple):
    """One update of the odds that a tracklet is on the target."""

    tracklet: Tracklet
    box: Box
    cues: IdentityCues
    was_holder: bool
    elapsed: float


class Belief:
    """The `holder` was last confirmed as the target. The `lead` is now the likeliest to be it."""

    def __init__(self, first: Candidate, settings: TrackingSettings, weights: Weights) -> None:
        self.settings, self.weights = settings, weights
        self.holder = self.lead = Tracklet(0, first, -2 * UNLIKELY)
        self.tracklets = [self.holder]
        self.expected = copy.copy(self.holder.motion)  # the target's, from when it was last sure
        self.gallery = Gallery(first.signature)
        self.is_confirmed = True
        self.candidates: list[Candidate] = []  # these three are of the last frame
        self.links: list[Link] = []
        self.verdicts: list[Verdict] = []
        self._count = 1
        self.period = 0.0  # seconds between frames, outages aside
        self._last_step = math.inf
        self._since_detector = math.inf  # seconds
        self._since_remembered = 0.0
        self._usual_background = 0.0  # a loose box holds background even when it is on the target

    @property
    def is_tracking(self) -> bool:
        """A poor match is followed, but not claimed."""
        lead = self.lead
        return self.is_confirmed and lead.is_seen and lead.is_clear and not lead.is_stale

    @property
    def confidence(self) -> float:
        """Of a claim. The odds alone are too modest, as they were also fitted on staged hazards."""
        return probability_of(self.weights.calibration([self.lead.log_odds]))

    @property
    def is_sure(self) -> bool:
        return self.is_confirmed and self.lead.probability > SURE and self.lead.dip < STRONG

    def predict(self, elapsed: float, jolt: complex = 0j) -> None:
        """An outage is only a long step. `jolt` is the unforeseen part of the camera's motion."""
        self.period, self._last_step = min(elapsed, self._last_step, BROKEN * 2), elapsed
        for tracklet in self.tracklets:
            tracklet.predict(elapsed, self.settings.velocity, self.period)
        self.lead.motion.jolt = jolt * (self.lead.motion.unseen < RECENT)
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
        measure_crowding(self.tracklets, evidence.other_targets)
        if evidence.detections is not None:
            self._since_detector = 0.0
            for tracklet in self.tracklets:
                tracklet.missed_detections += 1
            self._assign(evidence.detections, evidence)
        self._assign(evidence.peaks, evidence)
        if opinion := evidence.opinion:
            self.candidates += opinion.candidates
            self._assign(opinion.candidates, evidence)
            for tracklet in self.tracklets:
                tracklet.hear(opinion)
        self._drop_echoes()
        if self.settings.look_alikes:
            self._note_bystanders(evidence)
        self._judge(evidence)
        if self.settings.loss_detection:
            self._decide()
        if self.is_tracking:
            self._remember()

    def _note_bystanders(self, evidence: Evidence) -> None:
        for each in self.tracklets:
            if (
                each is not self.holder
                and each.is_seen
                and each.beside < BROKEN
                and cannot_be_target(
                    each, self.holder, self.expected, self._usual_background, evidence
                )
            ):
                each.beside = BROKEN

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
            self.weights,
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
        # If a peak is the target, it probably moves as that did.
        velocity = self.expected.course * math.exp(-self.expected.unseen / COAST_TIME)
        self.tracklets.append(Tracklet(self._count, candidate, UNLIKELY, peak and velocity))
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
        due = [each for each in self.tracklets if self._is_due(each, evidence)]
        if seen := [each for each in due if each.is_seen]:
            signatures = [each.signature for each in seen] + [
                each.latest_signature for each in seen
            ]
            compared = self.gallery.compare(
                np.array(signatures).transpose(1, 0, 2), evidence.camera_shares
            )
            for each, mean, latest in zip(seen, compared, compared[len(seen) :]):
                each.compare(mean, latest)
        detecting = self._since_detector < 2 * RECENT
        rivals = sorted([self.holder, *self._rivals()], key=lambda each: -each.log_odds)
        rivals = [each for each in rivals if each.motion.unseen < RECENT and not each.is_bystander]
        for each in due:
            cues = identity_cues(each, rivals, self.expected, evidence.expected_in_view, detecting)
            is_holder = each is self.holder
            goal = (self.weights.holder if is_holder else self.weights.challenger)(cues)
            if each.is_seen and each.is_unlike:
                goal = min(goal, -0.5)  # it is still followed, but gives way to anything likely
            elapsed, each.since_judged = each.since_judged, 0.0
            each.log_odds += (goal - each.log_odds) * elapsed / (elapsed + SETTLING_TIME)
            self.verdicts.append(Verdict(each, each.motion.box, cues, is_holder, elapsed))

    def _is_due(self, tracklet: Tracklet, evidence: Evidence) -> bool:
        """While the target is held, a known bystander's odds decide nothing, and can wait."""
        if tracklet is self.holder or tracklet is self.lead:
            return True
        if self.is_confirmed and tracklet.is_bystander and tracklet.since_judged < RECENT:
            return False
        return tracklet.is_seen or tracklet.number in evidence.sought

    def _rivals(self) -> list[Tracklet]:
        return [
            each
            for each in self.tracklets
            if each is not self.holder and (each.motion.unseen < RECENT or each is self.lead)
        ]

    def _decide(self) -> None:
        holder, rivals = self.holder, self._rivals()
        lead = self.lead = choose_lead(self.lead, holder, rivals)
        self.is_confirmed = confirms(lead, holder, rivals, self.is_confirmed)
        if self.is_confirmed and lead is not holder:
            if not holder.is_seen:
                self.tracklets.remove(holder)
            self.holder, lead.beside = lead, 0.0
            self.gallery.acquit(lead.number)

    def _remember(self) -> None:
        """As far as the target is surely here, whatever else is seen is not the target."""
        lead, box = self.lead, self.lead.motion.box
        elapsed = min(self._since_remembered, RECENT) * lead.probability
        weight = elapsed * max(2 * lead.probability - 1, 0)
        self._since_remembered = 0.0
        if self.is_sure or self.expected.unseen > REFERENCE_TIME:
            self.expected = copy.copy(lead.motion)
            self._usual_background = lead.peak.background or self._usual_background
        self.gallery.learn(lead.latest_signature, elapsed * (1 - lead.crowding) ** 2)
        if self.settings.look_alikes:
            for each in self.tracklets:
                if each.is_seen and box.share_in(each.motion.box) < 0.15:
                    each.beside += weight
                    if each.beside > RECENT / 3:
                        self.gallery.note_distractor(each.number, each.signature)
