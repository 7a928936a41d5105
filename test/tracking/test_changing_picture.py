"""Outages, pans, zooms, overlays and palettes: the box follows, or is not claimed."""

import cv2
import numpy as np
import pytest

from rgbt_tracking import Box, Camera, MultiTracker, Pair, State, Tracker, TrackerSettings
from rgbt_tracking.box import overlap
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.tracking.scene.palette import Palette
from stage import BLUE, RATE, Figure, Stage, both_algorithms, follow, holds, walk, wrongly_tracking

SIZE = 640, 480


@both_algorithms
@pytest.mark.parametrize("color", [BLUE, Figure.color])
def test_an_outage_is_the_same_with_or_without_empty_frames(algorithm, color):
    """Someone stands where the target is predicted. Even its double needs several frames."""
    stage, runs = Stage(), []
    frames = [stage.show(Figure(walk(frame, step=(1, 0)))) for frame in range(30)]
    later = [stage.show(Figure(walk(88, step=(1, 0)), color)) for _ in range(30)]
    for gap in ([], range(30, 120)):
        tracker = Tracker(algorithm)
        tracker.start(*frames[0], walk(0))
        for frame in (*range(1, 30), *gap):
            tracker.update(*(frames[frame] if frame < 30 else (None, None)), frame / RATE)
        runs.append([tracker.update(*images, 4 + i / RATE) for i, images in enumerate(later)])
    states = [[track.state for track in run] for run in runs]
    assert sum(a is not b for a, b in zip(*states)) <= 1
    assert set(states[0][: 30 if color is BLUE else 2]) == {State.LOST}


@both_algorithms
def test_a_view_that_turns_to_a_double_is_lost_until_it_turns_back(algorithm):
    stage, frames, boxes = Stage((800, 240)), [], []
    for frame in range(170):
        left = round(np.interp(frame, [30, 50, 110, 130], [0, 480, 480, 0]))
        own = walk(frame, (100, 100), (0.3, 0))
        images = stage.show(Figure(own), Figure(walk(frame, (600, 100), (0.3, 0))))
        frames.append([image[:, left : left + 320] for image in images])
        boxes.append(own._replace(x=own.x - left))
    tracks = follow(algorithm, frames, boxes[0])
    assert not wrongly_tracking(tracks, boxes)
    assert tracks[50].box.x < -200
    assert tracks[100].state is State.LOST
    assert holds(tracks[-1], boxes[-1])


def wide_thermal(stage, box):
    """The colour camera sees the middle half of what the thermal does."""
    color, thermal = stage.show(Figure(box), Figure(Box(380, 150, 26, 44), BLUE, seed=3))
    return color[120:360, 160:480], thermal


WIDE = TrackerSettings().updated({"registration.homography": [1, 0, -160, 0, 1, -120, 0, 0, 1]})


@both_algorithms
def test_thermal_carries_a_target_beyond_the_colour_view(algorithm):
    stage, boxes = Stage(SIZE), [walk(frame, (400, 230), (2.5, 0)) for frame in range(75)]
    inside = np.subtract(boxes, (160, 120, 0, 0))
    tracks = follow(algorithm, [wide_thermal(stage, box) for box in boxes], inside[0], WIDE)
    assert all(map(holds, tracks, inside))
    assert tracks[-1].box.x > 400 and tracks[-1].thermal_weight == 1


@both_algorithms
def test_a_target_starts_beyond_the_colour_view_and_walks_into_it(algorithm):
    stage, tracker = Stage(SIZE), MultiTracker(algorithm, WIDE)
    for frame in range(90):
        box = walk(frame, (40, 230), (2.5, 0))
        pair = Pair(*wide_thermal(stage, box), frame / RATE)
        track = tracker.update(pair)[0] if frame else tracker.start(pair, box, Camera.THERMAL)
        assert holds(track, np.subtract(box, (160, 120, 0, 0))), frame
    assert track.color_weight > 0.2


def turned(stage, frames, scales, angles, cameras=(0, 1)):
    """Pairs with these cameras zoomed and rolled, and the target's box in the colour image."""
    for frame in range(frames):
        box = walk(frame, (335, 215), (0.3, 0), (30, 40))
        matrix = cv2.getRotationMatrix2D((319.5, 239.5), angles(frame), scales(frame))
        images = list(stage.show(Figure(box)))
        for camera in cameras:
            images[camera] = cv2.warpAffine(
                images[camera], matrix, SIZE, borderMode=cv2.BORDER_REFLECT
            )
        if 0 in cameras:
            size = np.hypot(*(matrix[:, :2] * box[2:]).T)
            box = Box.around(*matrix @ (*box.center, 1), *size)
        yield Pair(*images, frame / RATE), box


ZOOMS = {
    "step": lambda frame: 2.0 if frame >= 15 else 1.0,
    "smooth": lambda frame: 3 ** np.clip((frame - 15) / 30, 0, 1),
}


@pytest.fixture(scope="module")
def scenery():
    return Stage(SIZE, grain=24)


