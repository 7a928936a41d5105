"""Proposes where an unseen target may be, from one coarse tile of the frame at a time."""

from __future__ import annotations

import math
from collections import deque

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.peaks import around, highest
from rgbt_tracking.tracking.appearance.modality import GLIMPSE, ModalityModel
from rgbt_tracking.tracking.follower import Follower
from rgbt_tracking.tracking.region import Region, scaled
from rgbt_tracking.tracking.scene.context import FrameContext

DETAIL = 0.5  # tile pixels for each cell
TILE = 80  # pixels along a tile's side
NEARBY_TIME = 0.3  # seconds for which only the tile around the prediction is searched
REMEMBERED = 8  # proposals that aren't made again
LEAST_WEIGHT = 0.15


class Search:
    """Every other turn goes to the tile around the prediction; the rest sweep the frame."""

    def __init__(self) -> None:
        self._turn = 0
        self._tried: deque[complex] = deque(maxlen=REMEMBERED)

    def propose(self, frame: FrameContext, follower: Follower) -> complex:
        self._turn += 1
        step = follower.size / (BOX * DETAIL)
        sweep = self._turn // 2 if self._turn % 2 and follower.motion.unseen > NEARBY_TIME else None
        predicted = follower.motion.center
        x, columns, sweep = _tile(predicted.real, frame.size[0], step.real, sweep)
        y, rows, _ = _tile(predicted.imag, frame.size[1], step.imag, sweep)
        margins = (round(pixels / DETAIL - BOX) // 2 for pixels in (columns, rows))
        region = Region(complex(x, y), follower.size, *margins)

        cameras, scores = follower.cameras, np.zeros((rows, columns), np.float32)
        for camera in cameras.consulted:
            if cameras.weights[camera] > LEAST_WEIGHT:
                sight = cameras.modalities[camera]
                tile = sight.normalizer.apply(cameras.cut(frame, camera, region, DETAIL))
                scores += cameras.weights[camera] * _resemblance(tile, sight)
        corner = region.center - scaled(complex(columns, rows), step) / 2
        for tried in (*self._tried, predicted):
            offset = tried - corner
            scores[around(int(offset.imag / step.imag), int(offset.real / step.real), 5)] = -9
        row, column = highest(scores)
        self._tried.append(corner + scaled(complex(column, row), step))
        return self._tried[-1]


def _tile(
    near: float, length: int, step: float, sweep: int | None
) -> tuple[float, int, int | None]:
    """Along one axis: a tile's centre and its pixels, and what is left of the sweep's count."""
    pixels = min(TILE, 2 * math.ceil(length / step / 2) + GLIMPSE)
    reach = min((pixels - GLIMPSE) * step, length)
    if sweep is not None:
        tiles = math.ceil(length / reach)
        sweep, index = divmod(sweep, tiles)
        near = (index + 0.5) * length / tiles
    return min(max(near, reach / 2), length - reach / 2), pixels, sweep


def _resemblance(tile: Window, sight: ModalityModel) -> Floats:
    """Up to 1 for the target's shading and contrast, plus its likelihood."""
    levels, size = tile[..., 0].astype(np.float32), (GLIMPSE, GLIMPSE)
    glimpse = sight.glimpse - sight.glimpse.mean()
    variance = cv2.blur(levels * levels, size) - cv2.blur(levels, size) ** 2
    covariance = cv2.filter2D(levels, -1, glimpse / glimpse.size)
    shading = 2 * covariance / (variance + (float(glimpse.var()) + 1))
    return np.asarray(shading + cv2.blur(sight.likelihood.of(tile), (6, 6)))
