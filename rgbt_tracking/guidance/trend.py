"""Interpolates and extrapolates values that change smoothly."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from rgbt_tracking.world.pose import Array

SAMPLES_KEPT = 200
FEWEST_FOR_CURVE = 5
FARTHEST = 0.4  # s past the newest sample


class Trend:
    """Interpolates between samples, and predicts from those of the last `span` seconds."""

    def __init__(self, span: float, stamp: float, row: ArrayLike) -> None:
        self._span = span
        self._stamps, self._rows = np.array([stamp]), np.array([row], float)
        self._curve: Array | None = None

    @property
    def newest(self) -> float:
        return float(self._stamps[-1])

    @property
    def newest_row(self) -> Array:
        return np.asarray(self._rows[-1])

    def add(self, stamp: float, row: ArrayLike) -> None:
        """Stamps must rise."""
        self._stamps = np.concatenate([self._stamps[-SAMPLES_KEPT:], [stamp]])
        self._rows = np.concatenate([self._rows[-SAMPLES_KEPT:], np.array([row])])
        self._curve = None

    def at(self, stamps: Array) -> Array:
        """A row for each stamp."""
        known, rows = self._stamps, self._rows
        if len(known) == 1:
            return rows.repeat(len(stamps), axis=0)
        index = np.interp(stamps, known, np.arange(len(known)))
        before = np.minimum(index.astype(int), len(known) - 2)
        old = rows[before]
        found = old + (index - before)[:, None] * (rows[before + 1] - old)
        if stamps.max() > known[-1]:
            curve = self._fitted()
            ahead = np.minimum(np.maximum(stamps - known[-1], 0), FARTHEST)
            found += ahead[:, None] ** np.arange(1, len(curve) + 1) @ curve
        return np.asarray(found)

    def _fitted(self) -> Array:
        """The coefficients of the time ahead, and of its square."""
        if self._curve is None:
            known = self._stamps
            count = max(len(known) - int(known.searchsorted(known[-1] - self._span, "right")), 2)
            # A rocking base changes its rate within the gimbal's lag, so a line would trail it.
            terms = 3 if count >= FEWEST_FOR_CURVE else 2
            powers = (known[-count:, None] - known[-1]) ** np.arange(terms)
            self._curve = np.linalg.solve(powers.T @ powers, powers.T @ self._rows[-count:])[1:]
        return self._curve
