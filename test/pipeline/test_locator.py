import math

import numpy as np
import pytest

from pipelines import both, camera_info, fed, pipeline_with
from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State, Track
from rigs import EPOCH, gliding, thermal_frames

BOX = gliding(0)  # 120 px left of the centre
AZIMUTH = math.atan(120 / 300)


def first_target(info=None, depth=None, depth_stamp=EPOCH, **settings):
    pipeline = pipeline_with(initial_box=BOX, **settings)
    if info:
        pipeline.set_camera_info(Camera.COLOR, info)
    if depth is not None:
        pipeline.add_depth(depth, depth_stamp * 10**9)
    return fed(pipeline, both(0.1))[0].primary, " ".join(pipeline.geometry_problems)


def test_the_position_is_in_the_optical_frame_and_the_range_along_the_ray():
    target, problems = first_target(camera_info(), target_height=1.6)
    assert target.bearing.azimuth == pytest.approx(AZIMUTH)
    assert target.position == pytest.approx((-4, 0, 10))
    assert target.range == pytest.approx(math.hypot(4, 10))
    assert not problems


@pytest.mark.parametrize(
    ("info", "problem"),
    [
        (None, "no CameraInfo"),
        (camera_info(k=[0.0] * 9), "no calibration"),
        (camera_info(size=(0, 0), k=[0.0] * 9, model=""), "no calibration"),
        (camera_info(focal=math.nan), "no calibration"),
        (camera_info(size=(640, 480)), "for 640x480 but its images are 320x240"),
        (camera_info(size=(1920, 1080)), "for 1920x1080"),
        (camera_info(d=[0.1], model="omni"), "unknown distortion model"),
    ],
)
def test_a_useless_camera_info_gives_boxes_and_no_bearing_until_a_field_of_view(info, problem):
    target, problems = first_target(info, target_height=1.6)
    assert target.track.box == BOX
    assert (target.bearing, target.range, target.position) == (None, None, None)
    assert problem in problems
    target, problems = first_target(info, field_of_view=math.degrees(2 * math.atan(160 / 300)))
    assert target.bearing.azimuth == pytest.approx(AZIMUTH)
    assert (target.range, problems) == (None, "")


def test_a_rig_that_wants_no_geometry_has_no_problem():
    assert first_target()[1] == ""


def test_a_rig_without_colour_uses_the_thermal_lens():
    pipeline = pipeline_with(initial_box=np.divide(BOX, 2))
    pipeline.set_camera_info(Camera.THERMAL, camera_info((160, 120), focal=150.0))
    report = fed(pipeline, thermal_frames(seconds=0.7, path=gliding))[0]
    assert report.primary.bearing.azimuth == pytest.approx(AZIMUTH)


@pytest.mark.parametrize("shrink", [1, 2])
def test_depth_is_preferred_to_the_height(shrink):
    depth = np.full((240, 320), 9000, np.uint16)
    depth[96:144, 22:58] = 3000
    target, _ = first_target(camera_info(), depth[::shrink, ::shrink], target_height=1.6)
    assert target.position == pytest.approx((-1.2, 0, 3))


@pytest.mark.parametrize(
    ("shape", "stamp", "problem"),
    [
        ((240, 320), EPOCH - 3, "stamp"),
        ((240, 424), EPOCH, "aligned"),
        ((240, 320, 3), EPOCH, "aligned"),
    ],
)
def test_a_stale_or_unaligned_depth_image_gives_no_range(shape, stamp, problem):
    target, problems = first_target(camera_info(), np.ones(shape, np.float32), stamp)
    assert target.bearing
    assert target.range is None
    assert problem in problems


def test_a_coasting_target_keeps_its_range_and_a_lost_one_has_no_place():
    locator = Locator(PipelineSettings(field_of_view=60))

    def located(state, metres, stamp):
        locator.add_depth(np.full((240, 320), metres, np.float32), stamp)
        track = Track(1, stamp, state, Box.around(160, 120, 30, 30), 1, 0.5, 0.5, (0, 0))
        return locator.locate([track], Camera.COLOR, (320, 240), stamp)[0]

    assert located(State.TRACKING, 5, 0.0).position == pytest.approx((0, 0, 5))
    assert located(State.COASTING, 1, 0.1).position == pytest.approx((0, 0, 5))
    lost = located(State.LOST, 1, 0.2)
    assert (lost.bearing, lost.range, lost.position) == (None, None, None)
