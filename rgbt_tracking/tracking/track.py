"""What the tracker reports."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from rgbt_tracking.box import Box


class State(IntEnum):
    TRACKING = 0  # seen in this frame
    COASTING = 1  # unseen; the box is predicted
    LOST = 2  # searching; the box is the last estimate


class Health(IntEnum):
    """What a camera's picture is good for."""

    OK = 0
    ABSENT = 1
    DARK = 2
    SATURATED = 3
    FLAT = 4
    NOISY = 5
    FROZEN = 6
    MISALIGNED = 7  # it does not show the targets where the registration says


@dataclass(frozen=True)
class Track:
    """One target at one frame. `velocity` is in image pixels per second."""

    id: int
    stamp: float
    state: State
    box: Box
    confidence: float
    color_weight: float
    thermal_weight: float
    velocity: tuple[float, float]


class Reporter:
    """Keeps one target's `track`. A doubt that outlasts the coasting time is a loss."""

    def __init__(self, track_id: int, stamp: float, box: Box, weights: Sequence[float]) -> None:
        self.track = Track(
            track_id, stamp, State.TRACKING, box, 1.0, weights[0], weights[1], (0.0, 0.0)
        )
        self._doubted_for = 0.0  # seconds

    def _state(self, is_tracking: bool, elapsed: float, coast_time: float) -> State:
        self._doubted_for = 0.0 if is_tracking else self._doubted_for + elapsed
        if self._doubted_for > coast_time:
            return State.LOST
        return State.TRACKING if is_tracking else State.COASTING

    def _publish(
        self,
        stamp: float,
        state: State,
        box: Box,
        confidence: float,
        weights: Sequence[float],
        velocity: complex,
    ) -> None:
        moving = (0.0, 0.0) if state is State.LOST else (velocity.real, velocity.imag)
        self.track = Track(
            self.track.id, stamp, state, box, confidence, weights[0], weights[1], moving
        )
