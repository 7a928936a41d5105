"""From a box and TF to a position, a velocity and a fix."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulations.placing import EXACT, IN_ELLIPSE, NOISY, flights

from frames import transform
from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.findings import Level, about_world
from rgbt_tracking.pipeline.localization import Localization
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State, Track
from rgbt_tracking.world.geodesy import Fix

SIZE = 640, 480
MODEL = CameraModel.from_field_of_view(SIZE, 60)


class Site:
    """A fixed camera, which is shown a person 1.7 m tall."""

    def __init__(self, height=1.0, pitch=0.0, optical=True, **settings):
        self.settings = PipelineSettings(field_of_view=60).updated(settings)
        self.locator, self.localization = Locator(self.settings), Localization()
        camera = transform("odom", "camera", at=(0, 0, height), pitch=pitch, optical=optical)
        self.localization.transforms.add([camera], is_static=True)

    def camera_pose(self, seconds=0.0):
        return self.localization.camera_pose(self.settings.world, "camera", round(seconds * 1e9))

    def box(self, x, y):
        to_camera = self.camera_pose().pose.inverse().apply
        (_, top), (u, bottom) = MODEL.pixels([to_camera((x, y, 1.7)), to_camera((x, y, 0))])
        return Box(u - (bottom - top) / 5, top, 0.4 * (bottom - top), bottom - top)

    def see(self, x, y, seconds=0.0, state=State.TRACKING):
        track = Track(1, seconds, state, self.box(x, y), 1.0, 0.5, 0.5, (0.0, 0.0))
        camera_pose = self.camera_pose(seconds)
        targets = self.locator.locate([track], Camera.COLOR, SIZE, seconds, camera_pose=camera_pose)
        return self.localization.with_fixes(targets, camera_pose, "camera", round(seconds * 1e9))[0]


@given(st.floats(5, 80), st.floats(0.4, 1.2), st.floats(-0.3, 0.3))
def test_the_ground_gives_where_the_target_stands(height, pitch, aside):
    x = height / math.tan(pitch)
    target = Site(height, pitch, world={"ground": True}).see(x, aside * x)
    assert target.placement.point == pytest.approx((x, aside * x, 0), abs=1e-6)
    assert target.range == pytest.approx(math.hypot(x, aside * x, height), abs=1.0)
    assert np.linalg.eigvalsh(target.placement.covariance).min() > 0


def test_toward_the_horizon_the_ellipse_grows_long_and_then_there_is_nothing():
    site = Site(10, 0.2, world={"ground": True})
    along, across, _ = np.sqrt(site.see(80, 0).placement.covariance.diagonal())
    assert along == pytest.approx(80**2 / 10 * math.radians(1), rel=0.1) and along > 7 * across
    far = site.see(200, 0, 60)
    assert far.bearing and far.range is None and far.placement is None


def test_no_ground_from_below_it_or_with_the_feet_out_of_the_picture():
    assert Site(world={"ground": True, "ground_height": 2}).see(5, 0).range is None
    assert Site(world={"ground": True}).see(2, 0).range is None


def test_depth_beats_the_ground_and_the_height_carries_on_where_the_ground_is_vague():
    site = Site(
        2.0, 0.3, target_height=2.0, world={"ground": True}
    )  # the person is shorter than that
    assert site.see(4, 0).placement.point == pytest.approx((4, 0, 0))
    assert site.see(12, 0, 5).placement.point == pytest.approx((12, 0, 0), abs=0.5)
    site.locator.add_depth(np.full(SIZE[::-1], 11.0, np.float32), 6.0)
    assert site.see(12, 0, 6).placement.point == pytest.approx((11.2, 0, 0), abs=0.1)


def test_without_ground_it_is_the_middle_of_the_box_and_only_while_tracking():
    site = Site(target_height=1.7)
    assert site.see(5, 1).placement.point == pytest.approx((5, 1, 0.85))
    assert site.see(5, 1, 0.1, State.COASTING).placement is None


def test_the_velocity_settles_and_its_covariance_is_honest():
    site, random, squares = Site(4, 0.4, world={"ground": True}), np.random.default_rng(0), []
    for t in np.arange(120) / 30:
        place = site.see(*random.normal((8 + t, 2 - t), 0.1), t).placement
        miss = (place.velocity - (1, -1, 0))[:2]
        squares.append(miss @ np.linalg.solve(place.velocity_covariance[:2, :2], miss))
    assert place.velocity == pytest.approx((1, -1, 0), abs=0.4)
    assert np.mean(np.less(squares, IN_ELLIPSE)) > 0.9


def test_someone_whom_the_target_could_not_have_reached_is_no_sighting():
    site = Site(target_height=1.7, target_speed=2)
    assert site.see(6, 3).placement
    strangers = [site.see(6, -3, seconds) for seconds in (0.5, 1.5, 3.0)]
    assert not any(each.bearing or each.range or each.placement for each in strangers)
    assert site.see(6, 2.5, 3.2).placement
    assert site.see(6, -3, 6.0).placement


def test_a_target_that_is_faster_than_the_setting_is_still_placed():
    site = Site(target_height=1.7)
    assert all(site.see(12, 6 - 20 * t, t).placement for t in np.arange(7) / 10)


def test_the_fix_is_counted_from_the_antenna():
    site = Site(target_height=1.7)
    site.localization.transforms.add([transform("odom", "gps", at=(-95, -110, 2))], is_static=True)
    site.localization.fixes.add(Fix(0, "gps", 60.0, 10.0, math.nan, 4 * np.eye(3)))
    place = site.see(5, 1).placement
    assert place.fix.latitude == pytest.approx(60 + 111 / 111_412, abs=1e-7)  # metres a degree
    assert place.fix.longitude == pytest.approx(10 + 100 / 55_800, abs=1e-7)
    assert math.isnan(place.fix.altitude)
    assert place.fix.covariance == pytest.approx(place.covariance + 4 * np.eye(3))


@pytest.mark.parametrize("fault", [{"status": -1}, {"latitude": math.nan}, {"stamp_ns": -(10**10)}])
def test_a_bad_or_old_fix_gives_none(fault):
    site = Site(target_height=1.7)
    site.localization.fixes.add(Fix(0, "", 60.0, 10.0, 0.0, np.eye(3))._replace(**fault))
    assert site.see(5, 1).placement.fix is None
    (finding,) = about_world(site.localization, False, False)
    assert finding.level == Level.WARN and "gps/fix" in finding.problem


@pytest.mark.parametrize("pitch", [0.0, 0.8])
def test_a_body_frame_is_refused(pitch):
    site = Site(pitch=pitch, optical=False)
    assert site.camera_pose() is None
    assert "odom shows that camera is no optical frame" in site.localization.problem
    assert Site(pitch=pitch, optical=False, world={"check_optical": False}).camera_pose()


def test_a_body_frame_that_looks_straight_down_is_told_by_its_optical_child():
    site = Site(pitch=math.pi / 2, optical=False)
    site.localization.transforms.add([transform("camera", "lens", optical=True)], is_static=True)
    assert site.camera_pose() is None and "lens is the optical one" in site.localization.problem


def test_an_optical_frame_may_look_anywhere_once_it_has_been_level():
    site = Site()
    for pitch in (0.0, math.pi / 2, -math.pi / 2):
        site.localization.transforms.add(
            [transform("odom", "camera", pitch=pitch, optical=True)], True
        )
        assert site.camera_pose()


def test_a_drone_at_60_m_is_right_within_a_metre_and_knows_its_error():
    exact, noisy = flights(EXACT, 2, 15), flights(NOISY, 6, 25)
    assert len(exact) == 30 and exact[:, 0].max() < 1
    assert len(noisy) > 140 and 0.9 <= (noisy[:, 1] < IN_ELLIPSE).mean() <= 0.99