@pytest.mark.parametrize("zoom", ZOOMS)
@pytest.mark.parametrize("cameras", [(0, 1), (0,), (1,)])
def test_box_registration_and_range_follow_a_zoom(scenery, zoom, cameras):
    tracker = MultiTracker()
    locator = Locator(PipelineSettings(field_of_view=60, target_height=1.7), tracker.registration)
    ranges = []
    for pair, box in turned(scenery, 60, ZOOMS[zoom], lambda frame: 0, cameras):
        track = tracker.update(pair)[0] if pair.stamp else tracker.start(pair, box)
        assert track.state is not State.TRACKING or overlap(track.box, box) > 0.5
        ranges.append(locator.locate([track], Camera.COLOR, SIZE, pair.stamp)[0].range)
    assert holds(track, box, 0.7) and min(track.color_weight, track.thermal_weight) > 0.15
    scale = ZOOMS[zoom](60) ** ((1 in cameras) - (0 in cameras))
    assert tracker.registration.affine_at(*box.center)[0, 0] == pytest.approx(scale, rel=0.1)
    assert ranges[-1] == pytest.approx(ranges[5], rel=0.12)


@both_algorithms
def test_the_box_follows_a_quarter_roll(scenery, algorithm):
    pairs, boxes = zip(
        *turned(scenery, 80, lambda frame: 1, lambda frame: np.clip(1.5 * (frame - 10), 0, 90))
    )
    tracks = follow(algorithm, [pair.images for pair in pairs], boxes[0])
    assert all(holds(track, box, 0.6) for track, box in zip(tracks, boxes))


@both_algorithms
def test_a_video_mode_that_crops_the_sensor_is_followed(scenery, algorithm):
    tracker = MultiTracker(algorithm)
    for frame in range(40):
        box = walk(frame, (380, 160), (0.5, 0), (30, 40))
        color, thermal = scenery.show(Figure(box))
        if frame >= 15:
            color = cv2.resize(color[105:375, 80:560], (960, 540))
            box = 2 * np.subtract(box, (80, 105, 0, 0))
        pair = Pair(color, thermal, frame / RATE)
        track = tracker.update(pair)[0] if frame else tracker.start(pair, box)
        assert holds(track, box, 0.7), frame
    assert tracker.registration.to_thermal(200, 100) == pytest.approx((180, 155), abs=3)
    assert min(track.color_weight, track.thermal_weight) > 0.15


def real(footage, name, frames):
    clip = Clip(footage / "paired" / name)
    return [
        [each.copy() for each in pair.images] for pair in clip.pairs(range(frames))
    ], clip.labels()[0]


@pytest.mark.parametrize("name", ["aftertree", "diamond", "quarreling", "smoke_a"])
def test_a_burnt_in_crosshair_does_not_hold_the_box(footage, name):
    frames, labels = real(footage, name, 51)
    x, y = (round(each) for each in Box(*labels[0]).center)
    for image in (image for images in frames for image in images):
        cv2.drawMarker(image, (x, y), (255, 255, 255), cv2.MARKER_CROSS, 50, 2)
        cv2.putText(image, "31.5", (x + 6, y - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255))
    tracks = follow(None, frames, labels[0])
    assert not wrongly_tracking(tracks, labels)
    assert overlap(tracks[-1].box, labels[50]) > 0.3


@pytest.mark.parametrize("name", ["stairs_a", "smoke_a", "elecbike3"])
@pytest.mark.parametrize("palette", [None, cv2.COLORMAP_JET, cv2.COLORMAP_INFERNO])
def test_a_change_of_palette_changes_nothing(footage, name, palette):
    frames, labels = real(footage, name, 40)
    greys = [thermal if thermal.ndim == 2 else thermal[..., 0] for _, thermal in frames]
    changed = [
        255 - each if palette is None else cv2.applyColorMap(each, palette) for each in greys
    ]
    plain, tracks = (
        follow(None, [(None, each) for each in run], labels[0])
        for run in (greys, greys[:15] + changed[15:])
    )
    assert all(overlap(track.box, usual.box) > 0.6 for track, usual in zip(tracks[:30], plain))
    assert {track.state for track in tracks[:25]} == {State.TRACKING}


@both_algorithms
@pytest.mark.parametrize("with_thermal", [False, True])
def test_a_target_is_held_as_the_lights_are_dimmed(algorithm, with_thermal):
    stage = Stage()
    frames = [stage.show(Figure(walk(frame))) for frame in range(60)]
    frames[30:] = [(color // 3, thermal) for color, thermal in frames[30:]]
    frames = [(color, thermal if with_thermal else None) for color, thermal in frames]
    assert all(holds(track, walk(f)) for f, track in enumerate(follow(algorithm, frames, walk(0))))


def test_a_hot_thing_that_appears_is_no_change_of_palette():
    random, palette = np.random.default_rng(0), Palette()
    for frame in range(6):
        image = random.normal(60, 2, (120, 160)).astype(np.uint8)
        image[40:90, 60:90] += np.uint8(170 * (frame != 3))
        assert np.array_equal(palette.levels(image), image), frame
