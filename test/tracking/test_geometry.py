"""Motion, size, and cameras that don't line up."""

import cv2
import numpy as np
import pytest

from rgbt_tracking import Box, Camera, MultiTracker, Pair, Tracker, TrackerSettings
from rgbt_tracking.tracking.track import Health
from stage import RATE, Figure, Stage, both_algorithms, follow, holds, walk

# A 192x144 thermal camera that sees x 120..520, y 42..342 of a 640x360 colour camera.
HOMOGRAPHY = [[400 / 192, 0, 120], [0, 300 / 144, 42], [0, 0, 1]]


def narrow_rig(boxes):
    stage = Stage((640, 360))
    for frame, box in enumerate(boxes):
        color, thermal = stage.show(Figure(box))
        thermal = cv2.resize(thermal[42:342, 120:520], (192, 144), interpolation=cv2.INTER_AREA)
        yield Pair(color, thermal, frame / RATE)


@both_algorithms
@pytest.mark.parametrize("growth", [(2, 2), (0.55, 0.55), (1.6, 1)])
def test_the_box_follows_scale_and_aspect(algorithm, growth):
    stage = Stage()
    boxes = [Box.around(90 + f, 120, *np.power(growth, f / 100) * (40, 56)) for f in range(100)]
    tracks = follow(algorithm, [stage.show(Figure(box)) for box in boxes], boxes[0])
    assert tracks[-1].box[2:] == pytest.approx(boxes[-1][2:], rel=0.17)


@both_algorithms
def test_dropped_frames_do_no_harm(algorithm):
    stage, tracker = Stage(), Tracker(algorithm)
    tracker.start(*stage.show(Figure(walk(0))), walk(0))
    for frame in [*range(1, 20), 35, 36, 55, 56]:
        box = walk(frame, step=(4, 0.5))
        track = tracker.update(*stage.show(Figure(box)), frame / RATE)
        assert holds(track, box, 0.7)
    assert track.velocity == pytest.approx((120, 15), abs=6)


@both_algorithms
def test_a_jolt_of_the_camera_is_followed_at_once(algorithm):
    stage, frames, boxes = Stage((480, 320)), [], []
    for frame in range(40):
        x, y = (70, 40) if frame // 8 % 2 else (0, 0)
        images = stage.show(Figure(walk(frame, (170, 140))))
        frames.append([image[y : y + 240, x : x + 320] for image in images])
        boxes.append(walk(frame, (170 - x, 140 - y)))
    assert all(map(holds, follow(algorithm, frames, boxes[0]), boxes))


@both_algorithms
@pytest.mark.parametrize("growth", [1, 3])
def test_parallax_is_followed(algorithm, growth):
    """At the end the lights go out, and thermal alone must place the box in its pixels."""
    stage, frames, boxes = Stage(), [], []
    for frame in range(180):
        nearness = 1 / (10 - 9 * min(frame / 140, 1))
        scale = 1 + (growth - 1) * (nearness - 0.1) / 0.9
        boxes.append(Box.around(100 + frame / 2, 120, 26 * scale, 44 * scale))
        color, thermal = stage.show(Figure(boxes[-1], parallax=30 * nearness))
        frames.append((color * (frame < 160), thermal))
    tracks = follow(algorithm, frames, boxes[0])
    assert all(holds(track, box, 0.6) for track, box in zip(tracks, boxes))


@both_algorithms
@pytest.mark.parametrize("camera", Camera)
def test_a_calibrated_thermal_camera_counts_only_where_it_sees(algorithm, camera):
    boxes = [walk(frame, (400, 150), (2.5, 0), (40, 70)) for frame in range(75)]
    settings = TrackerSettings().updated({"registration.homography": HOMOGRAPHY})
    tracker, (first, *pairs) = MultiTracker(algorithm, settings), narrow_rig(boxes)
    start = np.subtract(boxes[0], (120, 42, 0, 0)) * 0.48 if camera else boxes[0]
    assert tracker.start(first, start, camera).box == pytest.approx(boxes[0])
    tracks = [tracker.update(pair)[0] for pair in pairs]
    assert all(holds(track, box, 0.7) for track, box in zip(tracks, boxes[1:]))
    assert tracks[10].thermal_weight > 0.25
    assert tracks[-1].thermal_weight == 0


@pytest.mark.slow
@both_algorithms
@pytest.mark.parametrize("thermal_size", [(192, 144), (256, 144), (640, 360)])
@pytest.mark.parametrize("step", [0.7, 2.5])
def test_an_uncalibrated_camera_never_drags_the_box(algorithm, thermal_size, step):
    boxes = [walk(frame, (460, 60), (-step, 0), (40, 70)) for frame in range(110)]
    tracker = MultiTracker(algorithm)
    for frame, (pair, box) in enumerate(zip(narrow_rig(boxes), boxes)):
        pair = Pair(pair.color, cv2.resize(pair.thermal, thermal_size), pair.stamp)
        track = tracker.update(pair)[0] if frame else tracker.start(pair, box)
        assert holds(track, box, 0.6), frame
    if thermal_size == (192, 144):
        assert tracker.health == (Health.OK, Health.MISALIGNED)


@both_algorithms
def test_tracks_move_into_the_colour_image_when_it_appears_or_changes_size(algorithm):
    stage, tracker = Stage(), Tracker(algorithm)
    tracker.start(None, stage.show(Figure(walk(0)))[1], walk(0))
    for frame in range(1, 60):
        color, thermal = stage.show(Figure(walk(frame)))
        scale = (1, 2, 3)[frame // 20]
        color = cv2.resize(color, None, fx=scale, fy=scale) if scale > 1 else None
        track = tracker.update(color, thermal, frame / RATE)
        assert holds(track, np.multiply(walk(frame), scale), 0.7)


@both_algorithms
def test_a_thermal_camera_that_starts_late_learns_the_target_where_it_is(algorithm):
    stage, tracker = Stage(), MultiTracker(algorithm)
    frames = [stage.show(Figure(walk(frame, step=(3, 0)))) for frame in range(60)]
    for frame, (color, _) in enumerate(frames):
        nearest = max(frame, 10)
        lag = (frame - nearest) / RATE
        pair = Pair(color * (frame < 30), frames[nearest][1], frame / RATE, thermal_lag=lag)
        track = tracker.update(pair)[0] if frame else tracker.start(pair, walk(0))
        assert holds(track, walk(frame, step=(3, 0)), 0.7)
