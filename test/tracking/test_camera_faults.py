"""One camera fails, and the other carries the target."""

import cv2
import numpy as np
import pytest

from rgbt_tracking import Box, Camera, MultiTracker, Pair, State
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.tracking.track import Health
from stage import RATE, Figure, Stage, both_algorithms, follow, holds, walk

FAULTS = {
    "black": lambda image, first, random: np.zeros_like(image),
    "white": lambda image, first, random: np.full_like(image, np.iinfo(image.dtype).max),
    "noisy": lambda image, first, random: random.integers(0, 256, image.shape, image.dtype),
    "frozen": lambda image, first, random: first.copy(),
    "absent": lambda image, first, random: None,
}


def broken(frames, camera, fault, during):
    random = np.random.default_rng(0)
    for index, images in enumerate(frames):
        images = list(images)
        if index in during:
            images[camera] = FAULTS[fault](images[camera], frames[during[0] - 1][camera], random)
        yield images


def weight(track, camera):
    return (track.color_weight, track.thermal_weight)[camera]


@pytest.fixture(scope="module")
def walking():
    stage = Stage()
    return [stage.show(Figure(walk(frame))) for frame in range(130)]


@pytest.fixture(scope="module")
def stairs(footage):
    clip = Clip(footage / "paired" / "stairs_a")
    return [pair.images for pair in clip.pairs()], clip.labels()[0]


@both_algorithms
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("camera", Camera)
def test_a_failed_camera_loses_its_weight_and_regains_it(walking, algorithm, camera, fault):
    tracks = follow(algorithm, broken(walking, camera, fault, range(30, 90)), walk(0))
    assert all(holds(track, walk(frame)) for frame, track in enumerate(tracks))
    assert max(weight(track, camera) for track in tracks[45:90]) < 0.1
    assert weight(tracks[-1], camera) == pytest.approx(weight(tracks[29], camera), abs=0.15)


@both_algorithms
@pytest.mark.parametrize("fault", ["black", "white", "noisy", "frozen"])
@pytest.mark.parametrize("camera", Camera)
def test_a_camera_fails_on_real_footage(stairs, algorithm, camera, fault):
    frames, labels = stairs
    tracks = follow(algorithm, broken(frames, camera, fault, range(40, len(frames))), labels[0])
    assert max(weight(track, camera) for track in tracks[55:]) < 0.1
    assert all(holds(track, box) for track, box in zip(tracks, labels) if box[2] > 0)


@both_algorithms
@pytest.mark.parametrize("fault", ["black", "noisy", "absent"])
@pytest.mark.parametrize("camera", Camera)
def test_a_camera_that_starts_broken_learns_the_target_later(walking, algorithm, camera, fault):
    late = list(broken(walking, camera, fault, range(30)))
    tracks = follow(algorithm, broken(late, 1 - camera, "black", range(80, 130)), walk(0))
    assert all(holds(track, walk(frame)) for frame, track in enumerate(tracks))


@both_algorithms
@pytest.mark.parametrize("fault", ["frozen", "absent", "black"])
def test_the_shutter_leaves_the_thermal_model_untouched(walking, algorithm, fault):
    """The colour camera fails as the shutter opens, so the old model alone must find the target."""
    warmer = [(c, t + 200 * (frame >= 90)) for frame, (c, t) in enumerate(walking)]
    warmer = [(c, t.astype(np.uint16)) for c, t in warmer]
    shuttered = list(broken(warmer, Camera.THERMAL, fault, range(30, 90)))
    tracks = follow(algorithm, broken(shuttered, Camera.COLOR, "black", range(90, 130)), walk(0))
    assert all(holds(track, walk(frame), 0.7) for frame, track in enumerate(tracks))


@both_algorithms
@pytest.mark.parametrize("fault", FAULTS)
def test_with_both_cameras_useless_nothing_is_tracked(walking, algorithm, fault):
    frames = list(broken(walking, Camera.COLOR, fault, range(30, 130)))
    tracks = follow(algorithm, broken(frames, Camera.THERMAL, fault, range(30, 130)), walk(0))
    assert all(track.state is not State.TRACKING for track in tracks[45:])
    assert {(track.color_weight, track.thermal_weight) for track in tracks[45:]} == {(0.5, 0.5)}


