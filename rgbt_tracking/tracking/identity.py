"""Whether a sighting is the target, or only something like it."""

from __future__ import annotations

from collections.abc import Sequence

from rgbt_tracking.box import Box, overlap
from rgbt_tracking.tracking.appearance.background import Background
from rgbt_tracking.tracking.appearance.model import Sighting
from rgbt_tracking.tracking.follower import Follower
from rgbt_tracking.tracking.region import boxes_apart, side
from rgbt_tracking.tracking.rivals import CROSSING, Rivals
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.track import Track

FAR = 3.0  # usual prediction errors
FAR_SURCHARGE = 0.2  # likeness that a far sighting needs on top
RIVAL_RANGE = 1.5  # target sides, beyond which a sighting must outdo every look-alike seen
RIVAL_MARGIN = 0.1
CLEAR_CAMERA = 0.25  # the clarity that gives a camera a veto
VETO_LIKELIHOOD = 0.3
PASSING = 1.0  # target sides a second, between two targets
TAKEN = 0.5  # overlap with another target


class Identity:
    """What has been seen of everything that is not the target."""

    def __init__(self, knows_look_alikes: bool) -> None:
        self._knows_look_alikes = knows_look_alikes
        self._background = Background()
        self.rivals = Rivals()
        self._others: Sequence[Track] = ()

    def advance(self, frame: FrameContext, others: Sequence[Track]) -> None:
        """`others` are the other targets that are in sight."""
        self._others = others
        self._background.advance(frame)
        self.rivals.advance(frame)

    def study(
        self, frame: FrameContext, follower: Follower, sighting: Sighting | None, settled: bool
    ) -> None:
        """Take note of what surrounds a good sighting. It is `settled` if it is beyond doubt."""
        if self._knows_look_alikes:
            if settled:
                self._background.remember(frame, follower, sighting)
            if sighting:
                self.rivals.note(*sighting.runner_up, follower.size)

    def is_crossed(self, follower: Follower) -> bool:
        """Whether a look-alike, or another target, may be passing over the follower's box."""
        center, size, velocity = (
            follower.motion.center,
            follower.size,
            follower.motion.image_velocity,
        )
        return self.rivals.crossing(center, size) or any(
            boxes_apart(complex(*other.box.center) - center, size) < CROSSING
            and abs(complex(*other.velocity) - velocity) > PASSING * side(size)
            for other in self._others
        )

    def accepts(
        self, frame: FrameContext, follower: Follower, sighting: Sighting, least: float
    ) -> bool:
        """`least` is the likeness needed right at the prediction; further off takes more."""
        least += FAR_SURCHARGE * min(follower.surprise(sighting.center) / FAR, 1) ** 2
        if sighting.likeness < least:
            return False
        if not self._knows_look_alikes or (
            follower.in_sight and follower.surprise(sighting.center) < 1
        ):
            return True
        if self._is_something_else(follower, sighting):
            return False
        return sighting.likeness - self._background.penalty(frame, follower, sighting) >= least

    def _is_something_else(self, follower: Follower, sighting: Sighting) -> bool:
        center, predicted, size = sighting.center, follower.motion.center, follower.size
        if self.rivals.claim(center, predicted, size):
            self.rivals.note(center, sighting.likeness, size)
            return True
        far = abs(center - predicted) > RIVAL_RANGE * side(size)
        if far and sighting.likeness < self.rivals.best_share + RIVAL_MARGIN:
            return True
        box = Box.around(center.real, center.imag, size.real, size.imag)
        if far and any(overlap(box, other.box) > TAKEN for other in self._others):
            return True
        cameras = follower.cameras
        return any(
            said.likelihood < VETO_LIKELIHOOD and cameras.modalities[camera].clarity > CLEAR_CAMERA
            for camera, said in sighting.evidence.items()
            if camera in cameras.working
        )
