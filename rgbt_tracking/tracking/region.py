"""Windows around a box, measured in cells. Points are complex numbers, x + iy."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2

from rgbt_tracking.algorithms.interface import BOX
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Image


class Region(NamedTuple):
    """A box in stabilised coordinates, and how many cells a window adds on each side of it."""

    center: complex
    width: float
    height: float
    margin_x: int
    margin_y: int

    @classmethod
    def around(cls, box: Box, margin: int) -> Region:
        return cls(complex(*box.center), box.width, box.height, margin, margin)

    @classmethod
    def search_window(cls, box: Box) -> Region:
        """Reaches about one target side each way, and from half to one and a half boxes."""
        stretch = math.sqrt(box.height / box.width)
        x, y = (2 * round(BOX / 2 * min(max(k, 0.5), 1.5)) for k in (stretch, 1 / stretch))
        return cls(complex(*box.center), box.width, box.height, x, y)

    def offset(self, boxes: complex) -> complex:
        """A shift of x + iy box widths and heights."""
        return complex(boxes.real * self.width, boxes.imag * self.height)

    def center_of(self, row: float, column: float) -> complex:
        """The centre of the box whose corner is this cell."""
        return self.center + self.offset(complex(column - self.margin_x, row - self.margin_y) / BOX)


def crop(cells: Image, row: int, column: int, margin: int) -> Image:
    """The box whose corner is this cell, with a margin. The window's edge repeats beyond it."""
    height, width = cells.shape[:2]
    if min(row, column, height - BOX - row, width - BOX - column) < margin:
        padded = cv2.copyMakeBorder(cells, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
        cells = padded.reshape(*padded.shape[:2], *cells.shape[2:])
        row, column = row + margin, column + margin
    return cells[row - margin : row + BOX + margin, column - margin : column + BOX + margin]


def resized(
    width: float, height: float, scale: float, aspect: float, mode: str
) -> tuple[float, float]:
    """By changes in logarithms, as far as the `tracking.size` mode allows."""
    scale, aspect = scale * (mode != "fixed"), aspect * (mode == "free")
    return width * math.exp(scale + aspect), height * math.exp(scale - aspect)
