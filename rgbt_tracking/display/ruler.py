"""A frame at its own size, marked so that a box can be read off it."""

from __future__ import annotations

import cv2

from rgbt_tracking.display.style import write
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image, size_of
from rgbt_tracking.rig.pixels import readable

_STEPS = 50, 100, 200, 500, 1000  # px between numbers
_MARK = (0, 255, 255)


def in_color(frame: Frame) -> Image:
    picture = readable(frame.image) if frame.camera == Camera.THERMAL else frame.image
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture.copy()


def with_rulers(frame: Frame) -> Image:
    """The marks are drawn on the picture, so that a viewer's own coordinates are a box's too."""
    picture = in_color(frame)
    width, height = size_of(picture)
    step = next((each for each in _STEPS if max(width, height) <= 20 * each), _STEPS[-1])
    scale, tick = 0.3 + step / 1000, step // 5
    for x in range(tick, width, tick):
        picture[: 4 if x % step else 9, x] = _MARK
    for y in range(tick, height, tick):
        picture[y, : 4 if y % step else 9] = _MARK
    across, down = range(step, width, step), range(step, height, step)
    for x in across:
        for y in down:
            cv2.drawMarker(picture, (x, y), _MARK, cv2.MARKER_CROSS, 5)
    numbers = [(x, (x + 2, 9 + round(25 * scale))) for x in across]
    for number, (x, y) in numbers + [(y, (11, y + 4)) for y in down]:
        write(picture, str(number), (x + 1, y + 1), (0, 0, 0), scale)
        write(picture, str(number), (x, y), _MARK, scale)
    return picture
