"""The simplest map that explains some matched points, and how far to trust it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.rig.geometry.mapping import Matrix, shifting, transformed
from rgbt_tracking.rig.pair import Size


@dataclass(frozen=True)
class Fit:
    """A map that was fitted to matched points.

    `matrix` takes thermal to colour pixels. `error` is the mean miss, in colour pixels, of each
    match when it is left out of the fit.
    """

    matrix: Matrix
    error: float
    thermal_points: Matrix
    color_points: Matrix

    @property
    def scale(self) -> float:
        return scale_of(self.matrix)

    @property
    def degrees(self) -> float:
        """Clockwise on the screen, after any mirroring."""
        across = self.matrix[:2, 0] * (-1 if self.is_mirrored else 1)
        return float(np.degrees(np.arctan2(across[1], across[0])))

    @property
    def orientation(self) -> str:
        """How the thermal picture lies against the colour one; empty if they are much alike."""
        quarters = round(self.degrees / 90) % 4
        if self.is_mirrored:
            ways = "left to right", "and on its side", "top to bottom", "and on its side"
            return f"mirrored {ways[quarters]}"
        return ("", "on its side", "upside down", "on its side")[quarters]

    def after(self, matrix: Matrix) -> Fit:
        """For thermal pixels that `matrix` takes to the ones that were fitted."""
        points = transformed(np.linalg.inv(matrix), self.thermal_points)
        return Fit(self.matrix @ matrix, self.error, points, self.color_points)

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix[:2, :2]) < 0)


def scale_of(matrix: Matrix) -> float:
    return float(abs(np.linalg.det(matrix[:2, :2])) ** 0.5)


def flipping(size: Size, across: bool, down: bool) -> Matrix:
    """Mirrors an image of this size left to right, top to bottom, or both."""
    return shifting(size[0] * across, size[1] * down) @ np.diag([1 - 2 * across, 1 - 2 * down, 1])


def similarity(source: Matrix, target: Matrix) -> Matrix:
    """Scale, rotation and shift, by least squares."""
    design = np.column_stack([source @ (1, 1j), np.ones(len(source))])
    turn, shift = np.linalg.lstsq(design, target @ (1, 1j), rcond=None)[0]
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
    )


def affine(source: Matrix, target: Matrix) -> Matrix:
    design = np.column_stack([source, np.ones(len(source))])
    return np.vstack([np.linalg.lstsq(design, target, rcond=None)[0].T, (0, 0, 1)])


def fit_points(source: Matrix, target: Matrix) -> Fit:
    """A similarity, unless pixels that aren't square make an affine map clearly better."""
    fit = _validated(similarity, source, target)
    if len(source) >= 5:
        stretched = _validated(affine, source, target)
        if stretched.error < 0.75 * fit.error:
            return stretched
    return fit


def misses(matrix: Matrix, source: Matrix, target: Matrix) -> Matrix:
    return np.asarray(np.linalg.norm(transformed(matrix, source) - target, axis=-1))


def _validated(model: Callable[[Matrix, Matrix], Matrix], source: Matrix, target: Matrix) -> Fit:
    folds = np.arange(len(source)) % 30
    held_out = [
        misses(
            model(source[folds != fold], target[folds != fold]),
            source[folds == fold],
            target[folds == fold],
        )
        for fold in np.unique(folds)
    ]
    return Fit(model(source, target), float(np.concatenate(held_out).mean()), source, target)
