"""The simplest map that explains some matched points, and how far to trust it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.rig.mapping import Matrix, transformed


@dataclass(frozen=True)
class Fit:
    """`matrix` takes thermal to colour pixels.

    `error` is the mean miss, in colour pixels, of each match when it is left out of the fit.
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
        """Clockwise on the screen."""
        return float(np.degrees(np.arctan2(self.matrix[1, 0], self.matrix[0, 0])))


def scale_of(matrix: Matrix) -> float:
    return float(abs(np.linalg.det(matrix[:2, :2])) ** 0.5)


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
