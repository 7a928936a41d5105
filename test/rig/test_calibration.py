import dataclasses

import cv2
import numpy as np
import pytest

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.calibration.automatic import calibrate
from rgbt_tracking.rig.calibration.fit import flipping, misses
from rgbt_tracking.rig.calibration.points import calibrate_from_points, first_moment
from rgbt_tracking.rig.calibration.samples import MOST_SAMPLES, Sampler
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.mapping import grid_over, transformed, warped
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import readable
from rigs import arriving, color_frames, thermal_frames

TO_COLOR = np.array([[2.6, -0.1, 140], [0.1, 2.6, 50], [0, 0, 1]])
THERMAL_SIZE = (160, 120)
SPREAD = [(10, 10), (150, 15), (80, 60), (20, 110), (140, 100), (60, 20)]


def seen_through(frames, to_color=TO_COLOR, size=THERMAL_SIZE):
    for frame in frames:
        if frame.camera == Camera.THERMAL:
            smooth = cv2.blur(frame.image, (3, 3))
            image = warped(smooth, np.linalg.inv(to_color), size, borderMode=cv2.BORDER_REPLICATE)
            frame = dataclasses.replace(frame, image=image)
        yield frame


def street(times, pan=0.0, thermal_clock=0.0):
    scene = Scene(story=False)
    for time in times:
        for camera, image in zip(Camera, scene.pair(time, (pan * time, 0.0)).images):
            yield Frame(camera, image, round((time + thermal_clock * camera) * 1e9), time)


def error(found, to_color=TO_COLOR):
    grid = grid_over(found.thermal_size, 8)
    return misses(found.fit.matrix, grid, transformed(to_color, grid)).mean()


@pytest.mark.parametrize(
    ("to_color", "size"),
    [
        (TO_COLOR, THERMAL_SIZE),
        (np.array([[2.8, 0.1, -130], [-0.1, 2.8, -80], [0, 0, 1]]), (320, 240)),
        (np.array([[4, 0, 0], [0, 3.8, 10], [0, 0, 1]]), THERMAL_SIZE),
    ],
    ids=["narrower", "wider", "stretched"],
)
def test_a_known_warp_is_recovered_across_cuts(to_color, size):
    found = calibrate(seen_through(street([0, 0.1, 0.5, 4, 4.1, 9, 2, 2.3]), to_color, size))
    assert error(found, to_color) < 2 and found.fit.error < 3


def test_a_small_picture_between_black_margins_is_found():
    frames = [
        dataclasses.replace(f, image=np.pad(readable(f.image), 300)) if f.camera else f
        for f in seen_through(street([0, 1, 2, 3]))
    ]
    found = calibrate(frames)
    assert misses(found.fit.matrix, np.add(SPREAD, 300), transformed(TO_COLOR, SPREAD)).mean() < 2


def test_a_clock_offset_does_not_shift_the_fit_of_a_panning_rig():
    frames = street(np.arange(12) / 5, pan=0.15, thermal_clock=0.6)
    assert error(calibrate(seen_through(frames))) < 2


def test_a_long_recording_is_read_only_until_a_fit_is_trusted():
    frames = seen_through(street(np.arange(0, 3600, 3)))
    assert error(calibrate(frames)) < 2
    assert next(frames).received < 30


@pytest.mark.slow
def test_real_footage_is_calibrated(footage):
    found = calibrate(seen_through(Clip(footage / "paired/stairs_a").frames()))
    assert error(found) < 5


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [np.transpose, np.zeros_like])
def test_a_thermal_camera_that_shows_something_else_is_refused(spoil):
    frames = [
        dataclasses.replace(frame, image=spoil(frame.image)) if frame.camera else frame
        for frame in street([0, 1, 2])
    ]
    with pytest.raises(InputError, match=r"no fit can be trusted.*--points"):
        calibrate(frames)


FLIPS = [
    (True, False, "mirrored left to right"),
    (True, True, "upside down"),
    (False, True, "mirrored top to bottom"),
]


@pytest.mark.parametrize(("across", "down", "said"), FLIPS[1:])
def test_a_flipped_camera_is_found_and_said(across, down, said):
    to_color = TO_COLOR @ flipping(THERMAL_SIZE, across, down)
    found = calibrate(seen_through(street([0, 4]), to_color))
    assert error(found, to_color) < 2 and said in found.summary()[-1]


def test_cameras_that_never_run_together_are_refused():
    with pytest.raises(InputError, match="both cameras"):
        calibrate(arriving(color_frames(), thermal_frames(start=10)))


def test_samples_are_few_and_spread_over_the_recording():
    sampler = Sampler()
    for index, frame in enumerate(arriving(color_frames(5, 200), thermal_frames(5, 200))):
        sampler.add(dataclasses.replace(frame, image=frame.image + index // 20))
    shades = [int(sample.color[0, 0]) for sample in sampler.samples]
    assert MOST_SAMPLES / 2 <= len(shades) <= MOST_SAMPLES
    assert shades[0] == 0 and shades[-1] > 90 and max(np.diff(shades)) < 6


@pytest.fixture(scope="module")
def moment():
    return first_moment(seen_through(street([0])))


def pairs_at(thermal_points):
    points = np.array(thermal_points, float)
    noise = np.random.default_rng(0).normal(0, 1, points.shape)
    return np.hstack([transformed(TO_COLOR, points) + noise, points])


@pytest.mark.parametrize("count", [3, 4, 6])
def test_point_pairs_give_the_warp(moment, count):
    assert error(calibrate_from_points(pairs_at(SPREAD[:count]), moment)) < 2.5


@pytest.mark.parametrize("count", [3, 4, 6])
@pytest.mark.parametrize(("across", "down", "said"), FLIPS)
def test_point_pairs_find_a_flipped_camera(moment, count, across, down, said):
    flip, pairs = flipping(THERMAL_SIZE, across, down), pairs_at(SPREAD[:count])
    pairs[:, 2:] = transformed(flip, pairs[:, 2:])
    found = calibrate_from_points(pairs, moment)
    assert error(found, TO_COLOR @ flip) < 2.5 and said in found.summary()[-1]


def test_a_slip_of_the_hand_is_left_out_and_named(moment):
    pairs = pairs_at(SPREAD)
    pairs[3, 0] += 90
    found = calibrate_from_points(pairs, moment)
    assert error(found) < 2 and "left out: 4" in found.evidence


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        (pairs_at(SPREAD[:2]), "give 3 to 2000"),
        (pairs_at(SPREAD)[:, [2, 3, 0, 1]], "pair 1 lies outside"),
        (pairs_at(SPREAD) * np.nan, "pair 1 lies outside"),
        (np.hstack([np.roll(pairs_at(SPREAD)[:, :2], 1, 0), SPREAD]), "disagree"),
        (pairs_at([(80, 60), (81, 60), (80, 61)]), "too close"),
        (np.ones((6, 4)), "too close"),
    ],
)
def test_poor_point_pairs_are_refused(moment, pairs, reason):
    with pytest.raises(InputError, match=reason):
        calibrate_from_points(pairs, moment)
