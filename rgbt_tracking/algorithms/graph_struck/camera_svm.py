"""One camera's appearance model: the SVM, the first frame's, and the confidence gate."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rgbt_tracking.algorithms.graph_struck.histograms import (
    GRID,
    correlate,
    feature_gains,
    patches_at,
)
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.algorithms.graph_struck.svm import StructuredSvm
from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import overlap

FIRST_ROUNDS = 8
NEGATIVES_PER_ROUND = 3
SOLVER_STEPS = 20
NEGATIVE_SPACING = 1  # lattice cells
MEMORY_RATE = 0.05
LEAST_VIOLATION = 0.05


@lru_cache(maxsize=64)
def _losses(rows: int, columns: int) -> Floats:
    """1 - IoU of every box with the central one."""
    y, x = np.mgrid[:rows, :columns]
    side = np.full_like(x, GRID)
    boxes = np.stack([x - columns // 2, y - rows // 2, side, side], axis=-1)
    return (1 - overlap(boxes, (0, 0, GRID, GRID))).astype(np.float32)


class CameraSvm:
    def __init__(self, features: int, settings: GraphStruckSettings) -> None:
        self._settings = settings
        self._svm = StructuredSvm(GRID * GRID * features, settings.svm_budget, settings.svm_slack)
        self._first_normal = self._normal = self._svm.normal
        self._mean_target = np.zeros_like(self._normal)
        self._gains = feature_gains(features)
        self._updates = 0
        self._norm = 1.0

    def score(self, lattice: Floats, patch_weights: Floats) -> Floats:
        """Equation 2 for every box."""
        return self._respond(lattice, patch_weights * self._gains, self._normal)

    def learn(self, lattice: Floats, patch_weights: Floats) -> None:
        """Teach that the central box outscores each other box by their loss."""
        patch_weights = patch_weights * self._gains
        losses = _losses(lattice.shape[0] + 1 - GRID, lattice.shape[1] + 1 - GRID)
        center = losses.shape[0] // 2, losses.shape[1] // 2
        patches = patches_at(lattice, *center) * patch_weights
        norm = float(np.linalg.norm(patches))
        target = patches.ravel() / norm
        first = self._updates == 0
        if not first and target @ self._mean_target < self._settings.confidence_gate:
            return
        self._updates += 1
        self._norm = norm
        self._mean_target += max(MEMORY_RATE, 1 / self._updates) * (target - self._mean_target)
        for _ in range(FIRST_ROUNDS if first else 1):
            scores = self._respond(lattice, patch_weights, self._svm.normal)
            if cells := _worst_violations(scores + losses - scores[center]):
                others = np.array([patches_at(lattice, *cell) for cell in cells])
                others *= patch_weights / self._norm
                vectors = target - others.reshape(len(cells), -1)
                self._svm.add(self._updates, vectors, np.array([losses[cell] for cell in cells]))
                self._svm.optimise(SOLVER_STEPS)
        if first:
            self._first_normal = self._svm.normal
        recent = self._settings.recent_share
        self._normal = recent * self._svm.normal + (1 - recent) * self._first_normal

    def _respond(self, lattice: Floats, patch_weights: Floats, normal: Floats) -> Floats:
        return correlate(lattice, normal.reshape(GRID * GRID, -1) * (patch_weights / self._norm))


def _worst_violations(violations: Floats) -> list[tuple[int, int]]:
    """The boxes that break their margin most, spaced apart so that each teaches something new."""
    cells = []
    for _ in range(NEGATIVES_PER_ROUND):
        row, column = divmod(int(violations.argmax()), violations.shape[1])
        if violations[row, column] < LEAST_VIOLATION:
            break
        cells.append((row, column))
        violations[
            max(row - NEGATIVE_SPACING, 0) : row + NEGATIVE_SPACING + 1,
            max(column - NEGATIVE_SPACING, 0) : column + NEGATIVE_SPACING + 1,
        ] = 0
    return cells
