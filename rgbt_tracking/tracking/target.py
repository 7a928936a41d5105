"""One target's frame: predict, measure, associate, learn and report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rgbt_tracking.algorithms.compressive_kalman.algorithm import CompressiveKalman
from rgbt_tracking.algorithms.graph_struck.algorithm import GraphStruck
from rgbt_tracking.algorithms.interface import Algorithm, Floats
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.candidate import Candidate, Mover, PeakCues
from rgbt_tracking.tracking.association.motion import FIRST_ERROR, VELOCITY_TIME
from rgbt_tracking.tracking.association.tracklet import RECENT
from rgbt_tracking.tracking.association.weights import Weights, load_weights
from rgbt_tracking.tracking.checks import SMALLEST_SIDE
from rgbt_tracking.tracking.learning import Learner
from rgbt_tracking.tracking.measuring import Measurer
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.scene.viewpoint import PointMap, mapped
from rgbt_tracking.tracking.settings import TrackerSettings, TrackingSettings
from rgbt_tracking.tracking.siamese.network import load_network
from rgbt_tracking.tracking.siamese.opinion import SecondOpinion
from rgbt_tracking.tracking.trace import trace_of
from rgbt_tracking.tracking.track import Health, Reporter, State, Track


class Target(Reporter):
    def __init__(
        self,
        track_id: int,
        settings: TrackerSettings,
        frame: FrameContext,
        box: Box,
        anchor: Camera,
    ) -> None:
        self.cameras = cameras = Cameras(frame, box, anchor, settings.tracking)
        self.learner = Learner(_new_algorithm(settings), cameras, box)
        modalities = self.learner.model.modalities
        first = Candidate(box, cut_signatures([box], cameras, modalities)[0], PeakCues())
        self._second_opinion = None
        if network := load_network(settings.siamese.model):
            self._second_opinion = SecondOpinion(network, settings.siamese.interval, cameras)
            self._second_opinion.learn(box, modalities)
        self.belief = Belief(first, settings.tracking, self._weights(settings.tracking))
        self.learner.study_surroundings(self.belief, 4)
        self._measurer = Measurer(
            track_id, self.belief, self.learner, cameras, self._second_opinion
        )
        self._camera_velocity = 0j
        self._is_moving = False  # in the picture, when last seen
        super().__init__(track_id, frame.stamp, box, cameras.weights)

    @property
    def is_shown(self) -> bool:
        return bool(self.learner.model.modalities)

    @property
    def health(self) -> Sequence[Health | None]:
        """Of each camera, as far as this target goes."""
        return self.cameras.health

    @property
    def patch_weights(self) -> Floats | None:
        return self.learner.model.algorithm.patch_weights

    def trace(self) -> dict[str, Any]:
        return trace_of(self.track, self.belief, self.cameras.viewpoint)

    def configure(self, settings: TrackingSettings) -> None:
        self.belief.settings = self.cameras.settings = settings
        self.belief.weights = self._weights(settings)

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
        was_tracking &= belief.lead.is_open  # not after an outage
        if not self.learner.model.aim(self.cameras, belief.lead.motion.box):
            self._report(frame, is_tracking=False)
        elif frame.is_repeat:
            self._report(frame, was_tracking and belief.is_confirmed)
        else:
            if measured := self._measurer.measure(was_tracking, list(map(self._as_mover, others))):
                evidence, peaks = measured
                belief.associate(evidence)
                self.learner.learn(belief, peaks)
            self.learner.step()
            self._bound_sizes()
            self._report(frame, belief.is_tracking)

    def _weights(self, settings: TrackingSettings) -> Weights:
        return load_weights(settings.weights, has_network=bool(self._second_opinion))

    @property
    def _velocity(self) -> complex:
        """In the picture."""
        return self.cameras.viewpoint.step(self.belief.lead.motion.velocity) + self._camera_velocity

    def _predict(self, frame: FrameContext, was_tracking: bool) -> None:
        motion = self.belief.lead.motion
        if was_tracking:
            self._is_moving = abs(self._velocity) > FIRST_ERROR * motion.side
        rate = 1 - math.exp(-frame.elapsed / min(VELOCITY_TIME, motion.age + frame.elapsed))
        jolt = frame.shift - self._camera_velocity * frame.elapsed
        self._camera_velocity += rate * jolt / frame.elapsed
        steps = self.cameras.viewpoint._replace(origin=0j)
        self.belief.predict(frame.elapsed, steps.from_picture(-jolt))
        frame = frame.around(self.cameras.viewpoint.to_picture(self.belief.lead.motion.center))
        strayed = self.cameras.advance(frame, self._velocity, self._is_moving)
        models = dict(self.learner.model.modalities)
        self.learner.advance(self.belief.lead.motion, was_tracking, strayed)
        self._measurer.detections.advance()
        model, box = self.learner.model, self.belief.lead.motion.box
        for camera, view in zip(Camera, frame.views):
            is_replaced = camera in models and model.modalities.get(camera) is not models[camera]
            is_relit = camera is Camera.COLOR and view and view.exposure.is_relit
            if is_replaced and self._second_opinion:
                self._second_opinion.forget(camera)
            if is_replaced or (is_relit and was_tracking):
                model.aim(self.cameras, box)
                signature = cut_signatures([box], self.cameras, model.modalities)[0]
                self.belief.renew_signatures(camera, signature)

    def _as_mover(self, other: Track) -> Mover:
        viewpoint = self.cameras.viewpoint
        steps = viewpoint._replace(origin=self._camera_velocity)
        return viewpoint.box_from_picture(other.box), steps.from_picture(complex(*other.velocity))

    def _bound_sizes(self) -> None:
        cameras = self.cameras
        least = cameras.viewpoint.box_from_picture(Box(0, 0, SMALLEST_SIDE, SMALLEST_SIDE))
        most = cameras.viewpoint.box_from_picture(Box(0, 0, *cameras.frame.size))
        for motion in (tracklet.motion for tracklet in self.belief.tracklets):
            motion.width = min(max(motion.width, least.width), most.width)
            motion.height = min(max(motion.height, least.height), most.height)

    def _report(self, frame: FrameContext, is_tracking: bool) -> None:
        lead, cameras = self.belief.lead, self.cameras
        box, velocity = cameras.viewpoint.box_to_picture(lead.motion.box), self._velocity
        state = self._state(is_tracking, frame.elapsed, cameras.settings.coast_time)
        if state is State.LOST and lead.motion.unseen >= RECENT:
            box = self.track.box
        # Users tell the state by the confidence, so it never crosses a half on its own.
        confidence = (
            max(self.belief.confidence, 0.5) if is_tracking else min(lead.probability, 0.49)
        )
        weights = cameras.weights if cameras.working or is_tracking else (0.5, 0.5)
        self._publish(frame.stamp, state, box, confidence, weights, velocity)


def _new_algorithm(settings: TrackerSettings) -> Algorithm:
    if settings.algorithm == "graph_struck":
        return GraphStruck(len(Camera), settings.graph_struck)
    return CompressiveKalman(len(Camera), settings.compressive_kalman)
