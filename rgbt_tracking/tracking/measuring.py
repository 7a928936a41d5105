"""Gathers one frame's evidence about a target: peaks, a detector's boxes and a second opinion."""

from __future__ import annotations

from collections.abc import Sequence

from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.peaks import Peak
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.candidate import Candidate, Evidence, Mover, Opinion
from rgbt_tracking.tracking.attention import Attention
from rgbt_tracking.tracking.detections import DetectionFeed
from rgbt_tracking.tracking.learning import Learner
from rgbt_tracking.tracking.siamese.opinion import SecondOpinion


class Measurer:
    def __init__(
        self,
        track_id: int,
        belief: Belief,
        learner: Learner,
        cameras: Cameras,
        second_opinion: SecondOpinion | None,
    ) -> None:
        self._track_id, self._second_opinion = track_id, second_opinion
        self._belief, self._learner, self._cameras = belief, learner, cameras
        self._attention = Attention(belief, learner, cameras)
        self._unasked = 0  # frames since the second opinion
        self.detections = DetectionFeed(cameras)

    def measure(
        self, was_tracking: bool, other_targets: Sequence[Mover]
    ) -> tuple[Evidence, list[Peak]] | None:
        """None if a local search has moved the lead, and there is nothing to decide."""
        cameras, motion = self._cameras, self._belief.lead.motion
        shares, staleness = cameras.signature_shares, cameras.staleness
        detections = self.detections.candidates(
            motion, was_tracking, self._learner.model.modalities
        )
        is_crossed = any(
            box.shared_area(motion.box) and abs(velocity - motion.velocity) > motion.side
            for box, velocity in other_targets
        )
        second = self._second_opinion_if_due()
        has_detector_run = detections is not None
        is_thorough = bool(is_crossed or second) or (
            has_detector_run and (self._learner.is_soon or not self._belief.is_sure)
        )
        peaks, sought = self._attention.search(was_tracking, is_thorough)
        if not (peaks or sought or is_thorough or has_detector_run or motion.unseen):
            return None
        opinion = self._ask(second, was_tracking) if second else None
        if not was_tracking:  # while it is in sight, the others are worth knowing as distractors
            peaks = [peak for peak in peaks if self._could_be(peak.candidate)]
            detections = detections and list(filter(self._could_be, detections))
            if opinion:
                opinion.candidates[:] = filter(self._could_be, opinion.candidates)
        candidates = [peak.candidate for peak in peaks]
        in_view = cameras.in_view(self._belief.expected.center)
        evidence = Evidence(
            shares, candidates, sought, detections, other_targets, in_view, staleness, opinion
        )
        return evidence, peaks

    def _second_opinion_if_due(self) -> SecondOpinion | None:
        """It waits a little for a coming update, so that the models learn from its box."""
        second = self._second_opinion
        self._unasked += 1
        if second is None or self._unasked < second.interval:
            return None
        if (
            0 < self._learner.frames_left < second.interval
            and self._unasked < 1.5 * second.interval
        ):
            return None
        self._unasked = 0
        return second

    def _ask(self, second: SecondOpinion, was_tracking: bool) -> Opinion | None:
        model, box = self._learner.model, self._attention.place_for_opinion()
        if not model.aim(self._cameras, box):
            return None
        if was_tracking and self._belief.is_sure:
            second.learn(box, model.modalities)
        return second.look(box, model.modalities)

    def _could_be(self, candidate: Candidate) -> bool:
        attitude, viewpoint = self._cameras.frame.attitude, self._cameras.viewpoint
        point = viewpoint.to_picture(complex(*candidate.box.center))
        return attitude is None or attitude.reaches(self._track_id, point)
