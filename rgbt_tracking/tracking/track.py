"""What the tracker reports."""

from __future__ import annotations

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
