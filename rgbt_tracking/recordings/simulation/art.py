"""Paints the simulated street and its people. Heat is in 8 bits, from cold to warm."""

from __future__ import annotations

import math

import cv2
import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Image

Color = tuple[int, int, int]

PIXELS_PER_DEGREE = 8
BODY_HEAT = 200
SLIMNESS = 0.42  # a walker's width, of their height
WARM_WALL = (-4, -32)  # its ends, in degrees of azimuth


def panorama(warm_wall: bool) -> tuple[Image, Image]:
    """A street all the way round, in colour and in heat. Columns are azimuth, rows elevation."""
    random = np.random.default_rng(3)
    size = 360 * PIXELS_PER_DEGREE, 120 * PIXELS_PER_DEGREE
    color: Image = np.empty((*size[::-1], 3), np.uint8)
    heat: Image = np.empty(size[::-1], np.uint8)

    def block(left: float, top: float, right: float, bottom: float, bgr: Color, warm: int) -> None:
        near, far = (
            (round((180 - azimuth) * PIXELS_PER_DEGREE), round((60 - up) * PIXELS_PER_DEGREE))
            for azimuth, up in ((left, top), (right, bottom))
        )
        cv2.rectangle(color, near, far, bgr, cv2.FILLED)
        cv2.rectangle(heat, near, far, (warm,), cv2.FILLED)

    block(180, 60, -180, 0, (225, 195, 150), 15)
    block(180, 0, -180, -60, (118, 122, 124), 70)
    for left in range(180, -180, -12):
        top, shade = random.uniform(9, 19), int(random.integers(120, 190))
        wall = (shade - int(random.integers(30)), shade, shade + int(random.integers(30)))
        block(left, top, left - 11.5, -3, wall, int(random.integers(60, 100)))
        for column in (1, 4.5, 8):
            for row in np.arange(0, top - 3, 4.5):
                glow = int(random.integers(35, 130))
                block(left - column, row + 2.6, left - column - 2, row, (95, 80, 65), glow)
    for left in range(180, -180, -9):
        block(left, -15, left - 4.5, -15.7, (215, 220, 220), 50)
    block(WARM_WALL[0], 7, WARM_WALL[1], -10, (200, 205, 205), BODY_HEAT - 2 if warm_wall else 90)

    for cell, strength in ((3, 9), (24, 8)):
        grain = random.integers(0, 2 * strength, (size[1] // cell, size[0] // cell), np.uint8)
        texture = cv2.resize(grain, size)
        color = cv2.addWeighted(color, 1, cv2.merge([texture] * 3), 1, -strength)
        heat = cv2.addWeighted(heat, 1, texture, 0.6, -0.6 * strength)
    return color, heat


def draw_walker(image: Image, box: Box, seconds: float, jacket: Color, trousers: Color) -> None:
    """A walking person who fills `box`. In a heat image everybody looks the same."""
    swing = 0.17 * math.sin(7 * seconds)

    def limb(x0: float, y0: float, x1: float, y1: float, girth: float, bgr: Color, dt: int) -> None:
        start, end = (
            (round(16 * (box.x + x * box.width - 0.5)), round(16 * (box.y + y * box.height - 0.5)))
            for x, y in ((x0, y0), (x1, y1))
        )
        paint = bgr if image.ndim == 3 else (BODY_HEAT + dt,)
        cv2.line(image, start, end, paint, max(1, round(girth * box.width)), cv2.LINE_AA, 4)

    for side in (-1, 1):
        limb(0.5 + 0.13 * side, 0.55, 0.5 + (0.18 + swing) * side, 0.94, 0.27, trousers, -5)
        limb(0.5 + 0.28 * side, 0.26, 0.5 + 0.41 * side, 0.52 + 0.2 * swing * side, 0.17, jacket, 0)
    limb(0.5, 0.3, 0.5, 0.48, 0.6, jacket, 0)
    limb(0.3, 0.38, 0.7, 0.38, 0.08, (235, 235, 235), -5)
    limb(0.5, 0.08, 0.5, 0.1, 0.38, (105, 140, 195), 6)
