"""Graph-Struck for any number of cameras."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from rgbt_tracking.algorithms.graph_struck.camera_svm import CameraSvm
from rgbt_tracking.algorithms.graph_struck.graph import PatchGraph
from rgbt_tracking.algorithms.graph_struck.histograms import (
    FULL_BIN,
    GRID,
    histogram_lattice,
    patches_at,
)
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.algorithms.interface import Floats, Scores, Step, Windows, present
from rgbt_tracking.algorithms.interpolation import interpolated

GRAPH_STEPS = 3
PATCH_WEIGHT_RATE = 0.5


def _sharpened(weights: Floats) -> Floats:
    """The sigmoid at three times its slope. Else the weights span 0.35 to 0.65, and do nothing."""
    return weights**3 / (weights**3 + (1 - weights) ** 3)


class GraphStruck:
    """Scores equation 4's descriptor: patch histograms, weighed by patch and by camera."""

    detail = 2
    precision = 0.85

    def __init__(self, cameras: int, settings: GraphStruckSettings) -> None:
        self._settings = settings
        self._graph: PatchGraph | None = None
        self.camera_priors = [1.0] * cameras
        self._models: dict[int, CameraSvm] = {}
        self._updates = 0
        self.patch_weights = np.full((GRID, GRID), 0.5, np.float32)

    def score(self, windows: Windows, weights: Sequence[float]) -> Scores:
        column = self.patch_weights.reshape(-1, 1)
        by_camera = [
            None
            if window is None
            else interpolated(self._models[camera].score(histogram_lattice(window), column))
            for camera, window in enumerate(windows)
        ]
        weighted = [
            np.float32(weight) * scores
            for weight, scores in zip(weights, by_camera, strict=True)
            if scores is not None
        ]
        return Scores(sum(weighted[1:], weighted[0]), by_camera)

    def learn(self, windows: Windows, weights: Sequence[float]) -> list[Step]:
        lattices = {camera: histogram_lattice(each) for camera, each in present(windows).items()}
        if self._updates % self._settings.graph_interval == 0:
            self._weigh_patches(lattices)
        self._updates += 1
        return [partial(self._teach_svm, camera, lattice) for camera, lattice in lattices.items()]

    def forget(self, camera: int) -> None:
        self._models.pop(camera, None)

    def _teach_svm(self, camera: int, lattice: Floats) -> None:
        if camera not in self._models:
            self._models[camera] = CameraSvm(lattice.shape[2], self._settings)
        self._models[camera].learn(lattice, self.patch_weights.reshape(-1, 1))

    def _weigh_patches(self, lattices: dict[int, Floats]) -> None:
        """Solve the first graph at once, and later ones a step at a time, to keep latency flat."""
        if self._graph is None:
            nodes = {}
            for camera, lattice in lattices.items():
                row, column = ((cells - GRID) // 2 for cells in lattice.shape[:2])
                nodes[camera] = patches_at(lattice, row, column, ring=1).T / np.float32(FULL_BIN)
            self._graph = PatchGraph(nodes, self._settings)
        graph, first = self._graph, self._updates == 0
        for _ in range(GRAPH_STEPS if first else 1):
            graph.step()
        if graph.steps < GRAPH_STEPS:
            return
        self._graph = None
        for camera, weight in graph.camera_weights.items():
            self.camera_priors[camera] = weight
        if self._settings.patch_weights:
            rate = 1 if first else PATCH_WEIGHT_RATE
            self.patch_weights = (1 - rate) * self.patch_weights + rate * _sharpened(
                graph.patch_weights
            )
