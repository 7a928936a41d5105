"""Proposes where an unseen target may be, from one coarse tile of the picture at a time."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.box import Box
from rgbt_tracking.rig.peaks import around, highest
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.modality import THUMBNAIL, ModalityModel
from rgbt_tracking.tracking.appearance.model import AppearanceModel
from rgbt_tracking.tracking.region import Region

DETAIL = (THUMBNAIL - 2) / BOX  # tile pixels for each cell
TILE = 8 * THUMBNAIL  # pixels along a tile's side
SCALES = 1, 0.75, 1, 1, 1.33  # in turn, once the target may have changed its distance


class WideSearch:
    """Every other turn goes to the tile around the prediction; the rest sweep the picture."""

    def __init__(self) -> None:
        self._turn = 0
        self._tried: deque[complex] = deque(maxlen=8)  # proposals that aren't made again

    def reset(self) -> None:
        self._tried.clear()

    def propose(
        self,
        model: AppearanceModel,
        cameras: Cameras,
        expected: Box,
        known: Iterable[complex],
        sweeps: bool,
    ) -> Box | None:
        """A box like the expected one, away from the `known` places."""
        self._turn += 1
        bounds = cameras.viewpoint.box_from_picture(cameras.frame.bounds)
        scale = SCALES[self._turn % len(SCALES)] if sweeps else 1
        width, height = scale * expected.width, scale * expected.height
        across, down = width / (BOX * DETAIL), height / (BOX * DETAIL)
        sweep = self._turn // 2 if self._turn % 2 and sweeps else None
        x, columns, sweep = _tile(expected.center[0] - bounds.x, bounds.width, across, sweep)
        y, rows, _ = _tile(expected.center[1] - bounds.y, bounds.height, down, sweep)
        x, y = x + bounds.x, y + bounds.y
        margins = (round(pixels / DETAIL - BOX) // 2 for pixels in (columns, rows))
        region = Region(complex(x, y), width, height, *margins)
        if not model.aim(cameras, Box.around(x, y, width, height)):
            return None
        scores = np.zeros((rows, columns), np.float32)
        for camera in cameras.consulted:
            if cameras.weights[camera] > 0.15:
                modality = model.modalities[camera]
                tile = modality.normalizer.apply(cameras.cut(camera, region, DETAIL))
                scores += cameras.weights[camera] * _resemblance(tile, modality)
        corner, edge = region.center - complex(columns * across, rows * down) / 2, THUMBNAIL // 2
        for tried in (*self._tried, *known):
            offset = tried - corner
            scores[around(int(offset.imag / down), int(offset.real / across), edge)] = -9
        row, column = highest(scores[edge:-edge, edge:-edge])
        center = corner + complex((column + edge) * across, (row + edge) * down)
        self._tried.append(center)
        return Box.around(center.real, center.imag, width, height)


def _tile(
    near: float, length: float, step: float, sweep: int | None
) -> tuple[float, int, int | None]:
    """Along one axis: a tile's centre and its pixels, and what is left of the sweep's count."""
    pixels = min(TILE, 2 * math.ceil(length / step / 2) + THUMBNAIL)
    reach = min((pixels - THUMBNAIL) * step, length)
    if sweep is not None:
        tiles = math.ceil(length / reach)
        sweep, index = divmod(sweep, tiles)
        near = (index + 0.5) * length / tiles
    return min(max(near, reach / 2), length - reach / 2), pixels, sweep


def _resemblance(tile: Window, modality: ModalityModel) -> Floats:
    """Up to 1 for the target's shading and contrast, plus its likelihood."""
    levels, size = tile[..., 0].astype(np.float32), (THUMBNAIL, THUMBNAIL)
    thumbnail = modality.thumbnail - modality.thumbnail.mean()
    variance = cv2.blur(levels * levels, size) - cv2.blur(levels, size) ** 2
    covariance = cv2.filter2D(levels, -1, thumbnail / thumbnail.size)
    shading = 2 * covariance / (variance + (float(thumbnail.var()) + 1))
    return np.asarray(shading + cv2.blur(modality.likelihood.of(tile), (6, 6)))
