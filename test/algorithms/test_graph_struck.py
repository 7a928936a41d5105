"""Histograms, scores and the SVM against plain loops."""

import numpy as np
import pytest
from scipy.optimize import minimize

from rgbt_tracking.algorithms.graph_struck import histograms
from rgbt_tracking.algorithms.graph_struck.algorithm import GraphStruck
from rgbt_tracking.algorithms.graph_struck.histograms import correlate, histogram_lattice
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from rgbt_tracking.algorithms.graph_struck.svm import StructuredSvm
from stage import teach, texture


def window(channels, seed=0):
    return (128 + 50 * texture((88, 80), channels, seed, grain=4)).clip(0, 255).astype(np.uint8)


def literal_histograms(pixels, top, left):
    votes, levels = np.zeros((pixels.shape[2] + 1, 8)), pixels[..., 0].astype(float)
    for y in range(top, top + 4):
        for x in range(left, left + 4):
            dx, dy = levels[y, x + 1] - levels[y, x - 1], levels[y + 1, x] - levels[y - 1, x]
            turns = (np.arctan2(dy, dx) * 8 / np.pi - np.arange(8) + 4) % 8 - 4
            strength = min(np.hypot(dx, dy) / histograms.STRONG_EDGE, 1)
            votes[0] += strength * np.maximum(1 - abs(turns), 0)
            cell = pixels[y - y % 2 :, x - x % 2 :][:2, :2]
            for channel, level in enumerate(cell.mean(axis=(0, 1)), start=1):
                position = np.clip((level + 0.5) / 32 - 0.5, 0, 7)
                votes[channel] += np.maximum(1 - abs(position - np.arange(8)), 0)
    return votes.ravel() / 16


@pytest.mark.parametrize("channels", [1, 3])
def test_the_lattice_holds_each_patchs_histograms(channels):
    pixels = window(channels)
    shares = (histogram_lattice(pixels) / histograms.FULL_BIN) ** 2
    for row, column in [(1, 1), (7, 10), (18, 20)]:
        literal = literal_histograms(pixels, 4 * row, 4 * column)
        np.testing.assert_allclose(shares[row, column], literal, atol=0.02)


@pytest.mark.parametrize("step", [1, 2])
def test_every_box_is_scored_as_its_own_dot_product(step):
    lattice = histogram_lattice(window(3))
    filters = np.random.default_rng(0).normal(size=(64, 32)).astype(np.float32)
    literal = [
        [np.vdot(lattice[y::step, x::step][:8, :8], filters) for x in range(22 - 7 * step)]
        for y in range(20 - 7 * step)
    ]
    np.testing.assert_allclose(correlate(lattice, filters, (step, step)), literal, atol=0.01)


@pytest.mark.parametrize("slack", [10, 1])
def test_the_svm_reaches_the_optimum_of_its_primal(slack):
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(12, 30)) / 5).astype(np.float32)
    losses = random.uniform(0.3, 1, 12).astype(np.float32)
    svm = StructuredSvm(30, budget=20, slack=slack)
    for frame in range(4):
        svm.add(frame, vectors[3 * frame : 3 * frame + 3], losses[3 * frame : 3 * frame + 3])
        for _ in range(5):
            svm.optimise(40)
    best = minimize(
        lambda x: x[:30] @ x[:30] / 2 + slack * x[30:].sum(),
        np.zeros(34),
        bounds=[(None, None)] * 30 + [(0, None)] * 4,
        constraints={"type": "ineq", "fun": lambda x: vectors @ x[:30] + x[30:].repeat(3) - losses},
    )
    np.testing.assert_allclose(svm.normal, best.x[:30], atol=0.02)


def test_the_svm_keeps_its_slack_and_drops_the_least_useful_vector():
    svm = StructuredSvm(4, budget=3, slack=1.5)
    svm.add(0, np.eye(4, dtype=np.float32)[:3], np.float32([1, 0.1, 1]))
    for _ in range(10):
        svm.optimise(50)
    assert 1.4 < svm.coefficients.sum() < 1.5001
    svm.add(1, np.eye(4, dtype=np.float32)[3:], np.float32([1]))
    svm.optimise(50)
    assert list(svm.normal > 0.4) == [True, False, True, True]


@pytest.mark.parametrize(
    ("changes", "learns"),
    [({}, True), ({"confidence_gate": 0.99}, False), ({"recent_share": 0}, False)],
)
def test_the_gate_and_the_first_frames_share_hold_the_model_back(changes, learns):
    algorithm = GraphStruck(1, GraphStruckSettings(patch_weights=False, **changes))
    teach(algorithm, [window(3)], [1])
    before = algorithm.score([window(3, seed=5)], [1]).fused
    teach(algorithm, [window(3, seed=5)], [1])
    after = algorithm.score([window(3, seed=5)], [1]).fused
    gain = (after - after.mean() - before + before.mean())[12, 14]
    assert gain > 0.2 if learns else abs(gain) < 0.05
