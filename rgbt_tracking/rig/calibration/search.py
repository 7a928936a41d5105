"""A coarse search over every likely scale, rotation and shift."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from rgbt_tracking.rig.calibration.edges import correlation, edges_of, shrunk_to, spectra_of
from rgbt_tracking.rig.geometry.mapping import Matrix, scaling, shifting
from rgbt_tracking.rig.pair import Image, size_of

VIEW_RATIOS = np.exp(np.arange(-30, 31) * 0.05)  # the thermal view's width over the colour's
ANGLES = (-8.0, -4.0, 0.0, 4.0, 8.0)  # degrees
BLACK = 16
WIDEST_VIEW = 192  # px across; no ratio takes more
NARROWER_VIEW = 80  # px across, where the views are equally wide


def likely_registrations(
    colors: Sequence[Image], thermals: Sequence[Image], count: int
) -> list[Matrix]:
    """The `count` best maps from thermal to colour pixels, the best first."""
    colors, from_color = _with_side(colors, WIDEST_VIEW)
    thermals, cropping = _without_margins(thermals)
    thermals, from_thermal = _with_side(thermals, WIDEST_VIEW)
    from_thermal = from_thermal @ cropping
    found = [scored for ratio in VIEW_RATIOS for scored in _best_shifts(colors, thermals, ratio)]
    found.sort(key=lambda scored: -scored[0])
    return [np.linalg.inv(from_color) @ matrix @ from_thermal for _, matrix in found[:count]]


def _best_shifts(
    colors: Sequence[Image], thermals: Sequence[Image], ratio: float
) -> Iterator[tuple[float, Matrix]]:
    """For each angle, the best map and how many standard deviations it stands out by."""
    from scipy.fft import next_fast_len

    color_side = NARROWER_VIEW / max(ratio, 1 / ratio) ** 0.5 / min(ratio, 1)
    colors, from_color = _with_side(colors, color_side)
    thermals, from_thermal = _with_side(thermals, color_side * ratio)
    color_size, size = size_of(colors[0]), size_of(thermals[0])
    # Half of the narrower view may hang over the wider one's edge.
    width, height = (next_fast_len(max(a, b) + min(a, b) // 2) for a, b in zip(color_size, size))
    period, centred = np.array([width, height]), np.subtract(color_size, size) / 2
    color = spectra_of(edges_of(colors, np.eye(3), color_size), (width, height))
    for angle in ANGLES:
        turn = np.vstack([cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle, 1), (0, 0, 1)])
        scores = correlation(color, spectra_of(edges_of(thermals, turn, size), (width, height)))
        _, best, _, at = cv2.minMaxLoc(scores)
        shift = (at - centred + period / 2) % period - period / 2 + centred
        matrix = np.linalg.inv(from_color) @ shifting(*shift) @ turn @ from_thermal
        yield best / (float(scores.std()) + 1e-9), matrix


def _without_margins(images: Sequence[Image]) -> tuple[list[Image], Matrix]:
    """Some cameras pad their picture with black, which would take up the search's few pixels."""
    x, y, width, height = cv2.boundingRect((np.max(images, axis=0) > BLACK).astype(np.uint8))
    if width * height == 0 or 2 * width * height > images[0].size:
        return list(images), np.eye(3)
    return [image[y : y + height, x : x + width] for image in images], shifting(-x, -y)


def _with_side(images: Sequence[Image], longer_side: float) -> tuple[list[Image], Matrix]:
    """The images resized, and the map to their new pixels."""
    size = size_of(images[0])
    width, height = (max(1, round(side * longer_side / max(size))) for side in size)
    return shrunk_to(images, (width, height)), scaling(size, (width, height))
