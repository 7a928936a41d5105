"""Checks on what callers hand to the tracker."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import MAX_FRAME_SIDE, check_frame_size
from rgbt_tracking.rig.pair import Camera, Image, Pair, Size

SMALLEST_SIDE = 3  # pixels
SMALLEST_IMAGE = 8  # pixels; a glitch counts as no frame, so that it can't rescale the tracks
_NATIVE_DEPTHS = tuple(map(np.dtype, ("uint8", "uint16", "int16", "float32")))


def checked_pair(pair: Pair) -> Pair:
    """The pair with images that OpenCV takes: one or three channels of a native depth."""
    if not all(map(math.isfinite, (pair.stamp, *pair.lags))):
        raise InputError(f"the stamp must be a finite number of seconds, not {pair.stamp}")
    color, thermal = map(_checked_image, pair.images, Camera)
    if color is pair.color and thermal is pair.thermal and pair.detections is None:
        return pair
    detections = None if pair.detections is None else _checked_detections(pair.detections)
    source = pair.detected_in and checked_pair(replace(pair.detected_in, detections=None))
    return replace(pair, color=color, thermal=thermal, detections=detections, detected_in=source)


def _checked_detections(numbers: ArrayLike) -> Image:
    """The rows that can be boxes. Wrong units are refused, but one broken box costs nothing."""
    try:
        rows = np.asarray(numbers, float)
    except (TypeError, ValueError):
        rows = np.zeros(1)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 5):
        raise InputError("detections are rows of five numbers: x, y, width, height and score")
    rows = rows.reshape(-1, 5)
    if rows.size and ((rows[:, :4] > 0) & (rows[:, :4] < 1)).all():
        raise InputError("detections are in pixels, but these look like shares of the image")
    rows = rows[(np.abs(rows) < 4 * MAX_FRAME_SIDE).all(axis=1) & (rows[:, 2:4] >= 1).all(axis=1)]
    if not ((rows[:, 4] >= 0) & (rows[:, 4] <= 1)).all():
        raise InputError("a detection's score is from 0 to 1")
    return rows


def _checked_image(image: Image | None, camera: Camera) -> Image | None:
    if image is None:
        return None
    name = f"the {camera.name.lower()} image"
    if not isinstance(image, np.ndarray) or image.dtype.kind not in "uif":
        raise InputError(f"{name} must be a NumPy array of numbers, or None")
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name} must be grey or BGR, but its shape is {image.shape}")
    if camera is Camera.COLOR and image.dtype != np.uint8:
        raise InputError(f"{name} must be 8-bit, not {image.dtype}")
    if min(image.shape[:2]) < SMALLEST_IMAGE:
        return None
    check_frame_size(image.shape[1], image.shape[0])
    if image.shape[2:] == (4,):
        image = image[..., :3]
    if image.ndim == 3 and (image.shape[2] == 1 or image.dtype != np.uint8):
        image = image[..., 0] if image.shape[2] == 1 else image.mean(axis=2)
    # OpenCV would copy a strided image on every call.
    return np.ascontiguousarray(image, None if image.dtype in _NATIVE_DEPTHS else np.float32)


def checked_box(numbers: ArrayLike, size: Size) -> Box:
    """The part of a box that lies in an image of this size."""
    try:
        x, y, width, height = map(float, np.asarray(numbers, float))
    except (TypeError, ValueError):
        raise InputError(f"a box is four numbers, x, y, width, height, not {numbers!r}") from None
    name = f"the box {x:g},{y:g},{width:g},{height:g}"
    if not all(map(math.isfinite, (x, y, width, height))):
        raise InputError(f"{name} has a number that is not finite")
    if min(width, height) < SMALLEST_SIDE:
        raise InputError(f"{name} is too small: each side needs {SMALLEST_SIDE} pixels or more")
    left, top = max(x, 0.0), max(y, 0.0)
    width = min(width - (left - x), size[0] - left)
    height = min(height - (top - y), size[1] - top)
    if min(width, height) < SMALLEST_SIDE:
        raise InputError(f"{name} lies outside the {size[0]}x{size[1]} image")
    return Box(left, top, width, height)
