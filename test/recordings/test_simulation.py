import numpy as np
import pytest

from rgbt_tracking.box import overlap
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.simulation import Scene


@pytest.mark.parametrize("view", [(0.0, 0.0), (0.5, -0.2)])
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_the_true_box_is_around_the_warm_figure(size, view):
    scene = Scene(size, (320, 240), story=False)
    pair = scene.pair(1.0, view)
    rows, columns = np.nonzero(pair.thermal > 30_300)
    seen = columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1
    assert pair.color.shape == (size[1], size[0], 3)
    assert overlap(seen * np.tile(np.divide(size, (320, 240)), 2), scene.box(1.0, view)) > 0.8


def test_turning_left_and_up_moves_the_target_right_and_down():
    scene = Scene(path=lambda _: (0.3, 0.1))
    assert scene.box(0, (0.3, 0.1)).center == pytest.approx((320, 240))
    x, y = scene.box(0, (0.4, 0.2)).center
    assert x > 350 and y > 270


def test_the_demo_starts_on_the_target():
    settings = load_settings(PipelineSettings(), shipped("config/demo.yaml"))
    assert overlap(settings.initial_box, Scene().box(0)) > 0.95
