"""A simulated pan-tilt head, and a target that a fixed camera would lose."""

from __future__ import annotations

import math

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.locating.bearing import Bearing

CAMERA_DELAY = 0.1  # s from exposure to publication
PAUSE = 1.0  # s for which the target stands, so that it can be picked
SETTLED = PAUSE + 1.0  # s; the pointing error counts from here


def swing(seconds: float) -> Angles:
    """40 degrees to either side at up to 30 degrees a second, and a little up and down."""
    seconds = max(seconds - PAUSE, 0.0)
    return math.radians(40) * math.sin(0.75 * seconds), math.radians(4) * math.sin(
        0.4 * seconds
    ) ** 2


def angle_between(first: Angles, second: Angles) -> float:
    """In degrees."""
    return math.degrees(Bearing(*first).angle_to(Bearing(*second)))


class SimulatedGimbal:
    """Reaches a commanded rate with a first-order `lag`; drops a command after `timeout`."""

    def __init__(self, lag: float = 0.05, timeout: float = 0.3) -> None:
        self.angles: Angles = (0.0, 0.0)
        self.rates: Angles = (0.0, 0.0)
        self._lag, self._timeout = lag, timeout
        self._command: Angles = (0.0, 0.0)
        self._time = self._commanded = 0.0

    def command(self, rates: Angles, seconds: float) -> None:
        self.advance(seconds)
        self._command, self._commanded = rates, seconds

    def advance(self, seconds: float) -> Angles:
        """The angles at this time, which only rises."""
        self._run(min(seconds, self._commanded + self._timeout), self._command)
        self._run(seconds, (0.0, 0.0))
        return self.angles

    def _run(self, until: float, wanted: Angles) -> None:
        step = until - self._time
        if step <= 0:
            return
        left = math.exp(-step / self._lag)
        (pan, pan_rate), (tilt, tilt_rate) = (
            (
                angle + goal * step + (rate - goal) * self._lag * (1 - left),
                goal + (rate - goal) * left,
            )
            for angle, rate, goal in zip(self.angles, self.rates, wanted)
        )
        self.angles, self.rates, self._time = (pan, tilt), (pan_rate, tilt_rate), until
