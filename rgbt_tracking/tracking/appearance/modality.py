"""One camera's picture of one target."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.peaks import around, highest_elsewhere
from rgbt_tracking.tracking.appearance import gradient_template, likelihood
from rgbt_tracking.tracking.appearance.hue import Hue
from rgbt_tracking.tracking.appearance.normalizer import IntensityNormalizer
from rgbt_tracking.tracking.appearance.reliability import Evidence, Reliability
from rgbt_tracking.tracking.region import Region, crop

GLIMPSE = 10  # pixels along the side of the small picture that the wide search looks for
GLIMPSE_RATE = 0.15
FAINT_TEXTURE = 25.0  # window levels between neighbouring cells; smoke and shadow have less
FIRST_SPILL_SHARE = 0.4  # of the first box's looseness is kept as what the user meant
FIRST_LEAN_SHARE = 0.7  # and of how far off centre it was
KNOWN_COLORS = 0.7  # of the usual likelihood
ELSEWHERE = 5  # cells from the target


class ModalityModel:
    """What the target looks like to one camera, beside the algorithm's own model."""

    def __init__(self, camera: Camera, pixels: Image, region: Region, detail: int) -> None:
        """`pixels` is a window with the target in its centre."""
        self._detail = detail
        self.reliability = Reliability()
        self.normalizer = IntensityNormalizer(camera, self._surroundings(pixels, region))
        near, wide = self._crops(self.normalizer.apply(pixels), region)
        self.outline = gradient_template.GradientTemplate(near)
        self.likelihood = likelihood.Likelihood(wide)
        self._hue = Hue(near, self.normalizer.gain) if camera is Camera.COLOR else None
        self.glimpse = _glimpse(near)
        self._first_spill, self._first_lean = likelihood.spill(self.likelihood.of(wide))
        self.spill = self.lean = 0j  # how much the box should grow and move, in boxes
        self.clarity = 0.0  # how well the target's shape and levels show, from 0 to 1

    def learn(self, pixels: Image, region: Region) -> Window:
        """Learn from a window that has the target in its centre, and return it in 8 bits."""
        self.normalizer.adapt(self._surroundings(pixels, region))
        window = self.normalizer.apply(pixels)
        near, wide = self._crops(window, region)
        self.outline.learn(near)
        self.likelihood.learn(wide)
        if self._hue:
            self._hue.learn(near, self.normalizer.gain)
        self.glimpse += GLIMPSE_RATE * (_glimpse(near) - self.glimpse)
        spill, lean = likelihood.spill(self.likelihood.of(wide))
        self.spill = self.likelihood.separation * (spill - FIRST_SPILL_SHARE * self._first_spill)
        self.lean = self.likelihood.separation * (lean - FIRST_LEAN_SHARE * self._first_lean)
        self.clarity = (self.likelihood.separation + 0.02) * _texture(near)
        return window

    def cells(self, window: Window) -> Window:
        """The window at one pixel for each cell."""
        if self._detail == 1:
            return window
        height, width = window.shape[0] // self._detail, window.shape[1] // self._detail
        return np.asarray(cv2.resize(window, (width, height)), np.uint8).reshape(height, width, -1)

    def box_likelihoods(self, cells: Window) -> Floats:
        """The mean likelihood in every box, laid out like the algorithm's scores."""
        centers = slice(BOX // 2, 1 - BOX // 2)
        return np.asarray(cv2.blur(self.likelihood.of(cells), (BOX - 2, BOX - 2))[centers, centers])

    def judge(self, scores: Floats, row: int, column: int, match: float, likely: float) -> Evidence:
        """What this camera says about the box at a cell of its own score map."""
        here = float(scores[around(row, column, 2)].max())
        return self.reliability.judge(
            floor := cv2.mean(scores)[0],
            here - floor,
            here - float(scores[highest_elsewhere(scores, row, column, ELSEWHERE)]),
            match,
            (likely + 0.05) / (self.likelihood.separation + 0.05),
        )

    def wrong_hue(self, near: Window, said: Evidence) -> float:
        """From 0 to 1. Known colours in other places, as on a two-tone target, are not wrong."""
        unknown = min((KNOWN_COLORS - said.likelihood) / (KNOWN_COLORS / 2), 1)
        return (
            unknown * self._hue.mismatch(near, self.normalizer.gain)
            if self._hue and unknown > 0
            else 0
        )

    def _crops(self, window: Window, region: Region) -> tuple[Window, Window]:
        cells, corner = self.cells(window), (region.margin_y, region.margin_x)
        return crop(cells, *corner, gradient_template.MARGIN), crop(
            cells, *corner, likelihood.MARGIN
        )

    def _surroundings(self, pixels: Image, region: Region) -> Image:
        x, y = ((margin - gradient_template.MARGIN) * self._detail for margin in region[2:])
        return pixels[y:-y, x:-x]


def _glimpse(near: Window) -> Floats:
    return cv2.resize(near[2:-2, 2:-2, 0], (GLIMPSE, GLIMPSE)).astype(np.float32)


def _texture(near: Window) -> float:
    """Near 0 for a featureless box, and near 1 for one with clear detail."""
    box = np.ascontiguousarray(gradient_template.boxed(near))
    steps = cv2.norm(box[1:], box[:-1], cv2.NORM_L1) + cv2.norm(
        box[:, 1:], box[:, :-1], cv2.NORM_L1
    )
    energy = (steps / (2 * BOX * (BOX - 1))) ** 2 + 0.01
    return energy / (energy + FAINT_TEXTURE**2)
