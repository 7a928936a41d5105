"""Estimates how far the gimbal has turned from the commands that it was sent."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.world.pose import Array

KEPT = 256  # commands; more than the joints' history spans
LONGEST_STEP = 1.0  # s; after a longer silence, or a jump of the clock, the gimbal is at rest


class DeadReckoning:
    """A gimbal that reaches each commanded rate with a first-order lag. Turns are pan + i tilt."""

    def __init__(self) -> None:
        self._stamps, self._turns = np.zeros(1), np.zeros(1, complex)
        self._rate = self._wanted = 0j

    def command(self, stamp: float, rates: tuple[float, float], lag: float) -> None:
        step = stamp - float(self._stamps[-1])
        if abs(step) > LONGEST_STEP:
            self._stamps, self._turns, self._rate = np.array([stamp]), np.zeros(1, complex), 0j
        elif step > 0:
            change = (self._wanted - self._rate) * (1 - math.exp(-step / lag) if lag else 1)
            turn = self._turns[-1] + self._wanted * step - change * lag
            self._rate += change
            self._stamps = np.concatenate([self._stamps[-KEPT:], [stamp]])
            self._turns = np.concatenate([self._turns[-KEPT:], [turn]])
        self._wanted = complex(*rates)

    def at(self, stamps: Array) -> NDArray[np.complex128]:
        """From any origin. Past the last command, it carries on at its rate."""
        ahead = np.maximum(stamps - self._stamps[-1], 0)
        return np.asarray(np.interp(stamps, self._stamps, self._turns) + ahead * self._rate)
