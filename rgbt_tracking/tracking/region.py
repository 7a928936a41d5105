"""Where a target is, and windows around it. Points and sizes are complex numbers, x + iy."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2

from rgbt_tracking.algorithms.interface import BOX
from rgbt_tracking.rig.pair import Camera, Image, size_of
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.tracking.window import warp

REACH = 16  # cells that a search window adds on each side of a square target
LEAST_REACH, MOST_REACH = 8, 24


def scaled(point: complex, by: complex) -> complex:
    """Multiply x by x and y by y."""
    return complex(point.real * by.real, point.imag * by.imag)


def side(size: complex) -> float:
    """The side of the square with the same area."""
    return math.sqrt(size.real * size.imag)


def boxes_apart(offset: complex, size: complex) -> float:
    """0 for two boxes in one place, and 1 where they stop overlapping."""
    return max(abs(offset.real) / size.real, abs(offset.imag) / size.imag)


class Region(NamedTuple):
    """A box in track pixels, and how many cells a window adds on each side of it."""

    center: complex
    size: complex
    margin_x: int
    margin_y: int

    @classmethod
    def search_window(cls, center: complex, size: complex) -> Region:
        """Reaches about equally far, in image pixels, in each direction."""
        stretch = math.sqrt(size.imag / size.real)
        reaches = (min(max(REACH * k, LEAST_REACH), MOST_REACH) for k in (stretch, 1 / stretch))
        return cls(center, size, *(2 * round(reach / 2) for reach in reaches))

    def center_of(self, row: float, column: float) -> complex:
        """The centre of the box whose corner is this cell."""
        cells = complex(column - self.margin_x, row - self.margin_y)
        return self.center + scaled(cells, self.size) / BOX

    def cut(self, image: Image, camera: Camera, registration: Registration, detail: float) -> Image:
        """The window, at `detail` pixels to a cell, from a camera's image or a smaller copy."""
        width, height = (round((BOX + 2 * margin) * detail) for margin in self[2:])
        step = self.size / (BOX * detail)
        corner = self.center - scaled(step, complex(width, height)) / 2
        a, b, u, c, d, v = 1.0, 0.0, 0.0, 0.0, 1.0, 0.0
        full = registration.color_size
        if camera is Camera.THERMAL:
            (a, b, u), (c, d, v) = registration.affine_at(
                self.center.real, self.center.imag
            ).tolist()
            full = registration.thermal_size
        u, v = u + a * corner.real + b * corner.imag, v + c * corner.real + d * corner.imag
        size = size_of(image)
        x, y = (size[0] / full[0], size[1] / full[1]) if full else (1, 1)
        across = a * step.real * x, b * step.imag * x, u * x
        down = c * step.real * y, d * step.imag * y, v * y
        return warp(image, (*across, *down), (width, height))


def crop(cells: Image, row: int, column: int, margin: int) -> Image:
    """The box whose corner is this cell, with a margin. The window's edge repeats beyond it."""
    height, width = cells.shape[:2]
    if min(row, column, height - BOX - row, width - BOX - column) < margin:
        padded = cv2.copyMakeBorder(cells, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        cells = padded.reshape(*padded.shape[:2], *cells.shape[2:])
        row, column = row + margin, column + margin
    return cells[row - margin : row + BOX + margin, column - margin : column + BOX + margin]
