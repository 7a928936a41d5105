"""A map from above: a robot, its view, the people about it, and its goal."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence

import cv2
import numpy as np

from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.display.style import Color
from rgbt_tracking.rig.pair import Image

SIDE = OVERLAY_SIZE[1]
SCALE = 40  # pixels to a metre
AHEAD = 2.0  # m from the robot to the map's middle
SIGHT = 7.0  # m of its view that are drawn
PAPER, GRID, VIEW, INK = (244, 242, 238), (224, 221, 216), (226, 238, 240), (50, 45, 40)
TRAIL, GO, STOP = (170, 160, 150), (60, 150, 40), (50, 60, 210)


def draw_map(
    trail: Sequence[complex],
    heading: float,
    field_of_view: float,
    people: Sequence[tuple[complex, Color]],
    goal: complex | None,
    caption: str,
) -> Image:
    """Places are x + iy in metres. The robot is at the trail's end; the first person is ringed."""
    picture = np.full((SIDE, SIDE, 3), PAPER, np.uint8)
    robot = trail[-1]
    middle = robot + cmath.rect(AHEAD, heading)

    def pixel(place: complex) -> tuple[int, int]:
        offset = (place - middle) * SCALE
        return round(SIDE / 2 + offset.real), round(SIDE / 2 - offset.imag)

    def fan(color: Color, *spokes: tuple[float, float]) -> None:
        corners = [pixel(robot + cmath.rect(length, heading + turn)) for length, turn in spokes]
        cv2.fillPoly(picture, [np.array(corners)], color, cv2.LINE_AA)

    half = math.radians(field_of_view) / 2
    fan(VIEW, (0, 0), *((SIGHT, turn) for turn in np.linspace(-half, half, 12)))
    x, y = pixel(0j)
    picture[:, x % SCALE :: SCALE] = picture[y % SCALE :: SCALE] = GRID
    cv2.polylines(picture, [np.array([*map(pixel, trail)])], False, TRAIL, 2, cv2.LINE_AA)
    for place, color in people:
        cv2.circle(picture, pixel(place), SCALE // 4, color, cv2.FILLED, cv2.LINE_AA)
    cv2.circle(picture, pixel(people[0][0]), SCALE // 4 + 5, INK, 2, cv2.LINE_AA)
    if goal is not None:
        cv2.line(picture, pixel(robot), pixel(goal), GO, 1, cv2.LINE_AA)
        cv2.drawMarker(picture, pixel(goal), GO, cv2.MARKER_TILTED_CROSS, 26, 2, cv2.LINE_AA)
    fan(INK, (0.4, 0), (0.33, 2.4), (0.33, -2.4))
    legend = "ring: the person    cross: the goal    grid: 1 m"
    for text, row, color in ((caption, 28, STOP if goal is None else GO), (legend, SIDE - 14, INK)):
        cv2.putText(picture, text, (14, row), cv2.FONT_HERSHEY_DUPLEX, 0.6, color, 1, cv2.LINE_AA)
    return picture
