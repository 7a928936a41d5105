"""Losing the target, and taking back only the same one."""

import pickle

import cv2
import numpy as np
import pytest

from rgbt_tracking import Box, MultiTracker, Pair, State, Tracker, TrackerSettings
from rgbt_tracking.box import overlap
from rgbt_tracking.recordings.clips.clip import Clip
from stage import (
    BLUE,
    GREEN,
    GREY,
    RATE,
    RED,
    Figure,
    Stage,
    both_algorithms,
    follow,
    holds,
    walk,
    wrongly_tracking,
)

seeds = pytest.mark.parametrize("seed", range(2))


@both_algorithms
@seeds
def test_a_target_that_vanishes_coasts_and_is_then_lost(algorithm, seed):
    stage = Stage(seed=seed)
    frames = [stage.show(*[Figure(walk(frame))] * (frame < 40)) for frame in range(160)]
    tracks = follow(algorithm, frames, walk(0))
    assert {track.state for track in tracks[40:65]} == {State.COASTING}
    assert overlap(tracks[55].box, walk(55)) > 0.5
    assert {(track.state, track.box) for track in tracks[75:]} == {(State.LOST, tracks[75].box)}
    assert max(track.confidence for track in tracks[40:]) < 0.5


@both_algorithms
@seeds
def test_a_target_that_slides_behind_a_wall_is_not_tracked_there(algorithm, seed):
    stage, wall = Stage(seed=seed), slice(100, 200)
    frames = [stage.show(Figure(walk(frame)), wall=wall) for frame in range(160)]
    tracks = follow(algorithm, frames, walk(0))
    assert all(track.state is not State.TRACKING for track in tracks[55:96])
    assert all(holds(tracks[frame], walk(frame), 0.6) for frame in range(130, 160))


@both_algorithms
def test_black_frames_leave_the_box_and_the_memory_bounded(algorithm):
    stage, tracker = Stage(), Tracker(algorithm)
    tracker.start(*stage.show(Figure(walk(0))), walk(0))
    for frame in range(1, 20):
        tracker.update(*stage.show(Figure(walk(frame))), frame / RATE)
    black, sizes = (np.zeros((240, 320, 3), np.uint8), np.zeros((240, 320), np.uint16)), []
    for frame in range(20, 1020):
        track = tracker.update(*black, frame / RATE)
        assert track.state is not State.TRACKING
        assert overlap(track.box, (0, 0, 320, 240)) > 0
        if frame > 300 and frame % 200 == 0:
            sizes.append(len(pickle.dumps(tracker)))
    assert max(sizes) - min(sizes) < 1000


@both_algorithms
@pytest.mark.parametrize("start", [(560, 400), (330, 30)])
def test_the_target_is_found_anywhere_in_the_frame(algorithm, start):
    stage = Stage((640, 480))
    boxes = [walk(frame) for frame in range(20)] + [None] * 40
    boxes += [walk(frame, start, (-1, 0)) for frame in range(60)]
    tracks = follow(algorithm, [stage.show(*[Figure(b)] * bool(b)) for b in boxes], boxes[0])
    assert not wrongly_tracking(tracks, boxes)
    assert all(map(holds, tracks[100:], boxes[100:]))


@pytest.mark.slow
@both_algorithms
@pytest.mark.parametrize(("own", "other"), [(RED, GREEN), (BLUE, RED), (RED, GREY), (GREY, BLUE)])
@pytest.mark.parametrize("arrival", [40, 70])
def test_an_equally_warm_stranger_is_never_taken(algorithm, own, other, arrival):
    """The stranger walks over the place where the target hides: as it does so, or later."""
    stage, frames = Stage(), []
    boxes = [None if 40 <= frame < 100 else walk(frame, step=(0.8, 0)) for frame in range(150)]
    for frame, box in enumerate(boxes):
        stranger = walk(frame - arrival, (30 + 0.8 * arrival, 100), (-1, 1.5))
        frames.append(stage.show(*[Figure(box, own)] * bool(box), Figure(stranger, other)))
    tracks = follow(algorithm, frames, boxes[0])
    assert not wrongly_tracking(tracks, boxes)
    assert holds(tracks[-1], boxes[-1])


@pytest.mark.slow
@both_algorithms
@pytest.mark.parametrize(
    ("start", "step"), [((250, 170), (0, 0)), ((62, 100), (1, 0)), ((130, 135), (-1, 0))]
)
def test_a_twin_seen_before_the_loss_is_never_taken(algorithm, start, step):
    stage = Stage()
    boxes = [walk(frame, step=(1, 0)) if frame < 60 else None for frame in range(220)]
    frames = [
        stage.show(Figure(walk(min(frame, 110), start, step)), *[Figure(box)] * bool(box))
        for frame, box in enumerate(boxes)
    ]
    assert not wrongly_tracking(follow(algorithm, frames, boxes[0]), boxes)


@pytest.mark.slow
@both_algorithms
@pytest.mark.parametrize("color", [GREEN, RED])
@pytest.mark.parametrize("speed", [1.2, 3])
def test_targets_that_cross_keep_their_ids(algorithm, color, speed):
    stage, tracker = Stage(), MultiTracker(algorithm)
    for frame in range(int(200 / speed)):
        boxes = walk(frame, (50, 100), (speed, 0)), walk(frame, (250, 104), (-speed, 0))
        pair = Pair(*stage.show(Figure(boxes[0]), Figure(boxes[1], color)), frame / RATE)
        tracks = tracker.update(pair) if frame else [tracker.start(pair, box) for box in boxes]
    assert [track.id for track in tracks] == [1, 2]
    assert all(map(holds, tracks, boxes))


