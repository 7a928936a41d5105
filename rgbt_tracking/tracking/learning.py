"""When the appearance model learns, and which version of it is to be trusted."""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial

from rgbt_tracking.algorithms.interface import Algorithm, Step
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.background import Background
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.model import AppearanceModel, Sample
from rgbt_tracking.tracking.appearance.peaks import Peak
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.decision import CONFIRMING_FRAMES, UNLIKELY
from rgbt_tracking.tracking.association.gallery import SURROUNDINGS
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import BROKEN, RECENT
from rgbt_tracking.tracking.edge_pull import EdgePull
from rgbt_tracking.tracking.region import Region

FIRST_UPDATES = 4  # come one frame apart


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
        self._cameras = cameras
        # What is left of the last update. Bound methods would keep a stopped target in memory.
        self._steps: list[Callable[[Learner], None]] = []
        self._algorithm_steps: list[Step] = []  # these go first
        self._begin(box)
        self._updates, self.frames_left = 1, 0
        self.owner = 0  # the tracklet that the model adapts to
        self._trusted_for = 0.0  # seconds since the last copy
        self._since_update = 0.0
        self._surroundings = 0

    @property
    def is_due(self) -> bool:
        return self.frames_left <= 0

    @property
    def is_soon(self) -> bool:
        """Whether the next update may be brought forward, to learn from a detector's box."""
        is_half_due = self.frames_left <= (self._cameras.settings.lesson_interval + 1) // 2
        return self.is_due or (is_half_due and not self._steps)

    def advance(self, motion: Motion, is_tracking: bool, strayed: Camera | None) -> None:
        frame = self._cameras.frame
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
            self._steps, self._algorithm_steps = [], []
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
            if (self.is_soon and not lead.since_detection) or (self.is_due and not is_detected):
                self._update(belief, is_detected)
        elif belief.is_tracking and self.is_due and not lead.since_opinion:
            self._update(belief, True)
        if belief.is_sure and lead.is_seen:
            self.background.remember(cameras, lead.motion.box)

    def step(self) -> None:
        """Go on with the last update. It is spread over frames, so that they take alike."""
        if self._steps and self._since_update:
            self._take_step()

    def study_surroundings(self, belief: Belief, count: int) -> None:
        """Boxes beside the target show how alike mere background is."""
        box, boxes = belief.lead.motion.box, []
        self.model.aim(self._cameras, box)
        for _ in range(count):
            step = complex(SURROUNDINGS[self._surroundings % len(SURROUNDINGS)])
            boxes.append(box.moved(Region.around(box, 0).offset(step)))
            self._surroundings += 1
        belief.gallery.note_surroundings(
            cut_signatures(boxes, self._cameras, self.model.modalities)
        )

    def _begin(self, box: Box) -> None:
        self.model.aim(self._cameras, box)
        sample = self.model.begin_update(self._cameras, box)
        self._edges = EdgePull(box, self.model.learn_modalities(sample))
        self._steps, self._algorithm_steps = [], self.model.teach_algorithm(sample)
        self._finish_update()
        self.model.aim(self._cameras, box)
        self.background.remember(self._cameras, box)
        self.reference = self._next_reference = copy.deepcopy(self.model)

    def _update(self, belief: Belief, is_detected: bool) -> None:
        motion, settings = belief.lead.motion, self._cameras.settings
        self._finish_update()
        self._updates += 1
        self.frames_left = 1 if self._updates < FIRST_UPDATES else settings.lesson_interval
        shift = self._edges.take_shift(motion.box)
        if not is_detected:
            motion.shift(shift)
        # In doubt the copies age slowly, so that a target that has really changed is accepted.
        pace = 1.0 if belief.is_sure else belief.is_confirmed / 4
        self._trusted_for += pace * min(self._since_update, BROKEN)
        self._since_update = 0.0
        known = len(self.model.modalities)
        sample = self.model.begin_update(self._cameras, motion.box)
        fitted = motion if settings.likelihood and not is_detected else None
        is_aged = self._trusted_for > BROKEN
        self._steps = [
            partial(Learner._teach_modalities, sample=sample, fitted=fitted),
            partial(Learner._teach_algorithm, sample=sample),
            Learner._age_copies if is_aged else partial(Learner._look_beside, belief=belief),
        ]
        if len(self.model.modalities) > known:
            self._finish_update()
            self.reference = self._next_reference = copy.deepcopy(self.model)

    def _finish_update(self) -> None:
        while self._steps or self._algorithm_steps:
            self._take_step()

    def _take_step(self) -> None:
        if self._algorithm_steps:
            self._algorithm_steps.pop(0)()
        else:
            self._steps.pop(0)(self)

    def _teach_modalities(self, sample: Sample, fitted: Motion | None) -> None:
        offsets = self.model.learn_modalities(sample)
        if fitted:
            self._edges.resize(fitted, offsets, self._cameras.settings.size)

    def _teach_algorithm(self, sample: Sample) -> None:
        self._algorithm_steps = self.model.teach_algorithm(sample)

    def _age_copies(self) -> None:
        self.reference, self._next_reference = self._next_reference, copy.deepcopy(self.model)
        self._trusted_for = 0.0

    def _look_beside(self, belief: Belief) -> None:
        if belief.is_sure and belief.is_tracking:
            self.study_surroundings(belief, 1)
