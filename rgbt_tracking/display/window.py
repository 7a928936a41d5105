"""A window that takes clicks and keys."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Image

ENTER, ESCAPE, BACKSPACE = (10, 13, 32), 27, (8, 127)


@contextmanager
def window(
    title: str, on_mouse: Callable[[int, int, int, int, object], None], instead: str
) -> Iterator[Callable[[Image], int]]:
    """A function that shows a picture and returns the key pressed: Escape once it is closed."""
    # Qt aborts the whole process when it finds no display, so look first.
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise InputError(f"there is no display to open a window on; {instead}")
    try:
        cv2.namedWindow(title, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
    except cv2.error:
        raise InputError(f"this OpenCV build has no windows; {instead}") from None

    def show(picture: Image) -> int:
        cv2.imshow(title, picture)
        key = cv2.waitKey(30)
        try:
            return ESCAPE if cv2.getWindowProperty(title, cv2.WND_PROP_AUTOSIZE) < 0 else key
        except cv2.error:  # Qt's way of saying that it is closed
            return ESCAPE

    try:
        cv2.setMouseCallback(title, on_mouse)
        yield show
    finally:
        cv2.destroyAllWindows()
