"""A target's life: TRACKING, COASTING and LOST."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from rgbt_tracking.box import Box
from rgbt_tracking.tracking.follower import Follower
from rgbt_tracking.tracking.identity import Identity
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import State, Track
from rgbt_tracking.tracking.trial import SURE, Trial, is_recognisable

FOLLOW = 0.33  # the least likeness that is followed from one frame to the next
REGAIN = 0.44  # the least after a frame unseen
PLUNGE = 0.45  # a sudden fall in likeness, which breaks the thread
BLINK = 0.05  # seconds unseen that don't
GLANCE_SURE = 0.8  # the least for which a glance will do
CONFIDENT = 0.5  # the least confidence that is TRACKING
MEMORY_SHARE = 0.6  # of the confidence, while the lead is on trial


class Target:
    def __init__(
        self, track_id: int, follower: Follower, settings: TrackingSettings, frame: FrameContext
    ) -> None:
        self.lead = follower
        self._settings = settings
        self._identity = Identity(settings.look_alikes)
        self._identity.study(frame, follower, None, settled=True)
        self._trial: Trial | None = None
        self._likeness = 1.0  # at the last full look
        self._doubted_for = 0.0  # seconds
        self.track = self._track(track_id, frame, State.TRACKING, follower.box, 1.0)

    def update(self, frame: FrameContext, others: Sequence[Track] = ()) -> None:
        """`others` are the other targets that are in sight."""
        self._identity.advance(frame, others)
        if self._trial:
            self._trial.advance(frame, self.lead, self._identity)
        self.lead.advance(frame)
        if self._settings.loss_detection:
            confidence = self._follow_with_doubt(frame)
            state = State.TRACKING if confidence >= CONFIDENT else State.COASTING
        else:
            confidence = self._follow_regardless(frame)
            state = State.TRACKING if self.lead.in_sight else State.COASTING
        box = self.lead.box
        self._doubted_for = 0.0 if state is State.TRACKING else self._doubted_for + frame.elapsed
        if self._doubted_for > self._settings.coast_time:
            state, box = State.LOST, box if self.lead.in_sight else self.track.box
        self.track = self._track(self.track.id, frame, state, box, confidence)

    def configure(self, settings: TrackingSettings) -> None:
        self._settings = settings
        for follower in (self.lead, *([self._trial.memory] if self._trial else [])):
            follower.cameras.settings = settings

    def move(self, to_new: Callable[[Box], Box]) -> None:
        """Carry on in other pixels, because the image that tracks live in has changed."""
        for follower in (self.lead, *([self._trial.memory] if self._trial else [])):
            follower.move(to_new(follower.box))
        self._identity = Identity(self._settings.look_alikes)
        self.track = replace(self.track, box=to_new(self.track.box))

    def _follow_regardless(self, frame: FrameContext) -> float:
        if not self.lead.cameras.consulted:
            self.lead.in_sight = False
            return 0.0
        sighting = self.lead.look(frame)
        self.lead.move_to(frame, sighting.center)
        self.lead.learn(frame, sighting)
        return sighting.likeness

    def _follow_with_doubt(self, frame: FrameContext) -> float:
        trial, lead = self._trial, self.lead
        # A lesson and the memory's look take turns, which keeps the time for a frame even.
        has_time = not lead.in_sight or lead.has_spare_time
        confidence = self._follow(frame)
        if trial and has_time and (sighting := trial.look(frame, lead, self._identity)):
            self.lead, self._trial = trial.memory, None
            self.lead.move_to(frame, sighting.center)
            return sighting.likeness
        if not lead.in_sight or (self._trial and self._trial.is_suspect):
            return min(confidence, 0.98 * CONFIDENT)
        if trial:
            confidence += MEMORY_SHARE * min(trial.recognition - confidence, 0)
            self._trial = None if trial.is_over else trial
        return confidence

    def _follow(self, frame: FrameContext) -> float:
        """Move the lead to the best box near its prediction, if that will do."""
        lead, identity = self.lead, self._identity
        if not lead.cameras.consulted:
            lead.in_sight = False
            return 0.0
        if self._a_glance_may_do():
            center, likeness = lead.appearance.glance(frame, lead.motion.center, lead.size)
            if likeness > GLANCE_SURE:
                lead.move_to(frame, center)
                return likeness
        sighting = lead.look(frame)
        seen = identity.accepts(frame, lead, sighting, FOLLOW if lead.in_sight else REGAIN)
        sure = sighting.likeness > SURE and not identity.is_crossed(lead)
        gap, fall = lead.motion.unseen - frame.elapsed, self._likeness - sighting.likeness
        lead.in_sight, self._likeness = seen, sighting.likeness
        if self._trial is None and not (seen and (sure or lead.is_new)):
            self._trial = Trial(lead, sighting.likeness, self._settings.wide_search)
        if seen:
            if self._trial and (gap > BLINK or fall > PLUNGE) and not is_recognisable(sighting):
                self._trial.is_broken = True
            lead.move_to(frame, sighting.center)
            lead.learn(frame, sighting)
            if sighting.likeness > SURE:
                identity.study(frame, lead, sighting, settled=self._trial is None)
        return sighting.likeness

    def _a_glance_may_do(self) -> bool:
        lead, identity = self.lead, self._identity
        return self.track.state is State.TRACKING and not (
            lead.lesson_is_due
            or lead.cameras.is_shifting
            or identity.rivals.in_view
            or identity.is_crossed(lead)
        )

    def _track(
        self, track_id: int, frame: FrameContext, state: State, box: Box, confidence: float
    ) -> Track:
        velocity = 0j if state is State.LOST else self.lead.motion.image_velocity
        cameras = self.lead.cameras
        useful = cameras.working or state is State.TRACKING
        color_weight, thermal_weight = cameras.weights if useful else (0.5, 0.5)
        return Track(
            track_id,
            frame.stamp,
            state,
            box,
            min(max(confidence, 0.0), 1.0),
            color_weight,
            thermal_weight,
            (velocity.real, velocity.imag),
        )
