"""One camera's model of one target, beside the algorithm's own."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.peaks import around, highest_elsewhere
from rgbt_tracking.tracking.appearance import edges, gradient_template, likelihood
from rgbt_tracking.tracking.appearance.normalizer import IntensityNormalizer
from rgbt_tracking.tracking.appearance.reliability import QUICK_RATE, Reading, Reliability
from rgbt_tracking.tracking.region import Region, crop

THUMBNAIL = 10  # pixels along the side of the small picture that the wide search looks for
FAINT_TEXTURE = 25.0  # window levels between neighbouring cells; smoke and shadow have less


class ModalityModel:
    def __init__(self, camera: Camera, pixels: Image, region: Region, detail: int) -> None:
        """`pixels` is a window with the target in its centre."""
        self._detail = detail
        self.reliability = Reliability()
        self.normalizer = IntensityNormalizer(camera, self._surroundings(pixels, region))
        near, wide = self._crops(self.normalizer.apply(pixels), region)
        self.template = gradient_template.GradientTemplate(near)
        self.likelihood = likelihood.Likelihood(wide)
        self.thumbnail = _thumbnail(near)
        self.clarity = 0.0  # how well the target's shape and levels show, from 0 to 1

    def adapted(self, pixels: Image, region: Region) -> Window:
        """A window that has the target in its centre, in 8 bits that follow its levels."""
        self.normalizer.adapt(self._surroundings(pixels, region))
        return self.normalizer.apply(pixels)

    def learn(self, window: Window, region: Region) -> Floats:
        """Returns the likelihood of the cells in and around the box."""
        near, wide = self._crops(window, region)
        self.template.learn(near)
        self.likelihood.learn(wide)
        self.thumbnail += QUICK_RATE * (_thumbnail(near) - self.thumbnail)
        rough = _roughness(near)
        texture = rough**2 / (rough**2 + FAINT_TEXTURE**2)
        self.clarity = (self.likelihood.separation + 0.02) * texture
        return self.likelihood.of(wide)

    def cells(self, window: Image) -> Window:
        """The window at one pixel for each cell."""
        if self._detail == 1:
            return window
        height, width = window.shape[0] // self._detail, window.shape[1] // self._detail
        return np.asarray(cv2.resize(window, (width, height)), np.uint8).reshape(height, width, -1)

    def box_likelihoods(self, cells: Window) -> Floats:
        """The mean likelihood in every box, laid out like the algorithm's scores."""
        centers = slice(BOX // 2, 1 - BOX // 2)
        return np.asarray(cv2.blur(self.likelihood.of(cells), (BOX - 2, BOX - 2))[centers, centers])

    def read(self, scores: Floats, row: int, column: int, template: float) -> Reading:
        """What this camera says about the box at a cell of its own score map."""
        here, floor = float(scores[around(row, column, 2)].max()), cv2.mean(scores)[0]
        elsewhere = scores.item(highest_elsewhere(scores, row, column, BOX // 3))
        return self.reliability.read(floor, here - floor, here - elsewhere, template)

    def _crops(self, window: Window, region: Region) -> tuple[Window, Window]:
        cells, corner = self.cells(window), (region.margin_y, region.margin_x)
        return crop(cells, *corner, gradient_template.MARGIN), crop(cells, *corner, edges.MARGIN)

    def _surroundings(self, pixels: Image, region: Region) -> Image:
        x, y = ((margin - gradient_template.MARGIN) * self._detail for margin in region[3:])
        return pixels[y:-y, x:-x]


def _thumbnail(near: Window) -> Floats:
    return cv2.resize(near[2:-2, 2:-2, 0], (THUMBNAIL, THUMBNAIL)).astype(np.float32)


def _roughness(near: Window) -> float:
    """The mean step in brightness between the box's neighbouring cells. It is never 0."""
    box = np.ascontiguousarray(gradient_template.boxed(near))
    down = cv2.norm(box[1:], box[:-1], cv2.NORM_L1)
    return (down + cv2.norm(box[:, 1:], box[:, :-1], cv2.NORM_L1)) / (BOX * (BOX - 1) * 2) + 0.1
