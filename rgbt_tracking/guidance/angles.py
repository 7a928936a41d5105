"""Pan and tilt, and the short way between two angles."""

from __future__ import annotations

import math
from typing import TypeVar

from rgbt_tracking.world.pose import Array

Angles = tuple[float, float]  # pan to the left and tilt upward, or their rates
Radians = TypeVar("Radians", float, Array)


def wrapped(angle: Radians) -> Radians:
    """Within half a turn of 0."""
    return angle - math.tau * ((angle + math.pi) // math.tau)
