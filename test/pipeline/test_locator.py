import math

import cv2
import numpy as np
import pytest

from pipelines import both, camera_info, fed, pipeline_with
from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State, Track
from rigs import EPOCH, gliding, thermal_frames
from stage import Figure, Stage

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


@pytest.mark.parametrize("state", [State.COASTING, State.LOST])
def test_only_a_tracked_target_has_a_place(state):
    locator = Locator(PipelineSettings(field_of_view=60))

    def located(state, metres, stamp):
        locator.add_depth(np.full((240, 320), metres, np.float32), stamp)
        track = Track(1, stamp, state, Box.around(160, 120, 30, 30), 1, 0.5, 0.5, (0, 0))
        return locator.locate([track], Camera.COLOR, (320, 240), stamp)[0]

    assert located(State.TRACKING, 5, 0.0).position == pytest.approx((0, 0, 5))
    unseen = located(state, 1, 0.1)
    assert (unseen.bearing, unseen.range, unseen.position) == (None, None, None)
    assert located(State.TRACKING, 5, 0.2).position == pytest.approx((0, 0, 5))


# A wide webcam's calibration, whose rectified image has another focal length and centre.
WEBCAM = camera_info(
    (640, 480),
    k=[438.78, 0, 305.59, 0, 437.30, 243.74, 0, 0, 1],
    d=[-0.362, 0.1105, 0.001, 0.0005, 0],
    r=cv2.Rodrigues(np.array([0.0044, -0.006, -0.0028]))[0].ravel(),
    p=[393.65, 0, 322.80, 0, 0, 393.65, 241.09, 0, 0, 0, 1, 0],
)


@pytest.mark.parametrize(
    ("topic", "setting", "rectified"),
    [
        ("/cam/image_rect_color", "auto", True),
        ("/cam/rect/image/compressed", "auto", True),
        ("/direct/image_corrected", "auto", False),
        ("/cam/undistorted", "rectified", True),
        ("/cam/image_rect_raw", "raw", False),
    ],
)
def test_rectified_images_go_by_p_and_r(topic, setting, rectified):
    """OpenCV says where the ends of a person 5 m ahead, and well to the left, appear."""
    ends = np.array([(-2.4, -0.85, 5.0), (-2.4, 0.85, 5.0)])
    lens = np.reshape(WEBCAM.k, (3, 3)), np.array(WEBCAM.d)
    pixels = cv2.projectPoints(ends, np.zeros(3), np.zeros(3), *lens)[0]
    if rectified:
        turn, projection = np.reshape(WEBCAM.r, (3, 3)), np.reshape(WEBCAM.p, (3, 4))
        pixels = cv2.undistortPoints(pixels, *lens, R=turn, P=projection)
    top, bottom = pixels.reshape(2, 2) + 0.5
    box = Box.around(*(top + bottom) / 2, 40, bottom[1] - top[1])
    locator = Locator(PipelineSettings(target_height=1.7))
    locator.lenses.describe(Camera.COLOR, WEBCAM, topic)
    locator.configure(locator.settings.updated({"projection.color": setting}))
    track = Track(1, 0, State.TRACKING, box, 1, 0.5, 0.5, (0, 0))
    (target,) = locator.locate([track], Camera.COLOR, (640, 480), 0)
    degrees = math.degrees(target.bearing.azimuth - math.atan2(2.4, 5))
    assert abs(degrees) < (0.02 if rectified else 0.3)  # a bent box's middle is not the person's
    assert target.range == pytest.approx(math.hypot(2.4, 5), rel=0.01)


def ranges_of(scene, seconds, depth_at=None):
    """The primary's range on each frame of a figure whose box is `scene(time)`."""
    stage, ranges = Stage(), []
    pipeline = pipeline_with(initial_box=scene(0), field_of_view=60, target_height=1.7)
    for index in range(round(seconds * 30)):
        time, stamp_ns = index / 30, EPOCH * 10**9 + index * 10**9 // 30
        if depth_at:
            pipeline.add_depth(depth_at(time), stamp_ns)
        images = stage.show(Figure(scene(time)))
        pipeline.add_matched(*(Frame(each, images[each], stamp_ns, time) for each in Camera))
        ranges.append(pipeline.step().primary.range)
    return ranges


def test_a_hole_in_the_depth_does_not_move_the_target_away():
    def depth_at(time):
        depth = np.full((240, 320), 6000, np.uint16)
        depth[40:200, 125:195] = 1000 if time < 0.5 else 0
        return depth

    ranges = ranges_of(lambda _: Box.around(160, 120, 64, 152), 1.5, depth_at)  # 3.1 m by height
    assert ranges == pytest.approx([1.0] * len(ranges), abs=0.1)


@pytest.mark.parametrize("takes", [0.01, 0.5, 1.0])
def test_a_crouch_does_not_move_the_target_away(takes):
    def crouching(time):
        height = np.interp(time, (0.5, 0.5 + takes), (102, 51))
        return Box(140, 170 - height, 40, height)

    ranges = ranges_of(crouching, 3)
    assert ranges[:15] == pytest.approx([4.6] * 15, abs=0.3)
    assert max(filter(None, ranges)) < 6.8
