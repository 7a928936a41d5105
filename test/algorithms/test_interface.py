"""What the tracking layer relies on, from either algorithm."""

import numpy as np
import pytest

from rgbt_tracking.algorithms.compressive_kalman.algorithm import CompressiveKalman
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.graph_struck.algorithm import GraphStruck
from rgbt_tracking.algorithms.graph_struck.settings import GraphStruckSettings
from stage import teach, texture


@pytest.mark.parametrize("cameras", [1, 2, 3])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [(GraphStruck, GraphStruckSettings()), (CompressiveKalman, CompressiveKalmanSettings())],
)
def test_any_number_of_cameras_finds_a_shifted_target(kind, settings, cameras):
    algorithm, weights = kind(cameras, settings), [1 / cameras] * cameras
    detail = algorithm.detail
    scenes = [texture((44 * detail, 40 * detail), 1 if m else 3, m, 4) for m in range(cameras)]
    windows = [(128 + 50 * scene).clip(0, 255).astype(np.uint8) for scene in scenes]
    teach(algorithm, windows, weights)
    shifted = [np.roll(window, (4 * detail, -6 * detail), (0, 1)) for window in windows]
    scores = algorithm.score(shifted, weights).fused
    assert np.unravel_index(scores.argmax(), scores.shape) == (12 + 4, 14 - 6)
    assert scores.max() - scores.mean() == pytest.approx(1, abs=0.5)