@both_algorithms
@pytest.mark.parametrize("cameras", [(0, 1), (0,), (1,)])
def test_a_simulated_scene_that_comes_to_rest_stays_tracked(algorithm, cameras):
    stage, boxes = Stage(noise=0), [walk(min(frame, 20)) for frame in range(80)]
    frames = [stage.show(Figure(box)) for box in boxes]
    frames = [[images[c] if c in cameras else None for c in Camera] for images in frames]
    assert all(map(holds, follow(algorithm, frames, boxes[0]), boxes))


@both_algorithms
@pytest.mark.parametrize("stretched", [False, True])
def test_a_very_hot_object_elsewhere_changes_nothing(walking, algorithm, stretched):
    frames = []
    for frame, (color, thermal) in enumerate(walking):
        thermal = thermal.copy()
        if frame >= 40:
            thermal[10:40, 270:310] = 57315
        if stretched:
            thermal = cv2.normalize(thermal, None, 0, 65535, cv2.NORM_MINMAX)
        frames.append((color, thermal))
    tracks = follow(algorithm, frames, walk(0))
    assert all(holds(track, walk(frame), 0.7) for frame, track in enumerate(tracks))
    assert np.ptp([track.thermal_weight for track in tracks[30:]]) < 0.2


@both_algorithms
def test_thermal_units_do_not_matter(walking, algorithm):
    units = [
        lambda raw: raw,
        lambda raw: np.rint((raw - 17315.0) / 10).astype(np.uint16),
        lambda raw: (raw / 100 - 273.15).astype(np.float32),
        lambda raw: (raw - 32000.0).astype(np.int16),
        lambda raw: raw * 1e-6,
    ]
    runs = [follow(algorithm, [(c, unit(t)) for c, t in walking], walk(0)) for unit in units]
    boxes = np.array([[track.box for track in tracks] for tracks in runs])
    # Rounding can tip one frame from a local search to a full one, which places the box anew.
    assert np.abs(boxes - boxes[0]).mean() < 0.2 and np.abs(boxes - boxes[0]).max() < 2


@both_algorithms
@pytest.mark.parametrize("bad", [(0, 65535), (np.nan, np.inf)])
@pytest.mark.parametrize("with_color", [False, True])
def test_a_three_pixel_target_is_tracked_among_stuck_pixels(algorithm, bad, with_color):
    random = np.random.default_rng(0)
    stuck = random.integers(0, 120, 20), random.integers(0, 160, 20)
    boxes, frames = [Box(20 + frame, 40 + frame // 2, 3, 3) for frame in range(80)], []
    for box in boxes:
        thermal = random.normal(29500, 4, (120, 160)).astype(np.float32)
        thermal[stuck] = bad * 10
        thermal[box.y : box.y + 3, box.x : box.x + 3] = 30500
        frames.append((np.zeros((120, 160, 3), np.uint8) if with_color else None, thermal))
    tracks = follow(algorithm, frames, boxes[0])
    assert np.mean([holds(track, box, 0.3) for track, box in zip(tracks, boxes)]) > 0.95


@pytest.mark.parametrize(
    ("fault", "health"),
    [
        ("black", Health.DARK),
        ("white", Health.SATURATED),
        ("noisy", Health.NOISY),
        ("frozen", Health.FROZEN),
        ("absent", Health.ABSENT),
    ],
)
def test_the_fault_is_named(walking, fault, health):
    tracker = MultiTracker()
    for frame, images in enumerate(broken(walking[:30], Camera.COLOR, fault, range(10, 30))):
        tracker.update(Pair(*images, frame / RATE))
    assert tracker.health == (health, Health.OK)


@both_algorithms
@pytest.mark.parametrize("dark_frames", [2, 60])
def test_a_start_on_dark_frames_takes_the_box_only_if_light_comes_soon(
    walking, algorithm, dark_frames
):
    frames = [(color * (frame >= dark_frames), None) for frame, (color, _) in enumerate(walking)]
    last = follow(algorithm, frames, walk(0))[-1]
    assert holds(last, walk(129)) if dark_frames < RATE else last.state is State.LOST
