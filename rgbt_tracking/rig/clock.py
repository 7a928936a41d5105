"""How far the thermal camera's clock is ahead of the colour camera's."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import dataclass
from enum import Enum

from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.rig.stream import Timed
from rgbt_tracking.settings import Settings, setting

LONGEST_DELIVERY_NS = 10**9  # stamps further apart than this on arrival are on different clocks


@dataclass(frozen=True)
class ClockSettings(Settings):
    offset: float = setting(
        0.0,
        "How far the thermal stamps are known to be ahead of the colour stamps.",
        unit="s",
        low=-4e9,
        high=4e9,
    )
    measure: bool = setting(True, "Measure the offset, starting from `offset`, and correct it.")


class Basis(Enum):
    """What the offset in use rests on."""

    STAMPS = "stamps"
    ARRIVAL = "arrival times"
    MOTION = "motion"


class Clock:
    def __init__(self, settings: ClockSettings, registration: Registration | None) -> None:
        self._settings = settings
        self._given_ns = round(settings.offset * 1e9)
        self.offset_ns = self._given_ns
        self.basis = Basis.STAMPS
        self._previous: Timed | None = None
        self._skews: deque[int] = deque(maxlen=9)

    @property
    def offset(self) -> float:
        return self.offset_ns / 1e9

    def observe(self, timed: Timed, unstamped: bool) -> None:
        previous, self._previous = self._previous, timed
        if not self._settings.measure or not previous:
            return
        if previous.frame.camera != timed.frame.camera:
            waited_ns = round((timed.frame.received - previous.frame.received) * 1e9)
            skew = timed.time_ns - previous.time_ns - waited_ns
            self._skews.append(skew if timed.frame.camera == Camera.THERMAL else -skew)
            skew = statistics.median_low(self._skews)
            if abs(skew - self.offset_ns) > LONGEST_DELIVERY_NS:
                self.offset_ns, self.basis = skew, Basis.ARRIVAL
