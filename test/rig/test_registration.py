import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.pair import Camera, Pair

HOMOGRAPHY = (3.125, 0, 360, 0, 3.125, 127, 0, 0, 1)
COLOR = CameraModel((1920, 1080), (1100, 1100), (950, 545), (-0.2, 0.05, 0.001, 0, 0))
THERMAL = CameraModel((384, 288), (400, 400), (190, 146), (-0.35, 0.15, 0, 0, 0))


def registered(color=(1920, 1080), thermal=(384, 288), models=(), **settings):
    registration = Registration(RegistrationSettings(**settings))
    for camera, model in zip(Camera, models):
        registration.set_model(camera, model)
    registration.observe(Pair(np.empty(color[::-1], bool), np.empty(thermal[::-1], bool), 0))
    return registration


def test_uncalibrated_cameras_are_stretched_over_each_other():
    registration = registered()
    assert not registration.calibrated
    assert registration.from_thermal(384, 288) == pytest.approx((1920, 1080))


@pytest.mark.parametrize("factor", [1, -2])
def test_a_homography_maps_both_ways(factor):
    registration = registered(homography=np.multiply(HOMOGRAPHY, factor), models=(COLOR, THERMAL))
    assert registration.from_thermal(384, 288) == pytest.approx((1560, 1027))
    assert registration.affine_at(900, 500) @ (360, 127, 1) == pytest.approx((0, 0), abs=1e-6)


def test_a_homography_follows_a_change_of_resolution():
    sizes = (1920, 1080, 384, 288)
    registration = registered((960, 540), (768, 576), homography=HOMOGRAPHY, image_sizes=sizes)
    assert registration.from_thermal(768, 576) == pytest.approx((780, 513.5))


def test_lenses_and_rotation_map_a_distant_point_onto_itself():
    angles = (0.05, -0.03, 0.08)
    registration = registered(models=(COLOR, THERMAL), rotation=angles)
    optical_to_body = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
    for pixel in [(190, 146), (20, 15), (370, 270), (300, 40)]:
        in_body = Rotation.from_euler("xyz", angles).apply(optical_to_body @ THERMAL.rays(pixel)[0])
        x, y = COLOR.pixels(optical_to_body.T @ in_body)[0]
        assert registration.affine_at(x, y) @ (x, y, 1) == pytest.approx(pixel, abs=0.1)
        assert registration.from_thermal(*pixel) == pytest.approx((x, y), abs=0.3)


def test_a_thermal_camera_turned_left_and_down_sees_the_lower_left():
    x, y = registered(models=(COLOR, THERMAL), rotation=(0, 0.1, 0.1)).from_thermal(190, 146)
    assert x < 900 and y > 600


def test_distortion_does_not_fold_the_outside_into_the_thermal_view():
    thermal = CameraModel((384, 288), (900, 900), (192, 144), (-0.6, 0, 0, 0, 0))
    registration = registered(models=(CameraModel.from_field_of_view((1920, 1080), 130), thermal))
    assert all(registration.to_thermal(x, 540)[0] > 384 for x in range(1100, 1920, 20))


def test_a_model_is_rescaled_to_its_images_unless_their_shape_differs():
    full, half = (registered(size, models=(COLOR, THERMAL)) for size in ((1920, 1080), (960, 540)))
    assert half.to_thermal(400, 300) == pytest.approx(full.to_thermal(800, 600))
    assert not registered((640, 480), models=(COLOR, THERMAL)).calibrated


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"homography": (0,) * 9}, "singular"),
        ({"homography": (1, 2, 3, 2, 4, 6, 0, 0, 1)}, "singular"),
        ({"homography": (1, 0, 0, 0, 1, 0)}, "9 numbers"),
        ({"homography": (math.nan,) * 9}, "finite"),
        ({"rotation": (0, 0, 3)}, "radians"),
    ],
)
def test_an_impossible_registration_is_refused(settings, reason):
    with pytest.raises(InputError, match=reason):
        RegistrationSettings(**settings)
