"""Cuts windows around boxes out of one camera's image."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats
from rgbt_tracking.rig.pair import Image, Size
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint

Affine = tuple[float, float, float, float, float, float]
ALIASING_STEP = 12.0  # image pixels for each window pixel
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def brightness(image: Image) -> Floats:
    """One float channel with no NaN or infinity in it."""
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    levels = image.astype(np.float32)
    if image.dtype.kind == "f" and not (valid := np.abs(levels) < 1e15).all():
        levels[~valid] = np.median(levels[valid]) if valid.any() else 0
    return levels


def correlation(first: Floats, second: Floats) -> float:
    first, second = first - cv2.mean(first)[0], second - cv2.mean(second)[0]
    return float(np.vdot(first, second)) / (cv2.norm(first) * cv2.norm(second) + 1e-20)


def cut(image: Image, viewpoint: Viewpoint, region: Region, detail: float) -> Image:
    """The region's window, at `detail` pixels to a cell."""
    return warp(image, *_placement(viewpoint, region, detail))


def cut_all(image: Image, places: Sequence[tuple[Viewpoint, Region]]) -> Image:
    """Windows with the same margins, one below the other, at one pixel to a cell.

    They are sampled in one call, and may alias, which does a histogram no harm.
    """
    to_images, sizes = zip(*(_placement(viewpoint, region, 1) for viewpoint, region in places))
    rows = np.array(to_images, np.float32).reshape(-1, 2, 3).swapaxes(0, 1)
    x, y = (rows @ _pixel_centers(sizes[0]) - 0.5).reshape(2, -1, sizes[0][0])
    windows = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return brightness(windows) if windows.ndim == 2 else windows


@lru_cache(maxsize=4)
def _pixel_centers(size: Size) -> Floats:
    y, x = np.indices(size[::-1], np.float32).reshape(2, -1) + 0.5
    return np.array([x, y, np.ones_like(x)])


def _placement(viewpoint: Viewpoint, region: Region, detail: float) -> tuple[Affine, Size]:
    center, width, height, margin_x, margin_y = region
    columns, rows = round((BOX + 2 * margin_x) * detail), round((BOX + 2 * margin_y) * detail)
    across = viewpoint.across * (width / (BOX * detail))
    down = viewpoint.down * (height / (BOX * detail))
    corner = viewpoint.to_picture(center) - (across * columns + down * rows) / 2
    to_image = across.real, down.real, corner.real, across.imag, down.imag, corner.imag
    return to_image, (columns, rows)


def warp(image: Image, to_image: Affine, size: Size) -> Image:
    """Resample the part of the image that `to_image` maps the window onto.

    Coordinates count from pixel corners. Grey comes out as floats.
    The cost depends on `size` alone.
    """
    a, b, x, c, d, y = to_image
    width, height = size
    left, right = _span(x, a * width, b * height, image.shape[1])
    top, bottom = _span(y, c * width, d * height, image.shape[0])
    part = image[top:bottom, left:right]
    step_x, step_y = max(math.hypot(a, b), 1), max(math.hypot(c, d), 1)
    kx = ky = 1.0
    if max(step_x, step_y) > ALIASING_STEP:
        # Averaging four samples for each window pixel keeps fine texture from aliasing.
        small = math.ceil((right - left) / step_x), math.ceil((bottom - top) / step_y)
        part = cv2.resize(cv2.resize(part, (2 * small[0], 2 * small[1])), small)
        kx, ky = small[0] / (right - left), small[1] / (bottom - top)
    # Whole levels are too coarse for an enlarged part. A large one costs less to convert later.
    is_converted = part.ndim == 2 and part.size < 4 * width * height
    matrix = [
        [a * kx, b * kx, (x - left + (a + b) / 2) * kx - 0.5],
        [c * ky, d * ky, (y - top + (c + d) / 2) * ky - 0.5],
    ]
    window = cv2.warpAffine(
        brightness(part) if is_converted else part,
        np.array(matrix),
        size,
        flags=_WARP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return window if is_converted or window.ndim == 3 else brightness(window)


def _span(start: float, across: float, down: float, length: int) -> tuple[int, int]:
    """The pixels that a window covers along one axis. OpenCV 4.5 can't resize fewer than two."""
    middle, half = start + (across + down) / 2, (abs(across) + abs(down)) / 2
    first = max(min(int(middle - half) - 1, length - 2), 0)
    return first, min(max(int(middle + half) + 2, first + 2), length)
