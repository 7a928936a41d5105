"""Elapsed time, real or simulated."""

from __future__ import annotations

STALLED = 0.5  # real seconds


class Stopwatch:
    """Runs with simulated time where there is one, so that a paused world has no silences.

    A simulated clock that never came, or that stands still while inputs keep coming, is no pause.
    Real time takes over then, and timeouts still expire.
    """

    def __init__(self, real: float) -> None:
        self.simulating = False
        self._elapsed = self._real = self._ticked = real
        self._simulated: float | None = None

    def read(self, real: float, simulated: float | None) -> float:
        """Takes both clocks' readings. It never steps back, though simulated time may."""
        if self.simulating and simulated is not None and self._simulated is not None:
            self._elapsed += max(simulated - self._simulated, 0.0)
        else:
            self._elapsed += real - self._real
        if simulated != self._simulated:
            self.simulating, self._ticked = simulated is not None, real
        self._real, self._simulated = real, simulated
        return self._elapsed

    def hear_input(self) -> None:
        """Something has happened in the world, at the last reading."""
        if self._real - self._ticked > STALLED:
            self.simulating = False
