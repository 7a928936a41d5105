"""A simulated street seen by an aligned colour and thermal camera, with ground truth.

The story repeats: the lights go out, so only the thermal camera sees the target; then the target
passes a sun-warmed wall while an equally warm stranger crosses, so only colour tells them apart.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.box import Box
from rgbt_tracking.recordings.simulation.art import (
    PIXELS_PER_DEGREE,
    SLIMNESS,
    Color,
    draw_walker,
    panorama,
)
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Image, Pair, Size, size_of

Direction = tuple[float, float]  # azimuth (to the left) and elevation (upward), in radians

FIELD_OF_VIEW = 60.0  # degrees across
PERIOD = 24.0  # seconds
CHAPTERS = (
    (0.0, "daylight"),
    (2.5, "lights out"),
    (5.5, "lights on"),
    (7.0, "warm wall, warm stranger"),
)
NOISE_SLACK = 64  # each frame takes its noise from another place in one larger field
MAP_STEP = 16  # the view's map is smooth, so it is computed this sparsely


def stroll(seconds: float) -> Direction:
    """From left to right and back, within a fixed camera's view."""
    return math.radians(21 * math.cos(2 * math.pi * seconds / PERIOD)), math.radians(-3)


class Scene:
    """Draws the street as the two cameras see it.

    `path` says where the target is at each time, and `height` its share of the image's height.
    Without `story` none of it happens. `view` is the cameras' pan and tilt.
    """

    def __init__(
        self,
        size: Size = (640, 480),
        thermal_size: Size | None = None,
        path: Callable[[float], Direction] = stroll,
        height: float = 0.2,
        story: bool = True,
    ) -> None:
        self.size = size
        self.thermal_size = thermal_size or size
        self.camera = CameraModel.from_field_of_view(size, FIELD_OF_VIEW)
        self._path, self._height, self._story = path, height * size[1], story
        self._panorama = panorama(warm_wall=story)
        self._view: Direction | None = None
        self._backdrop: list[Image] = []
        random = np.random.default_rng(0)
        self._color_noise = random.integers(0, 7, (size[1] + NOISE_SLACK, size[0], 3), np.uint8)
        width, rows = self.thermal_size
        self._heat_noise = random.integers(0, 16, (rows + NOISE_SLACK, width), np.uint16)

    def box(self, seconds: float, view: Direction = (0.0, 0.0)) -> Box:
        """The target in colour pixels. It may lie outside the image."""
        return self._box_at(self._path(seconds), view)

    def pair(self, seconds: float, view: Direction = (0.0, 0.0)) -> Pair:
        """BGR colour, and 16-bit thermal in hundredths of a kelvin."""
        walkers = [(self.box(seconds, view), (40, 50, 215), (110, 60, 30))]
        if self._story:
            azimuth = math.radians(-13 + 9 * (seconds % PERIOD - 8.6))
            stranger = self._box_at((azimuth, math.radians(-2)), view)
            if abs(azimuth) < 1:
                walkers.insert(0, (stranger, (70, 160, 60), (60, 60, 60)))
        return self.paint(seconds, view, walkers)

    def paint(
        self, seconds: float, view: Direction, walkers: Iterable[tuple[Box, Color, Color]]
    ) -> Pair:
        """The street with these walkers, the furthest first: each a box, a jacket and trousers."""
        if view != self._view:
            self._view, self._backdrop = view, self._look(view)
        color, heat = (image.copy() for image in self._backdrop)
        for box, jacket, trousers in walkers:
            for image in (color, heat):
                scale = np.tile(np.divide(size_of(image), self.size), 2)
                draw_walker(image, Box(*(box * scale)), seconds, jacket, trousers)

        row = round(seconds * 1e4) % (NOISE_SLACK - 3)
        noise = self._color_noise[row : row + len(color)]
        cv2.addWeighted(color, self._light(seconds), noise, 1, 0, dst=color)
        thermal = 28_700 + 9 * heat.astype(np.uint16) + self._heat_noise[row : row + len(heat)]
        return Pair(color, thermal, seconds)

    def _light(self, seconds: float) -> float:
        off, on = CHAPTERS[1][0], CHAPTERS[2][0]
        level = np.interp(seconds % PERIOD, (off, off + 0.3, on, on + 0.3), (1, 0.004, 0.004, 1))
        return float(level) if self._story else 1.0

    def _box_at(self, direction: Direction, view: Direction) -> Box:
        ray = _axes(view) @ _axes(direction)[2]
        ray[2] = max(ray[2], 0.05)  # behind the camera counts as far to the side
        x, y, depth = self.camera.matrix @ ray
        return Box.around(x / depth, y / depth, SLIMNESS * self._height, self._height)

    def _look(self, view: Direction) -> list[Image]:
        width, height = self.size
        columns, rows = (side // MAP_STEP + 3 for side in self.size)
        x, y = np.meshgrid(*((np.arange(n) - 0.5) * MAP_STEP for n in (columns, rows)))
        rays = np.dstack([x, y, np.ones_like(x)]) @ np.linalg.inv(self.camera.matrix).T
        ahead, left, up = np.moveaxis(rays @ _axes((0.0, view[1])), 2, 0)
        azimuth, elevation = (
            np.arctan2(left, ahead) + view[0],
            np.arctan2(up, np.hypot(ahead, left)),
        )
        coarse = np.dstack([180 - np.degrees(azimuth), 60 - np.degrees(elevation)])
        coarse = (coarse * PIXELS_PER_DEGREE).astype(np.float32)
        dense = cv2.resize(coarse, None, fx=MAP_STEP, fy=MAP_STEP)[MAP_STEP:, MAP_STEP:]
        color, heat = (
            cv2.remap(image, dense[:height, :width], None, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)  # type: ignore[call-overload]
            for image in self._panorama
        )
        return [color, cv2.resize(heat, self.thermal_size, interpolation=cv2.INTER_AREA)]


def _axes(direction: Direction) -> NDArray[np.float64]:
    """The optical axes (right, down, forward) of a camera so aimed, as ahead-left-up rows."""
    azimuth, elevation = direction
    level = np.array([math.cos(azimuth), math.sin(azimuth), 0.0])
    forward = level * math.cos(elevation) + (0, 0, math.sin(elevation))
    down = level * math.sin(elevation) - (0, 0, math.cos(elevation))
    return np.array([(level[1], -level[0], 0.0), down, forward])
