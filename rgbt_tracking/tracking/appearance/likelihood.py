"""How likely each cell is to be the target's, from its colour or heat alone."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.pair import Image
from rgbt_tracking.tracking.appearance.edges import MARGIN
from rgbt_tracking.tracking.appearance.reliability import QUICK_RATE

BINS = {1: 24, 3: 14}  # along each axis, by the number of channels


def _region_weights() -> tuple[Image, Image]:
    target = np.pad(np.ones((BOX - 2, BOX - 2)), MARGIN + 1).ravel()
    around = np.pad(np.zeros((BOX, BOX)), MARGIN, constant_values=1).ravel()
    return target / target.sum(), around / around.sum()


_TARGET, _AROUND = _region_weights()


class Likelihood:
    def __init__(self, crop: Window) -> None:
        channels = crop.shape[2]
        bins = BINS[channels]
        codes = np.arange(256)[:, None] * bins // 256 * bins ** np.arange(channels)
        self._codes = codes.astype(np.uint16).reshape(256, 1, channels)
        self._sum = np.ones((1, channels))
        self.separation = 0.0  # how much likelier the target's cells are than those around it
        self._shares = np.zeros((2, bins**channels), np.float32)
        self.learn(crop, 1)

    def _bins(self, cells: Window) -> Image:
        codes = cv2.LUT(cells, self._codes)
        return codes if codes.ndim == 2 else cv2.transform(codes, self._sum)

    def learn(self, crop: Window, rate: float = QUICK_RATE) -> None:
        bins = self._bins(crop).ravel()
        for shares, region in zip(self._shares, (_TARGET, _AROUND), strict=True):
            shares += rate * (np.bincount(bins, region, len(shares)) - shares)
        target, around = self._shares
        table = (target + 2e-4) / (target + around + 6e-4)
        on_target, off_target = (self._shares @ table).tolist()
        self.separation = max(on_target - off_target, 0.0)
        self._table = table - np.float32(off_target)

    def of(self, cells: Window) -> Floats:
        """On average, 0 around the target and `separation` on it."""
        return self._table.take(self._bins(cells))
