"""A map from one image's pixels to another's, quick to evaluate one point at a time."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Size

Matrix = NDArray[np.float64]
CELLS = 32


def transformed(matrix: NDArray[Any], points: ArrayLike) -> Matrix:
    """N x 2 points through a homography."""
    mapped = np.asarray(points, np.float64) @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


def scaling(source: Size | tuple[float, ...], target: Size | tuple[float, ...]) -> Matrix:
    """The homography that stretches one image over another."""
    return np.diag([target[0] / source[0], target[1] / source[1], 1.0])


def shifting(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def grid_over(size: Size, cells: int) -> Matrix:
    """The corners of `cells` x `cells` cells that cover an image, row by row, as N x 2."""
    x, y = (np.linspace(0, side, cells + 1) for side in size)
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def warped(image: NDArray[Any], matrix: Matrix, size: Size, **options: Any) -> NDArray[Any]:
    """`cv2.warpPerspective` for a homography between pixel corners; OpenCV counts from centres."""
    to_corner = shifting(0.5, 0.5)
    return cv2.warpPerspective(
        image, np.linalg.solve(to_corner, matrix @ to_corner), size, **options
    )


def _projected(entries: list[float], x: float, y: float) -> tuple[float, float]:
    """One point through a homography, without NumPy's overhead."""
    a, b, c, d, e, f, g, h, i = entries
    depth = max(g * x + h * y + i, 1e-9)  # what is behind the camera lands far outside
    return (a * x + b * y + c) / depth, (d * x + e * y + f) / depth


class Mapping:
    """A homography, and a table of what lens distortion adds to it across the target image."""

    def __init__(self, matrix: Matrix, size: Size, bend: Matrix | None = None) -> None:
        self.matrix = matrix
        self._inverse: list[float] = np.linalg.inv(matrix).ravel().tolist()
        self._entries: list[float] = matrix.ravel().tolist()
        self._size = size
        self._bend: list[complex] = [] if bend is None else (bend @ (1, 1j)).tolist()

    @classmethod
    def between(cls, source: CameraModel, target: CameraModel, rotation: Matrix) -> Mapping:
        """For distant scenes. `rotation` takes the source's rays to the target's."""
        matrix = target.matrix @ rotation @ np.linalg.inv(source.matrix)
        if not (source.distortion or target.distortion):
            return cls(matrix, target.size)
        grid = grid_over(target.size, CELLS)
        with np.errstate(all="ignore"):
            rays = source.rays(transformed(np.linalg.inv(matrix), grid)) @ rotation.T
            return cls(matrix, target.size, np.nan_to_num(target.pixels(rays) - grid))

    def forward(self, x: float, y: float) -> tuple[float, float]:
        u, v = _projected(self._entries, x, y)
        bend = self._bend_at(u, v)
        return u + bend.real, v + bend.imag

    def backward(self, u: float, v: float) -> tuple[float, float]:
        bend = 0j
        for _ in range(20 if self._bend else 0):
            bend = self._bend_at(u - bend.real, v - bend.imag)
        return _projected(self._inverse, u - bend.real, v - bend.imag)

    def _bend_at(self, u: float, v: float) -> complex:
        if not self._bend:
            return 0j
        column, across = divmod(min(max(0.0, u / self._size[0]), 1 - 1e-9) * CELLS, 1)
        row, down = divmod(min(max(0.0, v / self._size[1]), 1 - 1e-9) * CELLS, 1)
        above = int(row * (CELLS + 1) + column)
        below = above + CELLS + 1
        top = self._bend[above] * (1 - across) + self._bend[above + 1] * across
        bottom = self._bend[below] * (1 - across) + self._bend[below + 1] * across
        return top * (1 - down) + bottom * down
