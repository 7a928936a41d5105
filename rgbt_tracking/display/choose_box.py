"""Lets a user draw the first box."""

from __future__ import annotations

import cv2

from rgbt_tracking.box import Box
from rgbt_tracking.display.ruler import in_color
from rgbt_tracking.display.window import ENTER, ESCAPE, window
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import size_of

_TITLE = "Drag a box around the target, then press Enter (Esc cancels)"
_LARGEST_WINDOW = 1280, 800


def choose_box(frame: Frame) -> Box:
    """In the frame's pixels. Not `cv2.selectROI`, which is deaf to Ctrl-C and prints to stdout."""
    picture = in_color(frame)
    zoom = min(room / side for room, side in zip(_LARGEST_WINDOW, size_of(picture), strict=True))
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom)
    corners: list[tuple[int, int]] = []

    def on_mouse(event: int, x: int, y: int, flags: int, _: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            corners[:] = [(x, y), (x, y)]
        elif corners and (flags & cv2.EVENT_FLAG_LBUTTON or event == cv2.EVENT_LBUTTONUP):
            corners[1] = x, y

    with window(_TITLE, on_mouse, "give --box X,Y,W,H, which --first-frame helps to find") as show:
        key = -1
        while not (corners and key in ENTER):
            shown = picture.copy()
            if corners:
                cv2.rectangle(shown, corners[0], corners[1], (90, 230, 60), 2)
            if (key := show(shown)) == ESCAPE:
                raise InputError("no box was drawn")
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return Box(*(round(value / zoom, 1) for value in (left, top, right - left, bottom - top)))
