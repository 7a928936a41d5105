"""Finds the gimbal's joints by name, and keeps a history of their angles."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rgbt_tracking.guidance.angles import Angles, wrapped
from rgbt_tracking.guidance.dead_reckoning import DeadReckoning
from rgbt_tracking.guidance.gimbal_settings import AxisSettings, GimbalSettings
from rgbt_tracking.rig.timing.timeline import Timeline
from rgbt_tracking.world.pose import Array

SECONDS_KEPT = 2.0
MOST_KEPT = 4000
SLACK = 0.03  # s by which a stamp may be out of order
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


class JointHistory:
    """Angles by their stamps, less that clock's steps. The controller works in this time."""

    def __init__(self) -> None:
        self.received = -math.inf
        self.reckoning = DeadReckoning()
        self._timeline = Timeline()
        self._stamps, self._turns = np.zeros(0), np.zeros(0, complex)  # pan + i tilt, unwrapped
        self._wraps = (0.0, 0.0)  # what takes the newest turn back to the joints' own count

    def add(self, stamp: float, angles: Angles, received: float) -> None:
        self._timeline.follow(round(stamp * 1e9), received)
        kept = int(self._stamps.searchsorted(self.time_of(stamp) - SECONDS_KEPT))
        if len(self._stamps) and self.time_of(stamp) <= self._stamps[-1]:
            if self.time_of(stamp) > self._stamps[-1] - SLACK:
                return  # a repeat, or out of order
            kept, self._timeline = len(self._stamps), Timeline()
        last = complex(self._turns[-1]) if len(self._turns) else 0j
        turn = last + complex(wrapped(angles[0] - last.real), wrapped(angles[1] - last.imag))
        self._wraps = angles[0] - turn.real, angles[1] - turn.imag
        self._stamps = np.concatenate([self._stamps[kept:][-MOST_KEPT:], [self.time_of(stamp)]])
        self._turns = np.concatenate([self._turns[kept:][-MOST_KEPT:], [turn]])
        self.received = received

    @property
    def stepped(self) -> float:
        """How many seconds the stamps are ahead of this time."""
        return self._timeline.stepped_ns / 1e9

    def time_of(self, stamp: float) -> float:
        """Also for an image's stamp from the same clock."""
        return self._timeline.time_of(round(stamp * 1e9)) / 1e9

    def stamp_at(self, now: float) -> float:
        """What the joints' clock shows at `now` on the receiver's."""
        return float(self._stamps[-1]) + now - self.received

    def covers(self, stamp: float) -> bool:
        return bool(stamp >= self._stamps[0] - SLACK)

    def at(self, stamps: ArrayLike) -> Array:
        """Pan and tilt for each stamp, or for the one.

        After the newest report the gimbal is taken to obey, since its rate between the last two is
        out of date. Between reports, what it did besides is interpolated.
        """
        known, stamps = self._stamps, np.maximum(stamps, self._stamps[0])
        besides = np.interp(stamps, known, self._turns - self.reckoning.at(known))
        turns = self.reckoning.at(stamps) + besides
        return np.array([turns.real, turns.imag]).T + self._wraps
