"""When the appearance model learns, and which version of it is to be trusted."""

from __future__ import annotations

import copy
import math

from rgbt_tracking.algorithms.interface import Algorithm
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.background import Background
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.model import AppearanceModel
from rgbt_tracking.tracking.appearance.peaks import Peak
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.decision import CONFIRMING_FRAMES, UNLIKELY
from rgbt_tracking.tracking.association.gallery import SURROUNDINGS
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import BROKEN, RECENT
from rgbt_tracking.tracking.region import Region, resized

FIRST_UPDATES = 4  # come one frame apart
EDGE_PULL = 0.22
FIRST_LOOSENESS = 0.5  # the share of the first box's slack that is kept, as what the user meant
ASPECT_PULL = 0.03  # toward the first box's shape, at each update


class Learner:
    """The `model` adapts to whatever the lead follows, even in doubt.

    The `reference` is a copy from a while ago, when that was surely the target. It judges every
    other candidate, and replaces the model if one of them turns out to be the target.
    """

    reference: AppearanceModel
    _next_reference: AppearanceModel

    def __init__(self, algorithm: Algorithm, cameras: Cameras, box: Box) -> None:
        self.model = AppearanceModel(algorithm)
        self.background = Background()
        self._cameras, self._first = cameras, box
        self._begin(box)
        self._updates, self.frames_left = 1, 0
        self.has_worked = False  # this frame has already spent time on learning
        self.owner = 0  # the tracklet that the model adapts to
        self._trusted_for = 0.0  # seconds since the last copy
        self._since_update = 0.0
        self._off_center = 0j  # from the box to where its edges put the target, in boxes
        self._surroundings = 0

    @property
    def is_due(self) -> bool:
        return self.frames_left <= 0

    def advance(self, motion: Motion, is_tracking: bool, strayed: Camera | None) -> None:
        frame = self._cameras.frame
        self.has_worked = self.model.finish_update()
        if self.frames_left <= 1 or not self.has_worked:
            self.has_worked |= self._age_copies()
        self.model.advance(frame, is_tracking, strayed)
        for each in {self.reference, self._next_reference}:
            each.advance(frame, is_tracking, strayed)
        self.frames_left -= 1
        self._since_update += frame.elapsed
        if not self.model.modalities and motion.unseen < self._cameras.settings.coast_time:
            self._begin(motion.box)  # the first frames were blank, as while an exposure settles

    def learn(self, belief: Belief, peaks: list[Peak]) -> None:
        lead, cameras = belief.lead, self._cameras
        is_proven = lead is belief.holder or (
            lead.sightings >= CONFIRMING_FRAMES and lead.log_odds > -1
        )
        if lead.number != self.owner and lead.is_seen and is_proven:
            self.owner, self._next_reference = lead.number, self.reference
            self.model = copy.deepcopy(self.reference)
        if not self.model.aim(cameras, lead.motion.box):
            return
        peak = next((each for each in peaks if each.candidate.peak is lead.peak), None)
        if peak and lead.number == self.owner and lead.log_odds > UNLIKELY:
            cameras.record(peak.readings, peak.disagreement)
            for camera in cameras.working:
                if camera in peak.readings and camera in self.model.modalities:
                    self.model.modalities[camera].reliability.record(peak.readings[camera])
            # While a detector sees the target, the models learn from its boxes.
            is_detected = lead.since_detection < RECENT
            is_soon = self.frames_left <= (cameras.settings.lesson_interval + 1) // 2
            if (is_soon and not lead.since_detection) or (self.is_due and not is_detected):
                self._update(belief, is_detected)
        elif belief.is_tracking and self.is_due and not lead.since_opinion:
            self._update(belief, True)
        if belief.is_sure and lead.is_seen:
            self.background.remember(cameras, lead.motion.box)

    def study_surroundings(self, belief: Belief, count: int) -> None:
        """Boxes beside the target show how alike mere background is."""
        box, boxes = belief.lead.motion.box, []
        for _ in range(count):
            step = complex(SURROUNDINGS[self._surroundings % len(SURROUNDINGS)])
            boxes.append(box.moved(Region.around(box, 0).offset(step)))
            self._surroundings += 1
        belief.gallery.note_surroundings(
            cut_signatures(boxes, self._cameras, self.model.modalities)
        )

    def _begin(self, box: Box) -> None:
        self.model.aim(self._cameras, box)
        self._first_offsets = self.model.learn(self._cameras, box)
        self.model.finish_update()
        self.model.aim(self._cameras, box)
        self.background.remember(self._cameras, box)
        self.reference = self._next_reference = copy.deepcopy(self.model)

    def _update(self, belief: Belief, is_detected: bool) -> None:
        motion, settings = belief.lead.motion, self._cameras.settings
        self._updates += 1
        self.frames_left = 1 if self._updates < FIRST_UPDATES else settings.lesson_interval
        if not is_detected:
            motion.shift(Region.around(motion.box, 0).offset(self._off_center))
        known = len(self.model.modalities)
        offsets = self.model.learn(self._cameras, motion.box)
        self._off_center = 0j
        if settings.likelihood and not is_detected:
            self._fit_edges(
                motion, *(EDGE_PULL * (offsets - FIRST_LOOSENESS * self._first_offsets)).tolist()
            )
        # In doubt the copies age slowly, so that a target that has really changed is accepted.
        pace = 1.0 if belief.is_sure else belief.is_confirmed / 4
        self._trusted_for += pace * min(self._since_update, BROKEN)
        self._since_update = 0.0
        if len(self.model.modalities) > known:
            self.model.finish_update()
            self.reference = self._next_reference = copy.deepcopy(self.model)
        elif belief.is_sure:
            self.study_surroundings(belief, 1)

    def _age_copies(self) -> bool:
        if self._trusted_for <= BROKEN:
            return False
        self.reference, self._next_reference = self._next_reference, copy.deepcopy(self.model)
        self._trusted_for = 0.0
        return True

    def _fit_edges(
        self, motion: Motion, left: float, right: float, top: float, bottom: float
    ) -> None:
        """The gradient template follows a change of size well, but drifts. This draws it back."""
        self._off_center = complex(right - left, bottom - top) / 2
        mode = self._cameras.settings.size
        drift = math.log(motion.width / motion.height * self._first.height / self._first.width)
        wider, taller = left + right, 0.7 * (top + bottom)
        scale, aspect = (wider + taller) / 2, (wider - taller) / 2 - ASPECT_PULL * drift
        motion.width, motion.height = resized(motion.width, motion.height, scale, aspect, mode)
