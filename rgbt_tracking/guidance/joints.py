"""The gimbal's own angles: which joints they are, and what they were a moment ago."""

from __future__ import annotations

import bisect
import math
import re
from collections import deque
from collections.abc import Sequence

from rgbt_tracking.guidance.gimbal_settings import AxisSettings, GimbalSettings
from rgbt_tracking.rig.timing.timeline import Timeline

Angles = tuple[float, float]  # pan to the left and tilt upward, or their rates

SECONDS_KEPT = 2.0
MOST_KEPT = 4000
RATE_SPAN = 0.03  # s over which the newest rate is measured
# Any other word may make it an arm's or a head's joint, which is not ours to guess at.
_PLAIN_NAME = r"((gimbal|camera|ptu|ptz|pan_?tilt)_)*({})(_joint)?"


def gimbal_angles(
    names: Sequence[str], positions: Sequence[float], settings: GimbalSettings
) -> Angles | None:
    """From a JointState. None for one about other joints, since robots share the topic."""
    named = dict(zip(names, positions))
    pan = _angle(named, settings.pan, "pan|yaw")
    tilt = _angle(named, settings.tilt, "tilt|pitch")
    return None if pan is None or tilt is None else (pan, tilt)


def joint_rates(rates: Angles, settings: GimbalSettings) -> Angles:
    """In the joints' own directions."""
    return _signed(rates[0], settings.pan), _signed(rates[1], settings.tilt)


def _angle(named: dict[str, float], axis: AxisSettings, words: str) -> float | None:
    guesses = [name for name in named if re.fullmatch(_PLAIN_NAME.format(words), name.lower())]
    matches = [name for name in named if name == axis.joint] if axis.joint else guesses
    if len(matches) != 1 or not math.isfinite(named[matches[0]]):
        return None
    return _signed(named[matches[0]], axis)


def _signed(value: float, axis: AxisSettings) -> float:
    return 0.0 - value if axis.reversed else float(value)


def wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)


class JointHistory:
    """Angles by their stamps, less that clock's steps. The controller works in this time."""

    def __init__(self) -> None:
        self.received = -math.inf
        self._timeline = Timeline()
        self._stamps: deque[float] = deque(maxlen=MOST_KEPT)
        self._angles: deque[Angles] = deque(maxlen=MOST_KEPT)

    def add(self, stamp: float, angles: Angles, received: float) -> None:
        self._timeline.follow(round(stamp * 1e9), received)
        if self._stamps and self.time_of(stamp) <= self._stamps[-1]:
            if self.time_of(stamp) > self._stamps[-1] - RATE_SPAN:
                return  # a repeat, or out of order
            self._stamps.clear()
            self._angles.clear()
            self._timeline = Timeline()
        stamp = self.time_of(stamp)
        self._stamps.append(stamp)
        self._angles.append(angles)
        self.received = received
        while self._stamps[0] < stamp - SECONDS_KEPT:
            self._stamps.popleft()
            self._angles.popleft()

    @property
    def stepped(self) -> float:
        """How many seconds the stamps are ahead of this time."""
        return self._timeline.stepped_ns / 1e9

    def time_of(self, stamp: float) -> float:
        """Also for an image's stamp from the same clock."""
        return self._timeline.time_of(round(stamp * 1e9)) / 1e9

    def stamp_at(self, now: float) -> float:
        """What the joints' clock shows at `now` on the receiver's."""
        return self._stamps[-1] + now - self.received

    def covers(self, stamp: float) -> bool:
        return stamp >= self._stamps[0] - RATE_SPAN

    def at(self, stamp: float) -> Angles:
        """Interpolated, or carried on at the newest rate."""
        stamps, last = self._stamps, len(self._stamps) - 1
        after = min(bisect.bisect_left(stamps, stamp), last)
        if after == 0:
            return self._angles[0]
        before = after - 1
        if stamp > stamps[last]:
            before = max(bisect.bisect_right(stamps, stamps[last] - RATE_SPAN) - 1, 0)
        share = (stamp - stamps[after]) / (stamps[after] - stamps[before])
        pan, tilt = (
            new + share * wrapped(new - old)
            for old, new in zip(self._angles[before], self._angles[after])
        )
        return pan, tilt
