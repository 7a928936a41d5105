import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.pipeline.history import History, HistorySettings
from rgbt_tracking.rig.pair import Camera, Pair


def filled(size, rate, **limits):
    """Its images take no real memory."""
    history = History(HistorySettings(**limits))
    for index in range(4 * rate):
        color = np.broadcast_to(np.uint8(0), (size[1], size[0], 3))
        history.append(Pair(color, np.broadcast_to(np.uint16(0), (512, 640)), index / rate))
    return history


@pytest.mark.parametrize("rate", [9, 30, 60, 120])
@pytest.mark.parametrize(("size", "megabytes"), [((640, 480), 48), ((1920, 1080), 140)])
def test_it_holds_over_half_a_second_in_bounded_memory(size, megabytes, rate):
    history = filled(size, rate)
    assert history.nbytes <= megabytes * 1e6
    newest = history.pairs[-1].stamp
    assert history.since(Camera.COLOR, newest - 0.55)[0].stamp == pytest.approx(
        newest - 0.55, abs=max(0.5 / rate, 0.017)
    )


def test_a_repeated_image_counts_once():
    history, image = History(HistorySettings()), np.zeros((10, 10), np.uint8)
    for index in range(5):
        history.append(Pair(None, image, index / 30))
    assert (len(history.pairs), history.nbytes) == (5, 100)


@given(st.floats(0, 3), st.floats(0, 50))
def test_any_limits_keep_the_newest_pair(seconds, megabytes):
    history = filled((640, 480), 30, seconds=seconds, megabytes=megabytes)
    assert history.since(Camera.COLOR, None)[0].stamp == 119 / 30
    assert history.pairs[-1].stamp - history.pairs[0].stamp <= seconds
    assert len(history.pairs) == 1 or history.nbytes <= megabytes * 1e6


def test_a_late_cameras_images_go_back_to_their_own_moments():
    history = History(HistorySettings())
    images = [np.full((2, 2), index, np.uint8) for index in range(10)]
    for index in range(3, 10):
        history.append(Pair(images[index], images[index - 3], index / 10, 0.0, 0.3))
    pairs = history.since(Camera.COLOR, 0.5)
    assert [pair.thermal[0, 0] for pair in pairs] == [5, 6, 6, 6, 6]
    assert [pair.thermal_lag for pair in pairs] == pytest.approx([0, 0, 0.1, 0.2, 0.3])
    assert history.since(Camera.THERMAL, None)[0].stamp == 0.6
