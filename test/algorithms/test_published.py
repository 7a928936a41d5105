"""`config/paper.yaml` against slow trackers that are written straight from the papers."""

import json

import numpy as np
import pytest
from scipy.special import expit

from algorithms.slow_compressive_kalman import SlowCompressiveKalman
from algorithms.slow_graph_struck import SlowGraphStruck
from rgbt_tracking import Box, MultiTracker, Pair, State, TrackerSettings, load_settings
from rgbt_tracking.installed import shipped
from stage import RATE, Figure, Stage, both_algorithms, follow, holds, walk

PAPER = load_settings(TrackerSettings(), shipped("config/paper.yaml"))
FIRST = (100, 90, 31, 33)


def scene(count, cameras="color thermal", hidden=()):
    """8-bit frames of a figure that wanders and grows."""
    stage, frames = Stage(noise=2), []
    for frame in range(count):
        box = Box(100 + 3 * frame, 90 + 4 * np.sin(frame), *np.multiply(FIRST[2:], 1.04**frame))
        color, heat = stage.show() if frame in hidden else stage.show(Figure(box))
        thermal = (heat // 6 - 4860).astype(np.uint8)
        frames.append(
            (color if "color" in cameras else None, thermal if "thermal" in cameras else None)
        )
    return frames


def side_by_side(algorithm, slow_kind, frames, changes=None, **options):
    """After each frame: the product's track and patch weights, and the slow tracker."""
    shown = [[image for image in images if image is not None] for images in frames]
    fast = MultiTracker(algorithm, PAPER.updated(changes or {}))
    fast.start(Pair(*frames[0], 0.0), FIRST)
    slow = slow_kind(shown[0], FIRST, **options)
    for index in range(1, len(frames)):
        slow.update(shown[index])
        (track,) = fast.update(Pair(*frames[index], index / RATE))
        assert track.box == pytest.approx(slow.box, abs=1e-9)
        yield track, fast.patch_weights(track.id), slow


def test_graph_struck_gives_the_slow_trackers_boxes():
    for track, weights, slow in side_by_side("graph_struck", SlowGraphStruck, scene(5)):
        np.testing.assert_allclose(weights.ravel(), slow.s_hat.ravel(), atol=1e-5)
        assert track.color_weight == pytest.approx(slow.r[0] / slow.r.sum())
    assert np.ptp(weights) > 0.4
    assert track.box.width != FIRST[2]


def test_so_it_does_with_one_camera_a_full_budget_and_a_gate_that_shuts():
    frames = scene(6, "thermal", hidden=[4, 5])
    changes = {"graph_struck": {"confidence_gate": 0.55, "svm_budget": 20}}
    run = list(side_by_side("graph_struck", SlowGraphStruck, frames, changes, zeta=0.55, budget=20))
    assert [track.state for track, *_ in run] == [State.TRACKING] * 3 + [State.COASTING] * 2
    slow = run[-1][-1]
    assert slow.refused == 2
    assert slow.svm.dropped


@pytest.mark.parametrize(("cameras", "count"), [("color thermal", 10), ("color", 5)])
def test_compressive_kalman_gives_the_slow_trackers_boxes(cameras, count):
    frames = scene(count, cameras, hidden=[3])
    for track, _, slow in side_by_side("compressive_kalman", SlowCompressiveKalman, frames):
        assert track.confidence == pytest.approx(expit(slow.H), abs=1e-6)
        mass = np.abs(slow.C_T @ slow.C_S)
        assert track.color_weight == pytest.approx(mass[:, :20].sum() / mass.sum())
    assert track.box.x > FIRST[0]


@both_algorithms
def test_cameras_may_come_and_go(algorithm):
    stage = Stage()
    frames = [stage.show(Figure(walk(frame))) for frame in range(6)]
    frames[0], frames[1] = (frames[0][0], None), (None, frames[1][1])
    frames[2] = (None, None)
    tracks = follow(algorithm, frames, walk(0), PAPER.updated({"tracking.coast_time": 0.05}))
    assert [track.state for track in tracks[1:3]] == [State.COASTING, State.LOST]
    assert tracks[2].box == walk(0)
    assert tracks[0].thermal_weight == 0 < tracks[-1].thermal_weight
    assert holds(tracks[-1], walk(5))


@both_algorithms
@pytest.mark.parametrize("box", [(0, 0, 3, 3), (0, 0, 320, 240), (10, 237, 300, 3)])
def test_any_box_stays_put_on_a_blank_picture(algorithm, box):
    blank = np.zeros((240, 320), np.uint8), np.full((60, 80), np.nan, np.float32)
    track = follow(algorithm, [blank] * 2, box, PAPER)[-1]
    assert track.box == pytest.approx(box)
    assert np.isfinite([track.confidence, track.color_weight]).all()


@both_algorithms
def test_a_thermal_camera_is_read_through_the_registration(algorithm):
    shift = {"homography": [1, 0, 40, 0, 1, 0, 0, 0, 1]}
    frames = scene(3)
    shifted = [(color, np.roll(thermal, -40, axis=1)) for color, thermal in frames]
    registered = follow(algorithm, shifted, FIRST, PAPER.updated({"registration": shift}))
    assert registered[-1].box == pytest.approx(follow(algorithm, frames, FIRST, PAPER)[-1].box)


def test_the_papers_ablations_are_settings():
    changes = {"camera_weights": "equal", "size": "fixed"}
    settings = PAPER.updated({"tracking": changes, "graph_struck.patch_weights": False})
    tracker, frames = MultiTracker(settings=settings), scene(4)
    tracker.start(Pair(*frames[0], 0.0), FIRST)
    (track,) = tracker.update(Pair(*frames[3], 0.1))
    assert (track.color_weight, *track.box[2:]) == (0.5, *FIRST[2:])
    assert (tracker.patch_weights(track.id) == 1).all()
    assert json.loads(json.dumps(tracker.trace(track.id)))["box"] == list(track.box)


def test_the_first_releases_paper_yaml_still_loads_and_keeps_the_tracking_layer():
    additions = "camera_motion velocity likelihood parallax loss_detection wide_search look_alikes"
    tracking = {"camera_weights": "paper", "size": "scale", "lesson_interval": 1}
    released = {
        "tracking": tracking | dict.fromkeys(additions.split(), False),
        "graph_struck": {"graph_interval": 1},
        "compressive_kalman": {"features": 20, "memory": 0.85},
    }
    assert not TrackerSettings().updated(released).tracking.published
