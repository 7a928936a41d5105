"""One target's frame: predict, measure, associate, learn and report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rgbt_tracking.algorithms.interface import Algorithm
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.candidate import Candidate, Evidence, PeakCues
from rgbt_tracking.tracking.association.motion import FIRST_ERROR, VELOCITY_TIME
from rgbt_tracking.tracking.association.tracklet import RECENT
from rgbt_tracking.tracking.attention import Attention
from rgbt_tracking.tracking.checks import SMALLEST_SIDE
from rgbt_tracking.tracking.detections import DetectionFeed
from rgbt_tracking.tracking.learning import Learner
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.scene.viewpoint import PointMap, mapped
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import State, Track


class Target:
    def __init__(
        self,
        track_id: int,
        algorithm: Algorithm,
        settings: TrackingSettings,
        frame: FrameContext,
        box: Box,
        anchor: Camera,
    ) -> None:
        self.cameras = cameras = Cameras(frame, box, anchor, settings)
        self.learner = Learner(algorithm, cameras, box)
        signature = cut_signatures([box], cameras, self.learner.model.modalities)[0]
        self.belief = Belief(Candidate(box, signature, PeakCues()), settings)
        self.learner.study_surroundings(self.belief, 4)
        self._attention = Attention(self.belief, self.learner, cameras)
        self._detections = DetectionFeed(cameras)
        self._camera_velocity = 0j
        self._is_moving = False  # in the picture, when last seen
        self._doubted_for = 0.0  # seconds
        color_weight, thermal_weight = cameras.weights
        self.track = Track(
            track_id,
            frame.stamp,
            State.TRACKING,
            box,
            1.0,
            color_weight,
            thermal_weight,
            (0.0, 0.0),
        )

    def configure(self, settings: TrackingSettings) -> None:
        self.belief.settings = self.cameras.settings = settings

    def move(self, to_new: PointMap) -> None:
        """Carry on in other pixels, because the image that tracks live in has changed."""
        self.cameras.viewpoint = self.cameras.viewpoint.through(
            to_new, self.belief.lead.motion.center
        )
        self.track = replace(self.track, box=mapped(self.track.box, to_new))

    def update(self, frame: FrameContext, others: Sequence[Track] = ()) -> None:
        """`others` are the other targets that are in sight."""
        belief, was_tracking = self.belief, self.track.state is State.TRACKING
        self._predict(frame, was_tracking)
        if not self.learner.model.aim(self.cameras, belief.lead.motion.box):
            self._report(frame, is_tracking=False)
        elif frame.is_repeat:
            self._report(frame, was_tracking and belief.is_confirmed)
        else:
            modalities = self.learner.model.modalities
            detections = self._detections.candidates(belief.lead.motion, was_tracking, modalities)
            is_alone = not any(
                each.box.shared_area(self.track.box)
                and abs(complex(*each.velocity) - self._velocity) > belief.lead.motion.side
                for each in others
            )
            if not (
                was_tracking
                and is_alone
                and detections is None
                and self._attention.follow_locally()
            ):
                self._associate(was_tracking, detections, others)
            self._report(frame, belief.is_tracking)

    @property
    def _velocity(self) -> complex:
        """In the picture."""
        return self.cameras.viewpoint.step(self.belief.lead.motion.velocity) + self._camera_velocity

    def _predict(self, frame: FrameContext, was_tracking: bool) -> None:
        motion = self.belief.lead.motion
        if was_tracking:
            self._is_moving = abs(self._velocity) > FIRST_ERROR * motion.side
        rate = 1 - math.exp(-frame.elapsed / min(VELOCITY_TIME, motion.age + frame.elapsed))
        self._camera_velocity += rate * (frame.shift / frame.elapsed - self._camera_velocity)
        self.belief.predict(frame.elapsed)
        frame = frame.around(self.cameras.viewpoint.to_picture(self.belief.lead.motion.center))
        strayed = self.cameras.advance(frame, self._velocity, self._is_moving)
        models = dict(self.learner.model.modalities)
        self.learner.advance(self.belief.lead.motion, was_tracking, strayed)
        self._detections.advance()
        model, box = self.learner.model, self.belief.lead.motion.box
        for camera, view in zip(Camera, frame.views):
            is_replaced = camera in models and model.modalities.get(camera) is not models[camera]
            is_relit = camera is Camera.COLOR and view and view.exposure.is_relit
            if is_replaced or (is_relit and was_tracking):
                model.aim(self.cameras, box)
                signature = cut_signatures([box], self.cameras, model.modalities)[0]
                self.belief.renew_signatures(camera, signature)

    def _associate(
        self, was_tracking: bool, detections: list[Candidate] | None, others: Sequence[Track]
    ) -> None:
        cameras = self.cameras
        shares, staleness = cameras.signature_shares, cameras.staleness
        peaks, sought = self._attention.search(was_tracking)
        if not was_tracking:  # while it is in sight, the others are worth knowing as distractors
            peaks = [peak for peak in peaks if self._could_be(peak.candidate)]
            detections = detections and list(filter(self._could_be, detections))
        candidates = [peak.candidate for peak in peaks]
        steps = cameras.viewpoint._replace(origin=self._camera_velocity)
        movers = [
            (
                cameras.viewpoint.box_from_picture(each.box),
                steps.from_picture(complex(*each.velocity)),
            )
            for each in others
        ]
        in_view = cameras.frame.in_view(cameras.viewpoint.to_picture(self.belief.expected.center))
        self.belief.associate(
            Evidence(shares, candidates, sought, detections, movers, in_view, staleness)
        )
        self.learner.learn(self.belief, peaks)
        least = cameras.viewpoint.box_from_picture(Box(0, 0, SMALLEST_SIDE, SMALLEST_SIDE))
        most = cameras.viewpoint.box_from_picture(Box(0, 0, *cameras.frame.size))
        for motion in (tracklet.motion for tracklet in self.belief.tracklets):
            motion.width = min(max(motion.width, least.width), most.width)
            motion.height = min(max(motion.height, least.height), most.height)

    def _could_be(self, candidate: Candidate) -> bool:
        attitude, viewpoint = self.cameras.frame.attitude, self.cameras.viewpoint
        point = viewpoint.to_picture(complex(*candidate.box.center))
        return attitude is None or attitude.reaches(self.track.id, point)

    def _report(self, frame: FrameContext, is_tracking: bool) -> None:
        lead, cameras = self.belief.lead, self.cameras
        box, velocity = cameras.viewpoint.box_to_picture(lead.motion.box), self._velocity
        self._doubted_for = 0.0 if is_tracking else self._doubted_for + frame.elapsed
        state = State.TRACKING if is_tracking else State.COASTING
        if self._doubted_for > cameras.settings.coast_time:
            state, velocity = State.LOST, 0j
            box = box if lead.motion.unseen < RECENT else self.track.box
        # Users tell the state by the confidence, so it never crosses a half on its own.
        confidence = (
            max(self.belief.confidence, 0.5) if is_tracking else min(lead.probability, 0.49)
        )
        color_weight, thermal_weight = (
            cameras.weights if cameras.working or is_tracking else (0.5, 0.5)
        )
        self.track = Track(
            self.track.id,
            frame.stamp,
            state,
            box,
            confidence,
            color_weight,
            thermal_weight,
            (velocity.real, velocity.imag),
        )
