"""Follows the look-alikes that appear beside a target, so that none is taken for it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.region import boxes_apart
from rgbt_tracking.tracking.scene.context import FrameContext

ALIKE = 0.6  # of the target's score
CONFIRMED = 3  # sightings
FORGOTTEN_AFTER = 3.0  # seconds unseen
WARY_TIME = 120.0  # seconds over which the memory of a close likeness fades
CLOSE_WATCH = 0.3  # seconds; an unconfirmed rival is forgotten after this
MOST_RIVALS = 4
SAME = 0.6  # boxes
CROSSING = 0.9  # boxes


@dataclass
class Rival:
    motion: Motion
    sightings: int = 1


class Rivals:
    def __init__(self) -> None:
        self._rivals: list[Rival] = []
        self.best_share = 0.0  # the nearest that a look-alike has come to the target's score

    @property
    def in_view(self) -> bool:
        return any(rival.motion.unseen < CLOSE_WATCH for rival in self._rivals)

    def advance(self, frame: FrameContext) -> None:
        self.best_share *= math.exp(-frame.elapsed / WARY_TIME)
        for rival in self._rivals:
            rival.motion.predict(frame.elapsed, frame.camera_shift, frame.size)
        self._rivals = [
            rival
            for rival in self._rivals
            if rival.motion.unseen
            < (FORGOTTEN_AFTER if rival.sightings >= CONFIRMED else CLOSE_WATCH)
        ]

    def note(self, center: complex, share: float, size: complex) -> None:
        """Something other than the target scored this share of what the target does."""
        if share < ALIKE:
            return
        if rival := self._nearest(center, size, SAME, least_sightings=1):
            if rival.motion.unseen:
                rival.motion.correct(center, size)
            rival.sightings += 1
            if rival.sightings >= CONFIRMED:
                self.best_share += 0.2 * max(min(share, 1) - self.best_share, 0)
        elif len(self._rivals) < MOST_RIVALS:
            self._rivals.append(Rival(Motion(center)))

    def crossing(self, center: complex, size: complex) -> bool:
        """Whether a look-alike may be over the box here."""
        return self._nearest(center, size, CROSSING) is not None

    def claim(self, center: complex, predicted: complex, size: complex) -> bool:
        """Whether a box here is a look-alike's sooner than that of a target `predicted` there."""
        rival = self._nearest(center, size, SAME)
        if rival is None or boxes_apart(rival.motion.center - predicted, size) < SAME:
            return False
        return abs(center - rival.motion.center) < abs(center - predicted)

    def _nearest(
        self, center: complex, size: complex, reach: float, least_sightings: int = CONFIRMED
    ) -> Rival | None:
        near = [
            rival
            for rival in self._rivals
            if rival.sightings >= least_sightings
            and boxes_apart(rival.motion.center - center, size) < reach
        ]
        return min(near, key=lambda rival: abs(rival.motion.center - center), default=None)
