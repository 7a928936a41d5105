"""The weighted sparse representation graph (equation 9), solved by ADMM (equation 12).

Nodes are the box's patches and a ring of background patches around them.
"""

from __future__ import annotations

from collections.abc import Mapping

import cv2
import numpy as np

from rgbt_tracking.algorithms.graph_struck.histograms import GRID
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.algorithms.interface import Floats

SIDE = GRID + 2
NODES = SIDE * SIDE
FIRST_PENALTY = 1.0
PENALTY_GROWTH = 2.0
_IDENTITY = np.eye(NODES, dtype=np.float32)
_ROWS = np.arange(NODES)[:, None]


def _seeds() -> Floats:
    """q: the box's core less the ring, each summing to 1 so that the sigmoid doesn't saturate."""
    seeds = np.full((SIDE, SIDE), -1 / (NODES - GRID**2), np.float32)
    seeds[1:-1, 1:-1] = 0
    seeds[2:-2, 2:-2] = 1 / (GRID - 2) ** 2
    return seeds.ravel()


def _adjacency() -> Floats:
    places = np.indices((SIDE, SIDE)).reshape(2, NODES, 1)
    adjacent = np.abs(places - places.transpose(0, 2, 1)).max(axis=0) == 1
    return np.asarray(adjacent / adjacent.sum(axis=1, keepdims=True), np.float32)


SEEDS, ADJACENCY = _seeds(), _adjacency()


def shrink_columns(matrix: Floats, amount: float) -> Floats:
    """The l2,1 proximal operator."""
    norms = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    return matrix * (np.maximum(norms - amount, 0) / np.maximum(norms, 1e-12))


def nearest_on_simplex(costs: Floats, neighbours: int) -> Floats:
    """Each row of -costs, projected onto the simplex over its cheapest `neighbours` entries."""
    nearest = np.argpartition(costs, neighbours - 1, axis=1)[:, :neighbours]
    kept = costs[_ROWS, nearest]
    kept -= kept.min(axis=1, keepdims=True)
    levels = (1 + np.sort(kept, axis=1).cumsum(axis=1)) / np.arange(1, neighbours + 1)
    projected = np.zeros_like(costs)
    projected[_ROWS, nearest] = np.maximum(levels.min(axis=1, keepdims=True) - kept, 0)
    return projected


def laplacian(affinity: Floats) -> Floats:
    symmetric = (affinity + affinity.T) * np.float32(-0.5)
    symmetric.flat[:: NODES + 1] -= symmetric.sum(axis=1)
    return symmetric


def _inverse(positive_definite: Floats) -> Floats:
    return np.asarray(cv2.invert(positive_definite, flags=cv2.DECOMP_CHOLESKY)[1])


class PatchGraph:
    """The solver for one frame. `patches` holds X, shape (features, NODES), for each camera.

    It works in the patches' precision. Mu starts at `penalty`, and each step multiplies it.
    """

    def __init__(
        self,
        patches: Mapping[int, Floats],
        settings: GraphStruckSettings,
        penalty: float = FIRST_PENALTY,
        growth: float = PENALTY_GROWTH,
        seeds: Floats = SEEDS,
    ) -> None:
        self._patches = patches
        self._settings = settings
        self._growth = growth
        shape, dtype = (len(patches) * NODES, NODES), np.result_type(*patches.values())
        self._identity, self._seeds, self._adjacency = (
            each.astype(dtype, copy=False) for each in (_IDENTITY, seeds, ADJACENCY)
        )
        self.codes: Floats = np.zeros(shape, dtype)  # Z
        self.smooth_codes = np.zeros(shape, dtype)  # P
        self.sparse_codes = np.zeros(shape, dtype)  # Q
        self.smooth_dual = np.zeros(shape, dtype)  # Y1
        self.sparse_dual: Floats = np.zeros(shape, dtype)  # Y2
        self.noise = {camera: np.zeros_like(data) for camera, data in patches.items()}  # E
        self.camera_weights = dict.fromkeys(patches, 1.0)  # r
        self.affinity = np.zeros_like(self._adjacency)  # A
        self.foreground = np.zeros_like(self._seeds)  # s
        self.penalty = penalty  # mu
        self.steps = 0
        self._laplacian = self.affinity

    @property
    def patch_weights(self) -> Floats:
        """s-hat for the box's patches, shape (GRID, GRID)."""
        inner = self.foreground.reshape(SIDE, SIDE)[1:-1, 1:-1]
        return 0.5 + 0.5 * np.tanh(0.5 * self._settings.sigmoid_slope * inner)

    @property
    def residual(self) -> float:
        """How far Z still is from P and Q, by the Frobenius norm."""
        splits = self.smooth_codes, self.sparse_codes
        return max(float(np.linalg.norm(self.codes - split)) for split in splits)

    def step(self) -> None:
        """One iteration of equation 12."""
        settings, penalty = self._settings, self.penalty
        self._fit_codes()
        smoother = _inverse(4 * settings.locality * self._laplacian + penalty * self._identity)
        self.smooth_codes = (penalty * self.codes + self.smooth_dual) @ smoother
        self.sparse_codes = shrink_columns(
            self.codes + self.sparse_dual / penalty, settings.sparsity / penalty
        )
        self.affinity = self._learned_affinity() if settings.learned_affinity else self._adjacency
        self._laplacian = laplacian(self.affinity)
        system = 2 * settings.smoothness * self._laplacian + settings.seed_fit * self._identity
        solution = cv2.solve(system, settings.seed_fit * self._seeds, flags=cv2.DECOMP_CHOLESKY)[1]
        self.foreground = np.ravel(solution)
        self.smooth_dual += penalty * (self.codes - self.smooth_codes)
        self.sparse_dual += penalty * (self.codes - self.sparse_codes)
        self.penalty *= self._growth
        self.steps += 1

    def _fit_codes(self) -> None:
        """Update Z, E and r."""
        self.codes = (self.smooth_codes + self.sparse_codes) / 2
        self.codes -= (self.smooth_dual + self.sparse_dual) / (2 * self.penalty)
        blocks = self.codes.reshape(-1, NODES, NODES)
        residuals = {}
        for codes, (camera, data) in zip(blocks, self._patches.items(), strict=True):
            fit = self.camera_weights[camera] ** 2
            # Woodbury: the paper's NODES x NODES inverse becomes a features x features one.
            gram = data @ data.T
            gram.flat[:: len(gram) + 1] += 2 * self.penalty / fit
            codes += data.T @ (_inverse(gram) @ (data - self.noise[camera] - data @ codes))
            error = data - data @ codes
            self.noise[camera] = shrink_columns(error, self._settings.noise_penalty / fit)
            error -= self.noise[camera]
            residuals[camera] = float(np.vdot(error, error))
        # Gamma is the mean residual, so r stays in a useful range whatever the features' scale.
        balance = sum(residuals.values()) / len(residuals) + 1e-6
        for camera, residual in residuals.items():
            self.camera_weights[camera] = 2 * balance / (residual + 2 * balance)

    def _learned_affinity(self) -> Floats:
        settings = self._settings
        products = settings.locality * (self.smooth_codes.T @ self.smooth_codes)
        products += np.outer(settings.smoothness * self.foreground, self.foreground)
        # The paper's u, less a constant for each row, which the projection ignores.
        costs = (products.diagonal() - 2 * products) / np.float32(settings.affinity_spread)
        costs.flat[:: NODES + 1] = np.inf
        return nearest_on_simplex(costs, settings.neighbours)
