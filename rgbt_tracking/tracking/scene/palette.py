"""Undoes a thermal camera's change of palette: white-hot to black-hot, or to false colour."""

from __future__ import annotations

import itertools

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.pair import Image
from rgbt_tracking.tracking.scene.camera_health import THUMBNAIL_SIZE
from rgbt_tracking.tracking.window import brightness, correlation

UNEXPLAINED = 0.25  # of a picture's variance; with more left over, it is another picture


class Palette:
    """The picture before the change tells which level each new colour stands for."""

    def __init__(self) -> None:
        self._last: Floats | None = None
        self._last_samples: Image = np.zeros(THUMBNAIL_SIZE[::-1], np.uint8)  # as they came
        self._table: Image | None = None  # levels by colour code

    def levels(self, image: Image) -> Image:
        """The image in its first palette. Raw counts and temperatures have none."""
        if image.dtype != np.uint8:
            self._last = self._table = None
            return image
        samples = cv2.resize(image, THUMBNAIL_SIZE, interpolation=cv2.INTER_NEAREST)
        now = brightness(self.translated(samples))
        spread = cv2.meanStdDev(now)[1].item()
        is_upset = (
            self._last is not None
            and cv2.norm(now, self._last) ** 2 > UNEXPLAINED / 2 * now.size * spread**2
        )
        if is_upset and self._last is not None and self._has_changed_all_over(samples, spread):
            self._relearn(samples, self._last, _unexplained(self._last, now))
            now = brightness(self.translated(samples))
        if spread > 1:  # a shutter's blank frame hides no change
            self._last, self._last_samples = now, samples
        return self.translated(image)

    def translated(self, image: Image) -> Image:
        return (
            image
            if self._table is None or image.dtype != np.uint8
            else self._table.take(_codes(image))
        )

    def _has_changed_all_over(self, samples: Image, spread: float) -> bool:
        """A hot thing that appears upsets the picture too, but only in one part."""
        change = np.abs(np.atleast_3d(samples).astype(np.int16) - np.atleast_3d(self._last_samples))
        return bool(np.mean(change.max(axis=2) > max(spread / 4, 4)) > 1 / 3)

    def _relearn(self, samples: Image, levels: Floats, unexplained: float) -> None:
        """Fit the old levels as a function of the new colours, and keep it if it explains them."""
        if unexplained < UNEXPLAINED:
            return
        colors = samples.reshape(levels.size, -1).astype(np.float32)
        terms = _terms(np.broadcast_to(colors, (len(colors), 3)))
        fit = np.linalg.solve(
            terms.T @ terms + 0.01 * np.eye(terms.shape[1]), terms.T @ levels.ravel()
        )
        left = _unexplained(levels, (terms @ fit).astype(np.float32).reshape(levels.shape))
        if left < min(UNEXPLAINED, unexplained / 3):
            every = 8 * np.indices((32, 32, 32)).reshape(3, -1).T[:, ::-1] + 4
            self._table = (_terms(every) @ fit).clip(0, 255).astype(np.uint8)


def _codes(image: Image) -> Image:
    """Five bits of each channel."""
    color = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    return np.asarray(cv2.cvtColor(color, cv2.COLOR_BGR2BGR555)).view("<u2")[..., 0]


def _terms(colors: Image) -> Image:
    """A cubic polynomial's terms."""
    factors = [np.ones(len(colors)), *(colors.T / 128 - 1)]
    return np.column_stack(
        [a * b * c for a, b, c in itertools.combinations_with_replacement(factors, 3)]
    )


def _unexplained(before: Floats, after: Floats) -> float:
    """The share of the variance that no positive gain accounts for."""
    return 1 - max(correlation(before, after), 0) ** 2
