"""The Python interface, and what it does with bad input."""

import gc
import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking import MultiTracker, Pair, State, Tracker, TrackerSettings, load_settings
from rgbt_tracking.installed import shipped
from rgbt_tracking.tracking.tracker import MOST_TARGETS
from stage import RATE, Figure, Stage, both_algorithms, follow, holds, walk


@pytest.fixture(scope="module")
def frames():
    stage = Stage()
    return [stage.show(Figure(walk(frame))) for frame in range(30)]


@both_algorithms
@pytest.mark.parametrize(
    "form",
    [
        lambda color, thermal: (color, None),
        lambda color, thermal: (None, thermal),
        lambda color, thermal: (color[..., 2], thermal[..., None].astype(np.int32)),
        lambda color, thermal: (np.dstack([color, color[..., :1]]), thermal.astype(">u2")),
        lambda color, thermal: (
            color[..., ::-1],
            np.dstack([thermal // 8 - 3630] * 3).astype("u1"),
        ),
    ],
)
def test_images_come_in_many_forms(frames, algorithm, form):
    tracks = follow(algorithm, [form(*images) for images in frames], walk(0))
    assert holds(tracks[-1], walk(29), 0.7)
    assert tracks[-1].color_weight + tracks[-1].thermal_weight == pytest.approx(1)


@both_algorithms
def test_the_same_input_gives_the_same_output_even_in_reused_memory(frames, algorithm):
    def reused():
        buffers = [image.copy() for image in frames[0]]
        for images in frames:
            for buffer, image in zip(buffers, images):
                buffer[:] = image
            yield buffers

    assert follow(algorithm, frames, walk(0)) == follow(algorithm, reused(), walk(0))


@both_algorithms
def test_the_papers_settings_track(frames, algorithm):
    settings = load_settings(TrackerSettings(), shipped("config/paper.yaml"))
    assert holds(follow(algorithm, frames, walk(0), settings)[-1], walk(29), 0.7)


@pytest.mark.parametrize(
    ("box", "clipped"),
    [
        ((5, 5, 500, 10), (5, 5, 315, 10)),
        ((-22.5, 197.5, 123, 112), (0, 197.5, 100.5, 42.5)),
        ((9, 9, 3, 3), (9, 9, 3, 3)),
    ],
)
def test_a_box_is_clipped_to_the_image(frames, box, clipped):
    assert Tracker().start(*frames[0], box).box == pytest.approx(clipped)


@pytest.mark.parametrize(
    ("box", "reason"),
    [
        ((-122.5, 97.5, 123, 112), "outside the 320x240 image"),
        ((9, 9, 0, 20), "too small"),
        ((9, 9, 1, 1), "too small"),
        ((9, 9, -20, 20), "too small"),
        ((9, math.nan, 20, 20), "not finite"),
        ((9, 9, 20), "four numbers"),
        ("1234", "four numbers"),
    ],
)
def test_a_refused_box_leaves_the_running_track_alone(frames, box, reason):
    tracker = Tracker()
    tracker.start(*frames[0], walk(0))
    with pytest.raises(ValueError, match=reason):
        tracker.start(*frames[0], box)
    assert tracker.update(*frames[1], 1 / RATE) == follow(None, frames[:2], walk(0))[1]


@pytest.mark.parametrize(
    ("color", "stamp", "reason"),
    [
        (np.zeros((0, 0, 3), np.uint8), 1, "shape"),
        (np.zeros((9, 9, 2), np.uint8), 1, "shape"),
        (np.zeros((9, 9, 3), np.float32), 1, "8-bit"),
        (np.zeros((9, 40_000, 3), np.uint8), 1, "past the limit"),
        ("frame.png", 1, "NumPy array"),
        (None, math.nan, "finite"),
    ],
)
def test_a_bad_frame_is_refused_and_changes_nothing(frames, color, stamp, reason):
    tracker = Tracker()
    tracker.start(*frames[0], walk(0))
    with pytest.raises(ValueError, match=reason):
        tracker.update(color, frames[1][1], stamp)
    assert tracker.update(*frames[1], 1 / RATE) == follow(None, frames[:2], walk(0))[1]


@both_algorithms
def test_a_copy_taken_in_the_middle_of_an_update_goes_on_alike(frames, algorithm):
    tracker = Tracker(algorithm)
    tracker.start(*frames[0], walk(0))
    for frame in range(1, len(frames)):
        twin = pickle.loads(pickle.dumps(tracker))
        boxes = [each.update(*frames[frame], frame / RATE).box for each in (tracker, twin)]
        assert boxes[1] == pytest.approx(boxes[0], abs=0.01)


@both_algorithms
@pytest.mark.parametrize("count", range(4, 10))
def test_a_stopped_target_is_freed_without_the_garbage_collector(frames, algorithm, count):
    """That seldom runs on old objects, so a node that starts and stops targets would grow."""
    tracker = MultiTracker(algorithm)
    tracker.start(Pair(*frames[0], 0), walk(0))
    for frame in range(1, count):
        tracker.update(Pair(*frames[frame], frame / RATE))
    gc.collect()
    tracker.stop(1)
    assert gc.collect() == 0


def test_mistakes_are_named(frames):
    with pytest.raises(ValueError, match="graph_struck or compressive_kalman"):
        Tracker("struck")
    with pytest.raises(ValueError, match="settings are a TrackerSettings"):
        Tracker(settings={"algorithm": "graph_struck"})
    with pytest.raises(ValueError, match="call start"):
        Tracker().update(*frames[0], 0)
    with pytest.raises(ValueError, match="without an image"):
        Tracker().start(None, None, walk(0))
    with pytest.raises(ValueError, match="no target has the id 4"):
        MultiTracker().stop(4)


def test_ids_are_never_reused_and_targets_are_limited(frames):
    tracker, pair = MultiTracker("compressive_kalman"), Pair(*frames[0], 0)
    for _ in range(MOST_TARGETS):
        tracker.start(pair, walk(0))
    with pytest.raises(ValueError, match="at most 32"):
        tracker.start(pair, walk(0))
    tracker.stop(MOST_TARGETS)
    assert tracker.start(pair, walk(0)).id == MOST_TARGETS + 1


@both_algorithms
@given(data=st.data())
def test_any_frames_boxes_and_stamps_give_a_finite_track_or_a_refusal(algorithm, data):
    random = np.random.default_rng(data.draw(st.integers(0, 1000)))
    sizes = st.tuples(st.integers(1, 70), st.integers(1, 70))
    size = data.draw(sizes)

    def images():
        shape = data.draw(st.just(size) | st.just(size) | sizes)
        level = data.draw(st.sampled_from([0, 1e-30, 1, 1e4, 1e38, math.nan]))
        color = random.integers(0, data.draw(st.sampled_from([1, 256])), (*shape, 3), np.uint8)
        thermal = (level * random.random(shape)).astype(np.float32)
        return data.draw(st.sampled_from([(color, thermal), (None, thermal), (color, None)]))

    tracker = Tracker(algorithm)
    box = data.draw(st.tuples(*[st.floats(-5, 20)] * 2, *[st.floats(2, 200)] * 2))
    try:
        tracker.start(*images(), box)
    except ValueError as refusal:
        assert "box" in str(refusal) or "without an image" in str(refusal)
        return
    for stamp in data.draw(st.lists(st.floats(-1, 1) | st.floats(-1e12, 1e12), max_size=8)):
        track = tracker.update(*images(), stamp)
        assert np.isfinite([*track.box, *track.velocity]).all()
        assert 0 <= track.confidence <= 1
        assert track.color_weight + track.thermal_weight == pytest.approx(1)
        assert (track.state is State.TRACKING) == (track.confidence >= 0.5)


def test_a_program_may_fork_after_importing_the_package():
    """A thread of OpenCV's that is started on import would hang the child."""
    code = """
import os, signal, cv2
from rgbt_tracking import Tracker, TrackerSettings
TrackerSettings().updated({})
if not os.fork():
    signal.alarm(30)
    cv2.setNumThreads(1)
    Tracker()
    os._exit(0)
print(os.wait()[1])
"""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("OPENCV")}
    assert subprocess.check_output([sys.executable, "-c", code], env=plain, text=True) == "0\n"
