"""Lets a user draw the first box."""

from __future__ import annotations

import os
import sys

import cv2

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, size_of
from rgbt_tracking.rig.pixels import readable

_TITLE = "Drag a box around the target, then press Enter (Esc cancels)"
_LARGEST_WINDOW = 1280, 800
_ENTER, _ESCAPE = (10, 13, 32), 27


def check_display() -> None:
    """Qt aborts the whole process when it finds no display, so look first."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & {
        name for name, value in os.environ.items() if value
    }:
        raise InputError("there is no display to draw the box on; give it as --box X,Y,W,H")


def choose_box(frame: Frame) -> Box:
    """In the frame's pixels. Not `cv2.selectROI`, which is deaf to Ctrl-C and prints to stdout."""
    picture = readable(frame.image) if frame.camera == Camera.THERMAL else frame.image
    zoom = min(room / side for room, side in zip(_LARGEST_WINDOW, size_of(picture), strict=True))
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom)
    if picture.ndim == 2:
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
    corners: list[tuple[int, int]] = []

    def on_mouse(event: int, x: int, y: int, flags: int, _: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            corners[:] = [(x, y), (x, y)]
        elif corners and (flags & cv2.EVENT_FLAG_LBUTTON or event == cv2.EVENT_LBUTTONUP):
            corners[1] = x, y

    try:
        cv2.namedWindow(_TITLE, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
    except cv2.error:
        raise InputError(
            "this OpenCV build has no windows to draw the box in; give it as --box X,Y,W,H"
        ) from None
    try:
        cv2.setMouseCallback(_TITLE, on_mouse)
        key = -1
        while not (corners and key in _ENTER):
            shown = picture.copy()
            if corners:
                cv2.rectangle(shown, corners[0], corners[1], (90, 230, 60), 2)
            cv2.imshow(_TITLE, shown)
            key = cv2.waitKey(30)
            if key == _ESCAPE or _closed():
                raise InputError("no box was drawn")
    finally:
        cv2.destroyAllWindows()
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return Box(*(round(value / zoom, 1) for value in (left, top, right - left, bottom - top)))


def _closed() -> bool:
    try:
        return cv2.getWindowProperty(_TITLE, cv2.WND_PROP_AUTOSIZE) < 0
    except cv2.error:  # Qt's way of saying so
        return True
