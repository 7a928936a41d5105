"""One belief about a target: where it is, how large, and what it looks like."""

from __future__ import annotations

import math

from rgbt_tracking.algorithms.interface import Algorithm
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.model import Appearance, Sighting
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.checks import SMALLEST_SIDE
from rgbt_tracking.tracking.region import scaled, side
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.settings import TrackingSettings

FIRST_LESSONS = 4  # come one frame apart
SCALE_GAIN, ASPECT_GAIN, SPILL_GAIN = 0.9, 0.4, 0.35
LEAN_GAIN = 0.4
ASPECT_PULL = 0.012  # toward the first box's shape, at each change of size
MOVING = 0.3  # target sides a second


class Follower:
    def __init__(
        self,
        algorithm: Algorithm,
        settings: TrackingSettings,
        frame: FrameContext,
        box: Box,
        anchor: Camera,
    ) -> None:
        self.appearance = Appearance(algorithm, anchor, settings)
        self.cameras = self.appearance.cameras
        self.motion = Motion(complex(*box.center), settings.velocity)
        self.size = complex(box.width, box.height)
        self.in_sight = True
        self._first_aspect = box.width / box.height
        self._moving = False
        self._lean = 0j  # from the box to where the target's colour or heat is centred, in boxes
        self._lessons, self._next_lesson = 1, 0
        self.cameras.observe(frame, self.motion.center, 0j, moving=False)
        self.appearance.learn(frame, self.motion.center, self.size)
        self.cameras.weigh(frame, algorithm.camera_priors)

    @property
    def box(self) -> Box:
        center = self.motion.center
        return Box.around(center.real, center.imag, self.size.real, self.size.imag)

    @property
    def speed(self) -> float:
        """Against the background, in target sides a second."""
        return abs(self.motion.velocity) / side(self.size)

    @property
    def is_new(self) -> bool:
        return self._lessons < FIRST_LESSONS

    @property
    def lesson_is_due(self) -> bool:
        return self._next_lesson <= 0

    @property
    def has_spare_time(self) -> bool:
        """True on every other frame, and not on a lesson's unless all frames have one."""
        return self.cameras.settings.lesson_interval == 1 or max(self._next_lesson, 0) % 2 == 1

    def move(self, box: Box) -> None:
        """Carry on from the same box in other pixels."""
        size = complex(box.width, box.height)
        self._first_aspect *= (size.real / size.imag) / (self.size.real / self.size.imag)
        self.motion.velocity *= side(size) / side(self.size)
        self.motion.center, self.size = complex(*box.center), size

    def advance(self, frame: FrameContext) -> None:
        """Predict, and judge the cameras."""
        motion, cameras = self.motion, self.cameras
        if self.in_sight:
            self._moving = abs(motion.image_velocity) > MOVING * side(self.size)
        motion.predict(frame.elapsed, frame.camera_shift, frame.size)
        cameras.follow_exposure(frame, self.in_sight)
        cameras.observe(frame, motion.center, motion.image_velocity, self._moving)
        if not cameras.modalities and motion.unseen < self.cameras.settings.coast_time:
            # The first frames were blank, as while a camera's exposure settles.
            self.appearance.learn(frame, motion.center, self.size)
        cameras.weigh(frame, self.appearance.algorithm.camera_priors)
        self._next_lesson -= 1

    def look(self, frame: FrameContext) -> Sighting:
        """The best box near the prediction."""
        doubt = self.motion.doubt if self.cameras.settings.velocity else math.inf
        return self.appearance.find(frame, self.motion.center, self.size, doubt)

    def surprise(self, center: complex) -> float:
        """How far a point is from the prediction; 1 is about the usual error."""
        return abs(center - self.motion.center) / (side(self.size) * self.motion.doubt)

    def move_to(self, frame: FrameContext, center: complex) -> None:
        staleness = sum(age * weight for age, weight in zip(frame.ages, self.cameras.weights))
        self.motion.correct(center, self.size, staleness)
        self.in_sight = True

    def learn(self, frame: FrameContext, sighting: Sighting) -> None:
        """Adapt to a sighting that the follower has moved to."""
        self.cameras.record(frame, sighting.evidence, sighting.disagreement)
        self._grow(frame, sighting.growth, SCALE_GAIN, ASPECT_GAIN)
        if self.lesson_is_due:
            self._lessons += 1
            self._next_lesson = 1 if self.is_new else self.cameras.settings.lesson_interval
            self.motion.center += LEAN_GAIN * scaled(self._lean, self.size)
            spill, self._lean = self.appearance.learn(frame, self.motion.center, self.size)
            self._grow(frame, spill, SPILL_GAIN, SPILL_GAIN)

    def _grow(
        self, frame: FrameContext, growth: complex, scale_gain: float, aspect_gain: float
    ) -> None:
        if self.cameras.settings.size == "fixed":
            return
        scale, aspect = scale_gain * (growth.real + growth.imag) / 2, 0.0
        if self.cameras.settings.size == "free":
            drift = math.log(self.size.real / self.size.imag / self._first_aspect)
            aspect = aspect_gain * (growth.real - growth.imag) / 2 - ASPECT_PULL * drift
        size = scaled(self.size, complex(math.exp(scale + aspect), math.exp(scale - aspect)))
        self.size = complex(
            min(max(size.real, SMALLEST_SIDE), frame.size[0]),
            min(max(size.imag, SMALLEST_SIDE), frame.size[1]),
        )
