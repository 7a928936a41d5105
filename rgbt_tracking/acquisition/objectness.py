"""How much each box in a small window looks like one whole object, by three kinds of contrast."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.algorithms.interface import Floats

Corners = NDArray[np.int64]  # left, top, right and bottom, each for N boxes

RING = 3  # window pixels of surroundings
BINS = 8
EDGE_FLOOR = 2.0  # levels of 255; fainter edges are noise
RANGE_FLOOR = 24.0


def contrasts(window: Floats, boxes: Corners) -> Floats:
    """3 x N: edges that end at the box, area that edges enclose, and colour or heat.

    `window` is rows x columns x channels, in levels of about 0 to 255.
    """
    across, down = (
        np.linalg.norm(cv2.Sobel(window, -1, *order, ksize=1).reshape(window.shape), axis=2)
        for order in ((1, 0), (0, 1))
    )
    edges = np.hypot(across, down)
    floor = EDGE_FLOOR + 0.2 * float(edges.mean())
    ending = _edges_ending(across + floor, down + floor, boxes)
    inside, around = _inside_and_around(_flooded(edges)[..., None], boxes)
    enclosed = ((inside - around) / (inside + around + floor))[:, 0]
    return np.array([ending, enclosed, _histogram_distance(window, boxes)])


def side_differences(window: Floats) -> Floats:
    """How unlike its middle each side is, in levels, of a window that is a box and half as much."""
    side = len(window)
    middle, rim = slice(side // 3, side - side // 3), side // 7
    parts = (
        window[middle, middle],
        window[middle, :rim],
        window[middle, -rim:],
        window[:rim, middle],
        window[-rim:, middle],
    )
    levels = np.array([np.percentile(part, (10, 50, 90), axis=(0, 1)) for part in parts])
    return np.asarray(np.abs(levels[1:] - levels[0]).max(axis=(1, 2)))


def _edges_ending(across: Floats, down: Floats, boxes: Corners) -> Floats:
    """A box around a mere part, such as a jacket, has edges that run on through its sides."""
    left, top, right, bottom = boxes
    wide, tall = np.maximum((right - left) // 4, 2), np.maximum((bottom - top) // 4, 2)
    level, upright = _integral(down[..., None]), _integral(across[..., None])
    sides = (
        (level, (left, top, left + wide, bottom), (left - RING, top, left - 1, bottom)),
        (level, (right - wide, top, right, bottom), (right + 1, top, right + RING, bottom)),
        (upright, (left, top, right, top + tall), (left, top - RING, right, top - 1)),
        (upright, (left, bottom - tall, right, bottom), (left, bottom + 1, right, bottom + RING)),
    )
    ratios = []
    for integral, inner, outer in sides:
        (within, area), (beyond, outer_area) = (
            _sums(integral, np.array(strip)) for strip in (inner, outer)
        )
        ratios.append(np.log(within / area * outer_area / beyond)[:, 0])
    return np.asarray(np.mean(ratios, axis=0))


def _flooded(edges: Floats) -> Floats:
    """The weakest edge that each pixel must cross to leave the window: high inside an outline."""
    level = edges.copy()
    level[1:-1, 1:-1] = np.inf
    for turn in range(8):
        water, ground = np.rot90(level, turn), np.rot90(edges, turn)
        for row in range(1, len(water)):
            np.minimum(water[row], np.maximum(water[row - 1], ground[row]), out=water[row])
    return level


def _histogram_distance(window: Floats, boxes: Corners) -> Floats:
    """Chi-squared between the box and its surroundings, in the channel where it is largest."""
    low, high = window.min(axis=(0, 1)), window.max(axis=(0, 1))
    position = (window - low) * ((BINS - 1) / (high - low + RANGE_FLOOR))
    shares = np.maximum(1 - abs(position[..., None] - np.arange(BINS, dtype=np.float32)), 0)
    inside, around = _inside_and_around(shares.reshape(*window.shape[:2], -1), boxes)
    terms = (inside - around) ** 2 / (inside + around + 1e-4)
    return np.asarray(terms.reshape(len(terms), -1, BINS).sum(axis=2).max(axis=1) / 2)


def _inside_and_around(maps: Floats, boxes: Corners) -> tuple[Floats, Floats]:
    integral = _integral(maps)
    inside, area = _sums(integral, boxes)
    both, whole = _sums(integral, boxes + np.array([[-RING], [-RING], [RING], [RING]]))
    return inside / area, (both - inside) / (whole - area)


def _integral(maps: Floats) -> Floats:
    total = cv2.integral(np.ascontiguousarray(maps, np.float32), sdepth=cv2.CV_32F)
    return np.asarray(total, np.float32).reshape(*total.shape[:2], -1)


def _sums(integral: Floats, boxes: Corners) -> tuple[Floats, Floats]:
    """Each box's sum by channel, and its area."""
    left, top, right, bottom = boxes
    sums = integral[bottom, right] - integral[top, right] - integral[bottom, left]
    return sums + integral[top, left], ((right - left) * (bottom - top))[:, None]
