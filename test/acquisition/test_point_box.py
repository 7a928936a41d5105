import cv2
import numpy as np
import pytest
from cameras import click_overlap

from rgbt_tracking.acquisition.point_box import clearest_box
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.pair import Camera, Pair


def grown(point, pair, camera=Camera.COLOR, **settings):
    registration = Registration(RegistrationSettings(**settings))
    registration.observe(pair)
    return clearest_box(point, [pair], camera, registration)[1]


def block(box, shape=(240, 320)):
    image = np.random.default_rng(0).integers(60, 90, shape, np.uint8)
    x, y, width, height = box
    image[y : y + height, x : x + width] = 200
    return image


@pytest.mark.parametrize("seconds", [0.0, 4.0], ids=["daylight", "dark"])
def test_a_click_on_a_jacket_takes_the_whole_person(seconds):
    scene = Scene()
    assert click_overlap(scene.pair(seconds), scene.box(seconds), miss=(0, -0.15)) > 0.6


@pytest.mark.parametrize(
    "box",
    [(150, 100, 6, 6), (100, 100, 70, 30), (90, 50, 120, 130), (0, 0, 30, 50), (290, 190, 30, 50)],
)
def test_any_size_and_shape_also_in_a_corner(box):
    assert click_overlap(Pair(block(box), None, 0), Box(*box), miss=(0.1, -0.1)) > 0.55


def test_the_thermal_unit_and_bad_pixels_do_not_matter():
    image = block((100, 80, 30, 60))
    celsius = image * np.float32(0.05) + 20
    celsius[::37, ::41] = np.nan
    plain, other = (grown((115, 110), Pair(None, each, 0)) for each in (image, celsius))
    assert overlap(plain, other) > 0.8


def test_a_click_on_a_dark_colour_image_finds_the_object_in_the_calibrated_thermal():
    pair = Pair(np.zeros((480, 640, 3), np.uint8), block((60, 40, 15, 30), (120, 160)), 0)
    homography = (2, 0, 100, 0, 2, 150, 0, 0, 1)
    assert overlap(grown((235, 260), pair, homography=homography), (220, 230, 30, 60)) > 0.7
    in_thermal = grown((67, 55), pair, Camera.THERMAL, homography=homography)
    assert overlap(in_thermal, (60, 40, 15, 30)) > 0.6


@pytest.mark.parametrize("noise", [0, 3])
def test_a_click_on_nothing_is_refused(noise):
    image = cv2.randn(np.zeros((240, 320), np.uint8), 100, noise)
    with pytest.raises(InputError, match="nothing stands out"):
        grown((160, 120), Pair(image, None, 0))


def test_a_click_finds_the_target_on_most_real_clips(footage):
    clips = [Clip(path) for path in sorted((footage / "paired").iterdir())]
    overlaps = [click_overlap(next(clip.pairs()), Box(*clip.labels()[0, 0])) for clip in clips]
    assert sum(each > 0.5 for each in overlaps) >= 8
