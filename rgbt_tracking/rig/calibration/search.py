"""A coarse search over every likely scale, rotation and shift."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from rgbt_tracking.rig.calibration.edges import correlation, edges_of
from rgbt_tracking.rig.mapping import Matrix, shifting
from rgbt_tracking.rig.pair import Image, Size, size_of

VIEW_RATIOS = np.exp(np.arange(-30, 31) * 0.05)  # the thermal view's width over the colour's
ANGLES = (-8.0, -4.0, 0.0, 4.0, 8.0)  # degrees
NARROWER_VIEW = 80  # px across, where the views are equally wide


def likely_registrations(
    colors: Sequence[Image], thermals: Sequence[Image], count: int
) -> list[Matrix]:
    """The `count` best maps from thermal to colour pixels, the best first."""
    found = [scored for ratio in VIEW_RATIOS for scored in _best_shifts(colors, thermals, ratio)]
    return [matrix for _, matrix in sorted(found, key=lambda scored: -scored[0])[:count]]


def _best_shifts(
    colors: Sequence[Image], thermals: Sequence[Image], ratio: float
) -> Iterator[tuple[float, Matrix]]:
    """For each angle, the best map and how many standard deviations it stands out by."""
    from scipy.fft import next_fast_len

    color_side = NARROWER_VIEW / max(ratio, 1 / ratio) ** 0.5 / min(ratio, 1)
    color_zoom, color_canvas = _shrunk(size_of(colors[0]), color_side)
    zoom, canvas = _shrunk(size_of(thermals[0]), color_side * ratio)
    color_edges = edges_of(colors, color_zoom, color_canvas)
    # Half of the narrower view may hang over the wider one's edge.
    period = np.array(
        [next_fast_len(max(a, b) + min(a, b) // 2) for a, b in zip(color_canvas, canvas)]
    )
    centred = np.subtract(color_canvas, canvas) / 2
    for angle in ANGLES:
        turn = cv2.getRotationMatrix2D((canvas[0] / 2, canvas[1] / 2), angle, 1)
        laid = np.vstack([turn, (0, 0, 1)]) @ zoom
        scores = correlation(color_edges, edges_of(thermals, laid, canvas), (period[1], period[0]))
        _, best, _, at = cv2.minMaxLoc(scores)
        shift = (at - centred + period / 2) % period - period / 2 + centred
        yield (
            best / (float(scores.std()) + 1e-9),
            np.linalg.inv(color_zoom) @ shifting(*shift) @ laid,
        )


def _shrunk(size: Size, longer_side: float) -> tuple[Matrix, Size]:
    zoom = longer_side / max(size)
    return np.diag([zoom, zoom, 1]), (max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom)))
