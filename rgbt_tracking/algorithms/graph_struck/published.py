"""Graph-Struck as its paper has it. docs/algorithms.md lists the repairs and the choices."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from rgbt_tracking.algorithms.graph_struck.graph import SEEDS, PatchGraph
from rgbt_tracking.algorithms.graph_struck.histograms import BINS, GRID, correlate, patches_at
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.algorithms.graph_struck.struck import Struck
from rgbt_tracking.algorithms.interface import Numbers, Window, Windows, present
from rgbt_tracking.algorithms.sampling import first_best, shifts_within
from rgbt_tracking.box import Box, overlap

SHORT_SIDE = 32  # pixels
MOST_ELONGATION = 8  # a longer box is squeezed, which bounds the time and the memory
SCALES = (1.0, 1 / 1.02, 1.02)  # B
RINGS, SPOKES = 5, 16  # of training boxes around the target
FIRST_PENALTY, PENALTY_GROWTH = 1e-3, 1.5
CONVERGED, MOST_STEPS = 1e-3, 50
SHRUNK_BOX = (SEEDS > 0).astype(np.float32)  # q


def plain_histograms(window: Window, patch: tuple[int, int]) -> Numbers:
    """Shape (rows, columns, features), for the patch at each pixel within a border of one.

    Gradient orientations come first, by magnitude, and then each channel's levels. Each histogram
    sums to 1, or to 0 for the gradients of a flat patch.
    """
    grey = window[..., 0] if window.shape[2] == 1 else cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
    levels = grey.astype(np.float64)
    dx, dy = levels[1:-1, 2:] - levels[1:-1, :-2], levels[2:, 1:-1] - levels[:-2, 1:-1]
    orientations = np.rint(np.arctan2(dy, dx) * BINS / np.pi).astype(int) % BINS
    bins = np.dstack([orientations, window[1:-1, 1:-1] // (256 // BINS)])
    height, width, histograms = bins.shape
    amounts = np.ones(bins.shape, np.uint16)
    amounts[..., 0] = np.rint(np.hypot(dx, dy))
    votes = np.zeros((height, width, histograms * BINS), np.uint16)
    np.put_along_axis(votes, bins + BINS * np.arange(histograms), amounts, axis=2)
    counts, totals = (
        cv2.boxFilter(each, cv2.CV_64F, patch, anchor=(0, 0), normalize=False)[
            : height + 1 - patch[1], : width + 1 - patch[0]
        ]
        for each in (votes, amounts)
    )
    shares = counts.reshape(*totals.shape, BINS) / np.maximum(totals, 1)[..., None]
    return np.asarray(shares).reshape(counts.shape)


class PublishedGraphStruck:
    """One SVM on all cameras, whose windows have these numbers of `channels`."""

    def __init__(
        self, box: Box, channels: Sequence[int], settings: GraphStruckSettings, weighs_cameras: bool
    ) -> None:
        self._settings, self._weighs_cameras = settings, weighs_cameras
        short = min(box.width, box.height)
        across, down = (
            round(min(side / short, MOST_ELONGATION) * SHORT_SIDE / GRID) for side in box[2:]
        )
        self._patch, self.size = (across, down), (GRID * across, GRID * down)
        self._reach = round(math.sqrt(math.prod(self.size)))
        self.margin = self._reach + 1  # gradients need a pixel more
        self._candidates = shifts_within(self._reach)
        radii = np.arange(1, RINGS + 1) * self._reach / RINGS
        around = np.append(0, np.outer(radii, np.exp(2j * np.pi * np.arange(SPOKES) / SPOKES)))
        self._samples = np.rint([around.real, around.imag]).T.astype(int)
        boxes = np.hstack([self._samples, np.broadcast_to(self.size, self._samples.shape)])
        self._losses: Numbers = 1 - overlap(boxes, boxes[0])
        self._features = [BINS * (count + 1) for count in channels]
        self._svm = Struck(GRID**2 * sum(self._features), settings.svm_budget, settings.svm_slack)
        self._first_normal = self._svm.normal  # h0
        self.camera_weights: Numbers = np.ones(len(channels))  # r
        self.patch_weights: Numbers = np.ones((GRID, GRID))  # s-hat
        self.confidence = 1.0

    def search(self, windows: Windows) -> tuple[int, int]:
        x, y = self._candidates.T + self._reach
        across, down = self._candidates[first_best(self._scores(windows)[y, x])].tolist()
        return across, down

    def best_scale(self, windows_at: Callable[[float], Windows]) -> float:
        """Equation 3."""
        inner = slice(self._reach, -self._reach)
        scores = [
            self._scores([None if each is None else each[inner, inner] for each in windows]).item()
            for windows in map(windows_at, SCALES)
        ]
        return SCALES[first_best(scores)]

    def learn(self, windows: Windows) -> None:
        lattices, gate = self._lattices(windows), self._settings.confidence_gate
        is_first = not self._svm.patterns
        found = self._descriptors(lattices, self._samples[:1])[0]
        likeness = 1.0 if is_first else self._svm.likeness(found)
        self.confidence = float(np.interp(likeness, (0, gate, 1), (0, 0.5, 1)))
        self._solve_graph(lattices)
        if is_first or likeness > gate:
            self._svm.learn(self._descriptors(lattices, self._samples), self._losses)
        if is_first:
            self._first_normal = self._svm.normal

    def _scores(self, windows: Windows) -> Numbers:
        """Equation 2, for the box at every pixel."""
        recent = self._settings.recent_share
        normal = recent * self._svm.normal + (1 - recent) * self._first_normal
        filters: list[Numbers] = np.split(
            normal.reshape(GRID**2, -1), np.cumsum(self._features)[:-1], axis=1
        )
        products, squares = [], []
        for camera, lattice in self._lattices(windows).items():
            weights = self._weights(camera)
            energy = np.einsum("ijk,ijk->ij", lattice, lattice)[..., None]
            products.append(correlate(lattice, filters[camera] * weights, self._patch))
            squares.append(correlate(energy, weights * weights, self._patch))
        return np.asarray(sum(products) / np.sqrt(sum(squares)))

    def _descriptors(self, lattices: dict[int, Numbers], shifts: Numbers) -> Numbers:
        """Equation 4, at unit length, for each shift. An absent camera's part is zero."""
        parts: list[Numbers] = [np.zeros((len(shifts), GRID**2, count)) for count in self._features]
        for camera, lattice in lattices.items():
            patches = [
                patches_at(lattice, y, x, steps=self._patch) for x, y in shifts + self._reach
            ]
            parts[camera] = np.array(patches) * self._weights(camera)
        joined = np.concatenate(parts, axis=2).reshape(len(shifts), -1)
        return np.asarray(joined / np.linalg.norm(joined, axis=1, keepdims=True))

    def _solve_graph(self, lattices: dict[int, Numbers]) -> None:
        nodes = {
            camera: patches_at(lattice, self._reach, self._reach, 1, self._patch).T
            for camera, lattice in lattices.items()
        }
        graph = PatchGraph(nodes, self._settings, FIRST_PENALTY, PENALTY_GROWTH, SHRUNK_BOX)
        for _ in range(MOST_STEPS):
            graph.step()
            if graph.residual < CONVERGED:
                break
        if self._settings.patch_weights:
            self.patch_weights = graph.patch_weights
        if self._weighs_cameras:
            self.camera_weights[list(lattices)] = list(graph.camera_weights.values())

    def _weights(self, camera: int) -> Numbers:
        return np.asarray(self.camera_weights[camera] * self.patch_weights.reshape(-1, 1))

    def _lattices(self, windows: Windows) -> dict[int, Numbers]:
        return {
            camera: plain_histograms(window, self._patch)
            for camera, window in present(windows).items()
        }
