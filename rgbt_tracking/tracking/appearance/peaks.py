"""Searches a window with a model, and measures the cues of its best boxes."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.peaks import around, highest, highest_elsewhere, refined
from rgbt_tracking.tracking.appearance import gradient_template
from rgbt_tracking.tracking.appearance.background import Background
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.model import AppearanceModel
from rgbt_tracking.tracking.appearance.reliability import Reading
from rgbt_tracking.tracking.appearance.signature import FLANK, signatures_of
from rgbt_tracking.tracking.association.candidate import Candidate, PeakCues
from rgbt_tracking.tracking.association.tracklet import FAINT
from rgbt_tracking.tracking.region import Region, crop, resized

LIKELIHOOD_SHARE = 0.3  # beside the algorithm's score
NEARNESS_SHARE = 0.17
RUNNER_UP = 0.55  # of the best box's score
ASPECT_GAIN = 0.4  # a change of shape is mostly a limb that swings back


class Peak(NamedTuple):
    """A candidate, and what the cameras learn from it if it is the target."""

    candidate: Candidate
    readings: dict[Camera, Reading]
    disagreement: complex  # from the anchor camera's own peak to the other's, in boxes
    is_clipped: bool  # it lies on the window's rim, so the real peak may lie beyond


class ScoreMap:
    """The search window around a box, scored in every consulted camera."""

    def __init__(
        self,
        model: AppearanceModel,
        cameras: Cameras,
        background: Background,
        box: Box,
    ) -> None:
        self._model = model
        self._cameras, self._background = cameras, background
        self._region = region = Region.search_window(box)
        self._pixels = {
            c: cameras.cut(c, region, model.algorithm.detail) for c in cameras.consulted
        }
        self._scores, windows = model.score(self._pixels, cameras.weights)
        self._total = self._scores.fused
        self._own: dict[Camera, Floats] = {}
        self._cells: dict[Camera, Window] = {}
        self._likelihoods: dict[Camera, Floats] = {}
        for camera in self._pixels:
            window, own = windows[camera], self._scores.by_camera[camera]
            assert window is not None and own is not None
            self._own[camera] = own
            self._cells[camera] = cells = model.modalities[camera].cells(window)
            self._likelihoods[camera] = likely = model.modalities[camera].box_likelihoods(cells)
            if cameras.settings.likelihood:
                self._total = self._total + (LIKELIHOOD_SHARE * cameras.weights[camera]) * likely

    def peaks(self, uncertainty: float, sought: int) -> list[Peak]:
        """The best box within about `uncertainty` sides of the centre.

        Where a tracklet is `sought`, a strong runner-up comes too.
        """
        total = self._total
        best = highest(total - _remoteness(self._region, uncertainty))
        peaks = [self._peak(*best, sought)]
        if sought >= 0 and self._cameras.settings.look_alikes:
            second = highest_elsewhere(total, *best, BOX // 2)
            level, mean = total.item(second), cv2.mean(total)[0]
            is_strong = level - mean > RUNNER_UP * (total.item(best) - mean)
            if is_strong and level >= total[around(*second, 1)].max():
                peaks.append(self._peak(*second, -1))
        return [peak for peak in peaks if peak]

    def _peak(self, row: int, column: int, sought: int) -> Peak | None:
        """None if it is faint and unsought, outside the picture, or only in blank cameras."""
        cameras, modalities = self._cameras, self._model.modalities
        quick = (
            modalities[c].reliability.quick_similarity(own.item(row, column))
            for c, own in self._own.items()
        )
        if sought < 0 and max(quick) < FAINT:
            return None
        readings, crops, rows, fits = {}, {}, [], gradient_template.NO_MATCH
        nears = [crop(each, row, column, gradient_template.MARGIN) for each in self._cells.values()]
        matches = gradient_template.match([modalities[c].template for c in self._cells], nears)
        for camera, near, match in zip(self._cells, nears, matches):
            reading = modalities[camera].read(
                self._own[camera], row, column, float(match.fits.max())
            )
            readings[camera] = reading
            if cameras.weights[camera] and cameras.counts(camera, reading):
                fits, crops[camera] = fits + cameras.weights[camera] * match.fits, near
                rows.append(self._camera_cues(camera, (row, column), reading, match))
        if not rows:
            return None
        box = self._fitted_box(row, column, fits)
        if not cameras.in_view(complex(*box.center)):
            return None
        weights = [cameras.weights[camera] for camera in crops]
        means = (np.dot(weights, rows) / sum(weights)).tolist()
        main = max(crops, key=cameras.weights.__getitem__)
        place = Region(self._region.center_of(row, column), *self._region[1:])
        cues = PeakCues._make(
            (
                *means,
                min(readings[camera].similarity for camera in crops),
                self._background.correlation(main, place, gradient_template.boxed(crops[main])),
            )
        )
        strips = {camera: self._strip(camera, row, column) for camera in crops}
        candidate = Candidate(box, signatures_of(strips, modalities, 1)[0], cues, sought=sought)
        return Peak(
            candidate, readings, self._disagreement(row, column), self._is_on_rim(row, column)
        )

    def _strip(self, camera: Camera, row: int, column: int) -> Image:
        """The camera's own pixels of a box and its flanks, one for each cell."""
        detail = self._model.algorithm.detail
        rows = self._pixels[camera][detail * row : detail * (row + BOX)]
        columns = np.arange(detail * (column - FLANK), detail * (column + BOX + FLANK))
        return cv2.resize(rows.take(columns, axis=1, mode="clip"), (BOX + 2 * FLANK, BOX))

    def _is_on_rim(self, row: int, column: int) -> bool:
        return row in (0, len(self._total) - 1) or column in (0, self._total.shape[1] - 1)

    def _camera_cues(
        self,
        camera: Camera,
        cell: tuple[int, int],
        reading: Reading,
        match: gradient_template.Match,
    ) -> tuple[float, ...]:
        """The first of the `PeakCues`."""
        modality = self._model.modalities[camera]
        separation = modality.likelihood.separation
        return (
            reading.score / modality.reliability.usual_score,
            reading.margin,
            reading.template / modality.reliability.usual_template,
            match.first,
            (self._likelihoods[camera].item(cell) + 0.05) / (separation + 0.05),
        )

    def _fitted_box(self, row: int, column: int, fits: Floats) -> Box:
        """The gradient template refines the algorithm's place, and gives the size."""
        region, mode = self._region, self._cameras.settings.size
        shift, (wider, taller) = gradient_template.best_fit(fits)
        peak = region.center_of(*refined(self._total, row, column))
        fitted = region.center_of(row + shift.imag, column + shift.real)
        center = fitted + self._model.algorithm.precision * (peak - fitted)
        scale, aspect = (wider + taller) / 2, ASPECT_GAIN * (wider - taller) / 2
        size = resized(region.width, region.height, scale, aspect, mode)
        return Box.around(center.real, center.imag, *size)

    def _disagreement(self, row: int, column: int) -> complex:
        if len(self._own) < 2:
            return 0j
        peaks = []
        for camera in (self._cameras.anchor, self._cameras.other):
            near = self._own[camera][around(row, column, 3)]
            y, x = refined(near, *highest(near))
            peaks.append(complex(x, y))
        return (peaks[1] - peaks[0]) / BOX


@lru_cache(maxsize=64)
def _squares(margin: int) -> Floats:
    return np.arange(-margin, margin + 1, dtype=np.float32) ** 2


def _remoteness(region: Region, uncertainty: float) -> Floats:
    """A heavy-tailed cost on the distance from the window's centre: a clear target still wins."""
    aspect, step = region.width / region.height, 1 / (BOX * uncertainty) ** 2
    across = _squares(region.margin_x) * (step * aspect) + 1
    return NEARNESS_SHARE * np.log(across + _squares(region.margin_y)[:, None] * (step / aspect))
