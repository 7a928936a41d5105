import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipelines import camera_info
from rgbt_tracking.box import Box
from rgbt_tracking.locating.bearing import bearing_of
from rgbt_tracking.locating.ranging import depth_from_height, depth_from_image
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.tracking.track import State, Track

INFO = camera_info((640, 480), 420.0, (331.0, 228.0), (-0.3, 0.1, 0.002, -0.001, -0.01))
MODEL = CameraModel.from_info(INFO)
BOX = Box(100, 60, 40, 100)


def seen(ahead, left, up):
    """Where OpenCV's lens model puts a point that is given in the robot's axes."""
    lens = np.reshape(INFO.k, (3, 3)), np.array(INFO.d)
    point = np.array([[-left, -up, ahead]], float)
    return cv2.projectPoints(point, np.zeros(3), np.zeros(3), *lens)[0].ravel() + 0.5


def bearing_at(center, velocity=(0, 0)):
    track = Track(1, 0, State.TRACKING, Box.around(*center, 20, 20), 1, 0.5, 0.5, tuple(velocity))
    return bearing_of(track, MODEL)


def test_left_and_up_are_positive_for_angles_and_rates():
    bearing = bearing_at((100, 100), velocity=(-30, -30))
    assert min(bearing.azimuth, bearing.elevation, bearing.azimuth_rate, bearing.elevation_rate) > 0
    x, y, z = bearing.point_at(2)
    assert (x < 0, y < 0, z > 0, math.hypot(x, y, z)) == (True, True, True, pytest.approx(2))


@given(st.floats(-4, 4), st.floats(-2.5, 2.5))
def test_bearings_and_rates_match_known_geometry_through_distortion(left, up):
    def truth(left, up):
        return np.array([math.atan2(left, 5), math.atan2(up, math.hypot(5, left))])

    moved = left + 0.001, up - 0.0005  # in a millisecond
    bearing = bearing_at(seen(5, left, up), (seen(5, *moved) - seen(5, left, up)) * 1000)
    angles = bearing.azimuth, bearing.elevation
    assert angles == pytest.approx(truth(left, up), abs=math.radians(0.001))
    rates = bearing.azimuth_rate, bearing.elevation_rate
    assert rates == pytest.approx((truth(*moved) - truth(left, up)) * 1000, abs=1e-3)


@given(st.floats(3, 30), st.floats(-0.7, 0.7), st.floats(-0.15, 0.15))
def test_the_height_gives_the_depth_through_distortion(ahead, leftward, upward):
    left, up = leftward * ahead, upward * ahead
    outline = [
        seen(ahead, left + side, up + rise) for side in (-0.25, 0.25) for rise in (-0.85, 0.85)
    ]
    box = Box(*np.min(outline, axis=0), *np.ptp(outline, axis=0))
    assert depth_from_height(box, MODEL, 1.7) == pytest.approx(ahead, rel=0.03)


def test_a_target_cut_by_the_images_edge_has_no_depth_from_its_height():
    assert depth_from_height(Box(300, 0, 40, 200), MODEL, 1.7) is None
    assert depth_from_height(Box(300, 280, 40, 200), MODEL, 1.7) is None


def scene(background=8.0, target=3.0, width=40):
    depth = np.full((240, 320), background, np.float32)
    depth[60:160, 120 - width // 2 : 120 + width // 2] = target
    return depth * np.random.default_rng(0).normal(1, 0.01, depth.shape).astype(np.float32)


@pytest.mark.parametrize("background", [3.6, 8.0, 0.0, math.nan, math.inf])
@pytest.mark.parametrize("width", [40, 16, 8])
def test_depth_ignores_the_background_in_the_box(background, width):
    assert depth_from_image(BOX, scene(background, width=width)) == pytest.approx(3, rel=0.02)


def test_depth_ignores_a_rail_in_front_the_floor_and_holes():
    depth = scene(width=24)
    depth[140:] = np.linspace(4, 1, 100)[:, None]
    depth[100:118] = 1.0
    depth[np.random.default_rng(1).random(depth.shape) < 0.3] = 0
    assert depth_from_image(BOX, (depth * 1000).astype(np.uint16)) == pytest.approx(3, rel=0.02)


def test_a_target_flat_on_a_wall_has_the_walls_depth():
    assert depth_from_image(BOX, scene(target=8.0)) == pytest.approx(8, rel=0.02)


@pytest.mark.parametrize("width", [40, 20])
def test_a_target_without_readings_does_not_get_the_backgrounds(width):
    assert depth_from_image(BOX, scene(target=math.nan, width=width)) is None


@given(arrays(np.float32, (6, 8)), st.tuples(*[st.floats(-20, 20)] * 2, *[st.floats(0.1, 30)] * 2))
def test_any_depth_image_gives_a_positive_depth_or_none(depth, box):
    metres = depth_from_image(Box(*box), depth)
    assert metres is None or 0 < metres < math.inf
