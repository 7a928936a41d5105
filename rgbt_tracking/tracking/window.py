"""Cuts a window around a target out of one camera's image."""

from __future__ import annotations

import math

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
    columns, rows = (round((BOX + 2 * margin) * detail) for margin in region[3:])
    across = viewpoint.across * (region.width / (BOX * detail))
    down = viewpoint.down * (region.height / (BOX * detail))
    corner = viewpoint.to_picture(region.center) - (across * columns + down * rows) / 2
    to_image = across.real, down.real, corner.real, across.imag, down.imag, corner.imag
    return warp(image, to_image, (columns, rows))


def warp(image: Image, to_image: Affine, size: Size) -> Image:
    """Resample the part of the image that `to_image` maps the window onto.

    Coordinates count from pixel corners. The cost depends on `size` alone.
    """
    a, b, x, c, d, y = to_image
    width, height = size
    left, right = _span(x, a * width, b * height, image.shape[1])
    top, bottom = _span(y, c * width, d * height, image.shape[0])
    part = image[top:bottom, left:right]
    step_x, step_y = max(math.hypot(a, b), 1), max(math.hypot(c, d), 1)
    kx = ky = 1.0
    if max(step_x, step_y) > ALIASING_STEP / 4:
        small = math.ceil((right - left) / step_x), math.ceil((bottom - top) / step_y)
        if max(step_x, step_y) > ALIASING_STEP:
            # Averaging four samples for each window pixel keeps fine texture from aliasing.
            part = cv2.resize(part, (2 * small[0], 2 * small[1]))
        part = cv2.resize(part, small)
        kx, ky = small[0] / (right - left), small[1] / (bottom - top)
    if part.ndim == 2:
        part = brightness(part)
    matrix = [
        [a * kx, b * kx, (x - left + (a + b) / 2) * kx - 0.5],
        [c * ky, d * ky, (y - top + (c + d) / 2) * ky - 0.5],
    ]
    return cv2.warpAffine(
        part, np.array(matrix), size, flags=_WARP, borderMode=cv2.BORDER_REPLICATE
    )


def _span(start: float, across: float, down: float, length: int) -> tuple[int, int]:
    """The pixels that a window covers along one axis. OpenCV 4.5 can't resize fewer than two."""
    middle, half = start + (across + down) / 2, (abs(across) + abs(down)) / 2
    first = max(min(int(middle - half) - 1, length - 2), 0)
    return first, min(max(int(middle + half) + 2, first + 2), length)
