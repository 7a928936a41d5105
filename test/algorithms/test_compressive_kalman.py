"""Compressive Kalman against literal transcriptions of the paper's equations."""

import numpy as np
import pytest
from scipy.stats import norm

from rgbt_tracking.algorithms.compressive_kalman.algorithm import CompressiveKalman
from rgbt_tracking.algorithms.compressive_kalman.bayes import Gaussians
from rgbt_tracking.algorithms.compressive_kalman.features import RectangleFeatures, planes_of
from rgbt_tracking.algorithms.compressive_kalman.fusion import (
    TemporalFilter,
    feature_likelihoods,
    spatial_coefficients,
)
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from stage import teach, texture


def window(channels, seed=0):
    return (128 + 50 * texture((44, 40), channels, seed, grain=4)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("channels", [1, 3])
def test_features_are_weighted_rectangle_means(channels):
    pixels = window(channels)
    features, planes = RectangleFeatures(20, channels, seed=3), planes_of(pixels)
    measured = features.measure(pixels)
    for row, column in [(0, 0), (5, 9), (12, 14)]:
        for index, plane in enumerate(features.planes):
            box = planes[plane][2 * row :, 2 * column :]
            means = [box[y : y + h, x : x + w].mean() for x, y, w, h in features.rectangles[index]]
            literal = features.weights[index] @ means
            assert measured[index, row, column] == pytest.approx(literal, abs=0.05)


def test_the_classifier_is_equation_2():
    random = np.random.default_rng(0)
    classes = Gaussians(random.normal(size=(2, 6)), random.uniform(0.2, 3, (2, 6)))
    samples = random.normal(size=(6, 9))
    target, background = (norm.logpdf(samples.T, m, v**0.5) for m, v in zip(*classes))
    np.testing.assert_allclose(classes.log_ratios(samples), (target - background).sum(axis=1))


def test_the_update_gives_the_statistics_of_the_mixed_samples():
    random = np.random.default_rng(0)
    old, new = random.normal(0, 1, (85, 2, 4)), random.normal(2, 3, (15, 2, 4))
    before, seen, mixed = (Gaussians(x.mean(0), x.var(0)) for x in (old, new, np.r_[old, new]))
    np.testing.assert_allclose(before.updated(seen, 0.85), mixed)


def test_spatial_coefficients_are_equations_5_and_6():
    change = np.array([[0.1, 0.9, 0.0], [0.5, 0.2, 0.0]])
    p = np.exp(-1.8 * change**2)
    ours = spatial_coefficients(feature_likelihoods(change, 1.8), np.array([0.5, 0.5]))
    np.testing.assert_allclose(ours, (p / p.sum(axis=0)).ravel())


def test_the_small_kalman_filter_equals_the_full_one():
    m, k, random = 5, 7, np.random.default_rng(0)
    settings = CompressiveKalmanSettings(features=m, process_noise=1e-3, measurement_noise=0.5)
    small = TemporalFilter(2, settings)
    x, P = np.hstack([np.eye(m)] * 2).ravel(), 0.01 * np.eye(2 * m * m)
    for _ in range(20):
        v_S, v_F = random.normal(size=(2 * m, k)), random.normal(size=(m, k))
        small.update(v_S.astype(np.float32), v_F.astype(np.float32))
        H = np.kron(np.eye(m), v_S)
        P = P + 1e-3 * np.eye(len(P))
        K = P @ H @ np.linalg.inv(H.T @ P @ H + 0.5 * np.eye(m * k))
        x, P = x + K @ (v_F.ravel() - H.T @ x), (np.eye(len(P)) - K @ H.T) @ P
    np.testing.assert_allclose(small.coefficients.ravel(), x, atol=1e-4)
    np.testing.assert_allclose(np.kron(np.eye(m), small.covariance), P, atol=1e-6)


def test_the_filter_learns_to_ignore_what_flickers_on_the_target():
    def lessons():
        for frame in range(80):
            flickering = window(1, seed=1)
            flickering[12:20, 14:30] = 60 if frame % 2 else 200
            yield [window(3), flickering]

    swings = []
    for filtered in (False, True):
        settings = CompressiveKalmanSettings(kalman_filter=filtered, likelihood_slope=0)
        algorithm, scores = CompressiveKalman(2, settings), []
        for windows in lessons():
            teach(algorithm, windows, [0.5, 0.5])
            scores.append(algorithm.score(windows, [0.5, 0.5]).fused[12, 14])
        swings.append(1 - np.mean(scores[-10:]))
    assert swings[1] < 0.7 * swings[0]
