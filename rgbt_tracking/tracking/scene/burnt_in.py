"""Finds a crosshair that the camera has drawn into its picture, and paints it out."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Image
from rgbt_tracking.rig.peaks import highest

ARM = 8  # pixels of thin, straight line on each side of the centre
REACH = 100  # pixels around the box, within which labels in the same ink go too
INK_TOLERANCE = 40  # levels that compression may add


class BurntIn(NamedTuple):
    """The overlay's pixels, and the nearest clear pixel to each."""

    shape: tuple[int, ...]
    covered: tuple[Image, ...]
    clear: tuple[Image, ...]

    def erased(self, image: Image) -> Image:
        if image.shape != self.shape:
            return image
        clean = image.copy()
        clean[self.covered] = image[self.clear]
        return clean


def find_crosshair(image: Image, box: Box) -> BurntIn | None:
    """Thin lines in one pure colour that cross in or beside the box."""
    left, top = (max(int(start) - REACH, 0) for start in box[:2])
    part = image[
        top : max(int(box.y + box.height) + REACH, 0), left : max(int(box.x + box.width) + REACH, 0)
    ]
    if image.dtype != np.uint8 or not part.size:
        return None
    grey = part if part.ndim == 2 else cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)
    relief = cv2.absdiff(grey, cv2.medianBlur(grey, 7))
    inks = itertools.product((255, 0), repeat=3 if image.ndim == 3 else 1)
    # Exact ink shows even on a bright scene. Compressed ink must stand out from it.
    for ink, tolerance in itertools.product(inks, (1, INK_TOLERANCE)):
        inked = cv2.inRange(part, *(np.add(ink, sign * tolerance, dtype=float) for sign in (-1, 1)))
        if cv2.countNonZero(inked) < 4 * ARM:
            continue
        thin = cv2.morphologyEx(inked, cv2.MORPH_TOPHAT, np.ones((5, 5), np.uint8)) > 0
        if center := _crossing(
            inked, thin & (relief > tolerance), box._replace(x=box.x - left, y=box.y - top)
        ):
            # Where the lines run over something as bright, they only show once it has moved.
            down = abs(np.arange(len(thin)) - center[0])[:, None]
            across = abs(np.arange(thin.shape[1]) - center[1])
            lines = (np.minimum(down, across) <= 2) & (np.maximum(down, across) < 4 * ARM)
            mask = thin | (lines & (inked > 0))
            if tolerance > 1:
                mask = cv2.dilate(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
            covered, clear = (np.add(each, [[top], [left]]) for each in _with_nearest_clear(mask))
            return BurntIn(image.shape, tuple(covered), tuple(clear))
    return None


def _with_nearest_clear(mask: Image) -> tuple[Image, Image]:
    """Rows and columns: of the mask's pixels, and of the nearest pixel outside it to each."""
    labels = cv2.distanceTransformWithLabels(
        mask.astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return np.argwhere(mask).T, np.argwhere(~mask)[labels[mask].astype(int) - 1].T


def _crossing(inked: Image, thin: Image, box: Box) -> tuple[int, int] | None:
    """The row and column near the box with an arm on all four sides. The middle may be open."""
    has_arms, counts = np.ones(thin.shape, bool), []
    for shape in ((1, ARM), (ARM, 1)):
        line = cv2.erode(inked, np.ones(shape, np.uint8))
        span = tuple(3 * side if side > 1 else 1 for side in shape)
        for anchor in ((0, 0), (span[1] - 1, span[0] - 1)):
            has_arms &= cv2.dilate(line, np.ones(span, np.uint8), anchor=anchor) > 0
        window = 2 * span[1] - 1, 2 * span[0] - 1
        counts.append(
            cv2.boxFilter((thin & (line > 0)).astype(np.uint8), -1, window, normalize=False)
        )
    rows, columns = np.arange(len(thin))[:, None], np.arange(thin.shape[1])
    is_near = (abs(columns - box.center[0]) < box.width / 2 + 3 * ARM) & (
        abs(rows - box.center[1]) < box.height / 2 + 3 * ARM
    )
    clarity = (counts[0] + counts[1]) * (has_arms & is_near & (np.minimum(*counts) >= ARM / 2))
    return highest(clarity) if clarity.max() >= 2.5 * ARM else None