@both_algorithms
@pytest.mark.parametrize("swap", range(40, 46))
@pytest.mark.parametrize("change", [{"heat": 29000}, {"color": GREEN, "seed": 3}])
def test_either_camera_soon_disowns_an_impostor_between_full_searches(algorithm, swap, change):
    stage = Stage()
    frames = [stage.show(Figure(walk(f), **(change if f >= swap else {}))) for f in range(swap + 6)]
    tracks = follow(algorithm, frames, walk(0))
    assert tracks[swap - 1].state is State.TRACKING
    assert all(track.state is not State.TRACKING for track in tracks[swap + 1 :])


@both_algorithms
def test_a_target_that_changes_its_looks_is_kept(algorithm):
    stage, frames = Stage(), []
    for frame in range(150):
        share = np.clip((frame - 30) / 30, 0, 1)
        old, new = (stage.show(Figure(walk(frame), seed=seed)) for seed in (7, 8))
        frames.append([(a + share * (b - 1.0 * a)).astype(a.dtype) for a, b in zip(old, new)])
    tracks = follow(algorithm, frames, walk(0))
    assert all(holds(track, walk(frame)) for frame, track in enumerate(tracks))


@both_algorithms
def test_a_target_that_leaves_the_frame_is_lost(algorithm):
    stage, boxes = Stage(), [Box(250 + 2 * frame, 100, 26, 44) for frame in range(100)]
    tracks = follow(algorithm, [stage.show(Figure(box)) for box in boxes], boxes[0])
    assert all(track.state is not State.TRACKING for track in tracks[38:])
    assert tracks[-1].state is State.LOST


@both_algorithms
def test_the_target_is_regained_after_the_sensor_has_drifted(algorithm):
    stage, frames = Stage(), []
    boxes = [None if 30 <= frame < 140 else walk(frame, step=(0.5, 0)) for frame in range(170)]
    for frame, box in enumerate(boxes):
        thermal = stage.show(*[Figure(box)] * bool(box))[1]
        frames.append((None, thermal + 6.0 * frame))
    assert holds(follow(algorithm, frames, boxes[0])[-1], boxes[-1])


@both_algorithms
@pytest.mark.parametrize("interval", [1, 2, 4])
def test_a_blink_costs_few_frames_at_any_lesson_interval(algorithm, interval):
    stage, settings = Stage(), TrackerSettings().updated({"tracking.lesson_interval": interval})
    frames = [stage.show(*[Figure(walk(frame))] * (frame not in (30, 31))) for frame in range(60)]
    tracks = follow(algorithm, frames, walk(0), settings)
    assert all(holds(tracks[frame], walk(frame)) for frame in range(40, 60))


def test_a_lost_target_stays_lost_when_the_image_changes_size():
    stage = Stage()
    frames = [stage.show(*[Figure(walk(frame))] * (frame < 10)) for frame in range(70)]
    frames[60:] = [(color.repeat(2, 0).repeat(2, 1), thermal) for color, thermal in frames[60:]]
    tracks = follow(None, frames, walk(0))
    assert {track.state for track in tracks[50:]} == {State.LOST}
    assert tracks[-1].box == pytest.approx(np.multiply(tracks[50].box, 2))


@pytest.mark.slow
@both_algorithms
@pytest.mark.parametrize(
    "clips", [("smoke_b", "stairs_a"), ("diamond", "smoke_a"), ("quarreling", "leaves")]
)
def test_nothing_is_tracked_after_a_cut_to_another_scene(footage, algorithm, clips):
    before, after = (Clip(footage / "paired" / name) for name in clips)
    frames = [pair.images for pair in before.pairs(range(40))]
    size = frames[0][0].shape[1::-1]
    frames += [[cv2.resize(each, size) for each in pair.images] for pair in after.pairs(range(100))]
    tracks = follow(algorithm, frames, before.labels()[0, 0])
    assert all(track.state is not State.TRACKING for track in tracks[40:])
    assert tracks[-1].state is State.LOST


@pytest.mark.parametrize("rate", [1, 3])
def test_a_slow_camera_holds_and_regains_its_target(rate):
    stage, tracker = Stage(), Tracker()
    tracker.start(*stage.show(Figure(walk(0))), walk(0))
    tracks = [
        tracker.update(*stage.show(*[Figure(walk(f))] * (not 8 <= f < 12)), f / rate)
        for f in range(1, 24)
    ]
    assert all(holds(tracks[f - 1], walk(f)) for f in (*range(1, 8), 23))


def test_turning_loss_detection_off_while_lost_follows_again():
    stage, tracker = Stage(), MultiTracker()
    tracker.start(Pair(*stage.show(Figure(walk(0))), 0), walk(0))
    for frame in range(1, 16):
        tracker.update(Pair(*stage.show(Figure(walk(0), GREEN)), frame / RATE))
    assert tracker.tracks[0].state is not State.TRACKING
    tracker.configure(TrackerSettings().updated({"tracking.loss_detection": False}))
    assert holds(tracker.update(Pair(*stage.show(Figure(walk(0))), 16 / RATE))[0], walk(0))
