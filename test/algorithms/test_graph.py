"""The graph solver against a literal transcription of the paper's equation 12."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.slow_graph_struck import equation_12
from rgbt_tracking import Box, MultiTracker, Pair, TrackerSettings
from rgbt_tracking.algorithms.graph_struck import graph
from rgbt_tracking.algorithms.graph_struck.graph import NODES, SEEDS, PatchGraph
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from stage import Figure, Stage

SETTINGS = GraphStruckSettings()


def onto_simplex(vector):
    """By bisection on the level."""
    low, high = vector.min() - 1, vector.max()
    for _ in range(60):
        level = (low + high) / 2
        low, high = (level, high) if np.maximum(vector - level, 0).sum() > 1 else (low, level)
    return np.maximum(vector - level, 0)


def solver(cameras):
    random = np.random.default_rng(cameras)
    X = [random.dirichlet(np.ones(d) / 3, NODES).T ** 0.5 for d in (32, 16, 8)[:cameras]]
    return X, PatchGraph({m: x.astype(np.float32) for m, x in enumerate(X)}, SETTINGS)


@pytest.mark.parametrize("cameras", [1, 2, 3])
def test_the_solver_equals_the_equations(cameras):
    X, fast = solver(cameras)
    for _ in range(3):
        fast.step()
    Z, P, Q, E, r, A, s = equation_12(X, SEEDS, graph.FIRST_PENALTY, graph.PENALTY_GROWTH, 3)
    pairs = [(fast.codes, Z), (fast.smooth_codes, P), (fast.sparse_codes, Q), (fast.affinity, A)]
    pairs += [*zip(fast.noise.values(), E), (list(fast.camera_weights.values()), r)]
    for ours, literal in pairs:
        np.testing.assert_allclose(ours, literal, atol=2e-3)
    np.testing.assert_allclose(fast.foreground, s, atol=1e-4)


def test_the_residuals_fall_and_the_affinity_stays_row_stochastic():
    _, fast = solver(2)
    residuals = []
    for _ in range(16):
        fast.step()
        residuals.append(fast.residual)
        np.testing.assert_allclose(fast.affinity.sum(axis=1), 1, atol=1e-5)
        assert fast.affinity.min() >= 0
        assert not fast.affinity.diagonal().any()
        assert (fast.affinity > 0).sum(axis=1).max() <= SETTINGS.neighbours
    assert residuals[-1] < residuals[8] < residuals[0]
    assert residuals[-1] < 1e-3 * residuals[0]


@given(st.integers(0, 10**6), st.integers(1, 20), st.floats(0.01, 100))
def test_rows_are_projected_onto_the_simplex(seed, neighbours, scale):
    costs = (scale * np.random.default_rng(seed).random((NODES, NODES))).astype(np.float32)
    nearest = np.argsort(costs[0])[:neighbours]
    ours = graph.nearest_on_simplex(costs, neighbours)[0]
    np.testing.assert_allclose(ours[nearest], onto_simplex(-costs[0, nearest]), atol=1e-4)


def test_background_patches_weigh_less_than_the_targets():
    """The box's right third is background, though the seeds call some of it foreground."""
    pair, margins = Pair(*Stage().show(Figure(Box(100, 80, 42, 64))), 0.0), []
    for learned in (True, False):
        settings = TrackerSettings().updated({"graph_struck.learned_affinity": learned})
        tracker = MultiTracker(settings=settings)
        weights = tracker.patch_weights(tracker.start(pair, (100, 80, 64, 64)).id)
        margins.append(weights[2:6, 1:4].min() - weights[:, 6:].max())
    assert margins[0] > max(0.1, margins[1])
