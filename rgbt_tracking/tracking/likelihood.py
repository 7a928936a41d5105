"""How likely each pixel is to be the target's, from its colour or heat alone."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window

RATE = 0.08
NB = 12
NT = 24
RING = 12
INNER = 2


class Likelihood:
    def __init__(self, window: Window) -> None:
        channels = window.shape[2]
        self._channels = list(range(channels))
        self._bins = [NT] if channels == 1 else [NB] * channels
        self._ranges = [0, 256] * channels
        self._target, self._around = self._histograms(window)
        self._tabulate()

    def _histograms(self, window: Window) -> tuple[Floats, Floats]:
        top, left = (window.shape[0] - BOX) // 2, (window.shape[1] - BOX) // 2
        core, box, whole = (
            cv2.calcHist([window[top - g : top + BOX + g, left - g : left + BOX + g]], self._channels, None, self._bins, self._ranges)
            for g in (-INNER, 0, RING)
        )
        return core / (BOX - 2*INNER)**2, (whole - box) / ((BOX + 2 * RING) ** 2 - BOX**2)

    def learn(self, window: Window) -> None:
        target, around = self._histograms(window)
        self._target += RATE * (target - self._target)
        self._around += RATE * (around - self._around)
        self._tabulate()

    def _tabulate(self) -> None:
        table = (self._target + 2e-4) / (self._target + self._around + 6e-4)
        self.separation = float(np.vdot(table, self._target - self._around))
        self.typical = float(np.vdot(table, self._target)), float(np.vdot(table, self._around))
        self._table = table.ravel()

    def of(self, window: Window) -> Floats:
        n = self._bins[0]
        q = cv2.LUT(window, (np.arange(256) * n // 256).astype(np.uint8))
        if window.shape[2] == 1:
            return self._table.take(q)
        q = q.astype(np.uint16)
        return self._table.take((q[..., 0] * n + q[..., 1]) * n + q[..., 2])
