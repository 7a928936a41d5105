"""Which way the camera points in the world, for a tracker that otherwise has only pictures."""

from __future__ import annotations

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UnitVector = NDArray[np.float64]


class Cone(NamedTuple):
    """The directions within `spread` radians of a unit vector."""

    axis: UnitVector
    spread: float


@dataclass(frozen=True, eq=False)
class Attitude:
    """The camera's orientation in the world, for one frame.

    Points are x + iy in track pixels, and directions are unit vectors in the world. A pinhole puts
    what is beside the camera infinitely far off. So past `edge`, the angle to the picture's corner,
    pixels go on evenly with the angle, and every direction has a point.
    """

    rotation: NDArray[np.float64]  # from the optical frame
    focal: tuple[float, float]
    center: tuple[float, float]
    edge: float  # radians; 0 for a fisheye
    error: float = 0.0  # radians; the rotation's standard deviation
    reach: Mapping[int, Cone] = field(default_factory=dict)  # where each target could be, by id

    def direction_of(self, point: complex) -> UnitVector:
        offset = point - complex(*self.center)
        radius, around = cmath.polar(
            complex(offset.real / self.focal[0], offset.imag / self.focal[1])
        )
        flat = min(radius, math.tan(self.edge))
        angle = math.atan(flat) + radius - flat
        aside = cmath.rect(math.sin(angle), around)
        return np.asarray(self.rotation @ (aside.real, aside.imag, math.cos(angle)))

    def point_of(self, direction: UnitVector) -> complex:
        x, y, z = (direction @ self.rotation).tolist()
        angle = math.atan2(math.hypot(x, y), z)
        flat = min(angle, self.edge)
        plane = cmath.rect(math.tan(flat) + angle - flat, math.atan2(y, x))
        return complex(*self.center) + complex(
            plane.real * self.focal[0], plane.imag * self.focal[1]
        )

    def reaches(self, track_id: int, point: complex) -> bool:
        """Whether that target could have got to somewhere along this point's ray."""
        cone = self.reach.get(track_id)
        return cone is None or float(self.direction_of(point) @ cone.axis) >= math.cos(cone.spread)
