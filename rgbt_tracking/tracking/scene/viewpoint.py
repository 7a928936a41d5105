"""Stabilised coordinates: the track pixels of a target's first frame, fixed to the background."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from rgbt_tracking.box import Box

PointMap = Callable[[complex], complex]


class Viewpoint(NamedTuple):
    """An affine map of points x + iy into a picture: where the origin and the unit steps lie."""

    origin: complex = 0j
    across: complex = 1 + 0j
    down: complex = 1j

    def after(self, motion: Viewpoint) -> Viewpoint:
        """`motion` maps the last picture into this one."""
        return Viewpoint(
            motion.to_picture(self.origin), motion.step(self.across), motion.step(self.down)
        )

    def through(self, to_new: PointMap, near: complex) -> Viewpoint:
        """In other pixels. The map is taken to be affine around the stabilised point `near`."""
        middle, right, below = (to_new(self.to_picture(near + step)) for step in (0, 1, 1j))
        across, down = right - middle, below - middle
        return Viewpoint(middle - near.real * across - near.imag * down, across, down)

    def step(self, offset: complex) -> complex:
        return offset.real * self.across + offset.imag * self.down

    def to_picture(self, point: complex) -> complex:
        return self.origin + point.real * self.across + point.imag * self.down

    def from_picture(self, point: complex) -> complex:
        offset, area = (point - self.origin).conjugate(), (self.across.conjugate() * self.down).imag
        return complex((offset * self.down).imag, -(offset * self.across).imag) / area

    def box_to_picture(self, box: Box) -> Box:
        return mapped(box, self.to_picture)

    def box_from_picture(self, box: Box) -> Box:
        return mapped(box, self.from_picture)


def mapped(box: Box, to_new: PointMap) -> Box:
    """The upright box around the ellipse that fills this box, in other coordinates."""
    center = complex(*box.center)
    middle = to_new(center)
    across = to_new(center + box.width / 2) - middle
    down = to_new(center + 0.5j * box.height) - middle
    width, height = math.hypot(across.real, down.real), math.hypot(across.imag, down.imag)
    return Box.around(middle.real, middle.imag, 2 * width, 2 * height)


def on_points(to_new: Callable[[float, float], tuple[float, float]]) -> PointMap:
    return lambda point: complex(*to_new(point.real, point.imag))
