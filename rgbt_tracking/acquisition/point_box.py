"""Grows a point into a box around the object under it.

Segmenting from the point finds a jacket rather than the person. So boxes of every size and shape
around the point are scored as wholes, each kind of contrast in the camera that shows it best.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.acquisition.objectness import Corners, contrasts, side_differences
from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Image, Pair, Size
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.window import warp

WINDOW = 56  # pixels a side
SIZES = (12.0, 14.3, 17.0)  # of the boxes in a window
ZOOM_STEP = 2**0.75  # between windows, which continues `SIZES`
ASPECTS = (0.4, 0.55, 0.75, 1.0, 1.35, 1.8, 2.4, 3.2, 4.0)  # height to width
OFFSETS = (-0.24, -0.12, 0.0, 0.12, 0.24)  # of a box's centre from the point, in box sides
SMALLEST = 6.0  # image pixels
LARGEST, USUAL = 0.6, 0.12  # of the image's shorter side
LAB_GAINS = np.array([0.7, 1.5, 1.5], np.float32)
FINALISTS = 200

# Log-odds, rounded from a logistic fit to labelled footage.
CONTRAST_WEIGHTS = np.array([1.5, 4.5, 7.5])
OFF_CENTER_COST, ASPECT_COST, SIZE_COST, TALL_BONUS = 20.0, 0.3, 0.8, 0.8
MIN_CONTRAST = 1.5  # of the likeliest box
MIN_SIDE_DIFFERENCE = 20.0  # levels; on that footage, boxes that are right have more
OTHER_MOMENT_COST = 1.0


def clearest_box(
    point: tuple[float, float], pairs: Sequence[Pair], camera: Camera, registration: Registration
) -> tuple[int, Box]:
    """For a point that was picked on one of `pairs`, most likely the first: which, and the box.

    The point and the box are in `camera`'s pixels; COLOR stands for the tracks' pixels.
    """
    grown = [
        (found[0] - OTHER_MOMENT_COST * bool(index), index, found[1])
        for index, pair in enumerate(pairs)
        if (found := _grown(point, pair, camera, registration))
    ]
    if not grown:
        raise InputError(f"nothing stands out at {point[0]:.0f},{point[1]:.0f}; give a box instead")
    return max(grown)[1:]


def _grown(
    point: tuple[float, float], pair: Pair, camera: Camera, registration: Registration
) -> tuple[float, Box] | None:
    """The likeliest object's log-odds and box; None if it is not distinct."""
    size = (registration.thermal_size if camera == Camera.THERMAL else registration.size) or (0, 0)
    views = _views(point, pair, camera, registration)
    corners = _candidates()
    boxes: list[NDArray[np.float64]] = []
    contrast = []
    zoom = max(SMALLEST, min(size) / 100) / SIZES[0]
    while not boxes or zoom * SIZES[0] < LARGEST * min(size):
        origin = np.subtract(point, zoom * WINDOW / 2)
        to_pixels = np.array([[zoom, 0, origin[0]], [0, zoom, origin[1]], [0, 0, 1]])
        windows = [_window(image, to_image @ to_pixels) for image, to_image in views]
        best = np.max([contrasts(window, corners) for window in windows], axis=0)
        near, far = (corner.T * zoom + origin for corner in (corners[:2], corners[2:]))
        fits = (near >= -zoom).all(axis=1) & (far <= np.add(size, zoom)).all(axis=1)
        boxes.append(np.hstack([near, far - near])[fits])
        contrast.append((CONTRAST_WEIGHTS @ best)[fits])
        zoom *= ZOOM_STEP
    candidates, contrasts_found = np.vstack(boxes), np.concatenate(contrast)
    scores = contrasts_found + _prior(candidates, point, size)
    if not len(scores) or contrasts_found[scores.argmax()] < MIN_CONTRAST:
        return None
    box = _consensus(candidates, scores)
    return (float(scores.max()), box) if _is_bounded(box, views, size) else None


def _is_bounded(box: Box, views: list[tuple[Image, NDArray[np.float64]]], size: Size) -> bool:
    """Ground runs on through two sides of a box or more; an object through one at most."""
    x, y, width, height = Box.around(*box.center, 1.5 * box.width, 1.5 * box.height)
    to_pixels = np.array([[width / WINDOW, 0, x], [0, height / WINDOW, y], [0, 0, 1]])
    sides = [side_differences(_window(image, to_image @ to_pixels)) for image, to_image in views]
    at_edge = np.array([x < 0, x + width > size[0], y < 0, y + height > size[1]])
    return bool((at_edge | (np.max(sides, axis=0) >= MIN_SIDE_DIFFERENCE)).sum() >= 3)


def _views(
    point: tuple[float, float], pair: Pair, camera: Camera, registration: Registration
) -> list[tuple[Image, NDArray[np.float64]]]:
    """Each image that shows the point, with the 3x3 map to it from the point's pixels."""
    is_thermal = camera == Camera.THERMAL
    x, y = registration.from_thermal(*point) if is_thermal else point
    to_thermal = np.vstack([registration.affine_at(x, y), (0, 0, 1)])
    maps = (np.linalg.inv(to_thermal), np.eye(3)) if is_thermal else (np.eye(3), to_thermal)
    views = []
    for each, image, to_image in zip(Camera, pair.images, maps):
        u, v, _ = to_image @ (*point, 1)
        if image is not None and 0 <= u <= image.shape[1] and 0 <= v <= image.shape[0]:
            views.append((image if each == Camera.COLOR else readable(image), to_image))
    if not views:
        raise InputError(f"no camera shows {point[0]:.0f},{point[1]:.0f} at that moment")
    return views


def _window(image: Image, to_image: NDArray[np.float64]) -> Floats:
    (a, b, x), (c, d, y), _ = to_image.tolist()
    window = warp(image, (a, b, x, c, d, y), (WINDOW, WINDOW))
    if window.ndim == 3:
        return np.asarray(cv2.cvtColor(window, cv2.COLOR_BGR2Lab) * LAB_GAINS)
    return window[..., None].astype(np.float32)


@cache
def _candidates() -> Corners:
    boxes = []
    for size, aspect, right, down in itertools.product(SIZES, ASPECTS, OFFSETS, OFFSETS):
        sides = np.array([size / math.sqrt(aspect), size * math.sqrt(aspect)])
        center = WINDOW / 2 + sides * (right, down)
        boxes.append([*(center - sides / 2), *(center + sides / 2)])
    return np.unique(np.round(boxes).astype(np.int64), axis=0).T


def _prior(
    boxes: NDArray[np.float64], point: tuple[float, float], size: Size
) -> NDArray[np.float64]:
    """People point near the middle, mostly of upright things neither tiny nor huge."""
    sides = boxes[:, 2:]
    off_center = (((point - boxes[:, :2]) / sides - 0.5) ** 2).sum(axis=1)
    tall = np.log(sides[:, 1] / sides[:, 0])
    large = np.log(np.sqrt(sides.prod(axis=1)) / (USUAL * min(size)))
    costs = OFF_CENTER_COST * off_center + ASPECT_COST * tall**2 + SIZE_COST * large**2
    return np.asarray(TALL_BONUS * tall - costs)


def _consensus(boxes: NDArray[np.float64], scores: NDArray[np.float64]) -> Box:
    """The box that overlaps the likely ones most, which is steadier than the single best."""
    best = np.argsort(-scores)[:FINALISTS]
    finalists, odds = boxes[best], np.exp(scores[best] - scores.max())
    agreement = overlap(finalists[:, None], finalists[None]) ** 2 @ odds
    return Box(*finalists[agreement.argmax()].tolist())
