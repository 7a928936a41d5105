import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulations.pointing import TRIALS, Proportional, Trial, pointing_error, tracked_images

from rgbt_tracking.errors import InputError
from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import gimbal_angles, joint_rates
from rgbt_tracking.guidance.line_of_sight import aim_at
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.recordings.simulation.gimbal import SimulatedGimbal
from rgbt_tracking.tracking.track import State

UP_LEFT = Bearing(0.1, 0.05)


def controller_with(**changes):
    return GimbalController(GimbalSettings().updated(changes))


def shown(controller, now, bearing=UP_LEFT, state=State.TRACKING, angles=STILL, age=0.0, track=1):
    controller.observe_joints(50 + now, angles, now)
    controller.observe_target(50 + now - age, track, state, bearing, now)
    return controller.command(now)


def follow(controller, path, seconds, wrap=float):
    """The gimbal's angles every 20 ms."""
    gimbal, views = SimulatedGimbal(lag=0.08), []
    for now in (tick / 50 for tick in range(round(seconds * 50))):
        pan, tilt = gimbal.advance(now)
        seen = aim_at(Bearing(path(now)[0] - pan, path(now)[1]), (0, -tilt))
        gimbal.command(shown(controller, now, Bearing(*seen), angles=(wrap(pan), tilt)), now)
        views.append((pan, tilt))
    return views


def test_it_halves_the_error_of_the_best_proportional_controller():
    trial = Trial(seconds=10)
    best = min(pointing_error(Proportional(gain), trial) for gain in range(4, 12))
    assert pointing_error(GimbalController(), trial) < min(1, best / 2)


def test_the_loop_closes_through_the_tracker():
    assert pointing_error(GimbalController(), Trial(seconds=4), tracked_images) < 1.35


@pytest.mark.parametrize("name", [name for name in TRIALS if "zigzag" not in name])
def test_other_rigs_and_wrong_stamps_stay_under_two_degrees(name):
    assert pointing_error(GimbalController(), replace(TRIALS[name], seconds=8)) < 2


def test_a_still_target_is_held_about_as_steadily_as_it_is_seen():
    assert pointing_error(GimbalController(), Trial(lambda _: (0.3, 0.1), seconds=20)) < 0.5


def test_left_and_up_are_positive():
    assert shown(GimbalController(), 0) == pytest.approx((0.7, 0.35))
    assert shown(GimbalController(), 0, Bearing(-0.1, -0.05)) == pytest.approx((-0.7, -0.35))


def test_a_tilted_camera_needs_more_pan_for_the_same_azimuth():
    assert aim_at(Bearing(0.01, 0), (1.0, math.pi / 3)) == pytest.approx((1.02, math.pi / 3), 1e-3)
    assert aim_at(Bearing(0, 0.2), (1.0, -0.5)) == pytest.approx((1.0, -0.3))


def test_it_stops_at_once_for_a_lost_target_and_soon_for_an_unseen_one():
    controller = GimbalController()
    shown(controller, 0)
    assert shown(controller, 0.1, state=State.COASTING) != STILL
    assert shown(controller, 0.35, state=State.COASTING) == STILL
    assert shown(controller, 0.4) != STILL
    assert shown(controller, 0.41, None, State.LOST) == STILL


def test_it_stops_when_tracks_or_joints_go_stale():
    controller = GimbalController()
    shown(controller, 0)
    assert shown(controller, 0.25, age=0.25) != STILL  # the same stamp again is no news
    assert shown(controller, 0.375, age=0.375) == STILL
    controller = GimbalController()
    shown(controller, 0)
    controller.observe_target(50.35, 1, State.TRACKING, UP_LEFT, 0.35)
    assert controller.command(0.35) == STILL
    assert "joint_states" in controller.problem


def test_it_says_why_it_cannot_follow():
    controller = GimbalController()
    assert shown(controller, 0, None) == STILL
    assert "field_of_view" in controller.problem
    assert shown(controller, 0.1, age=37) == STILL
    assert "37.0 s before" in controller.problem
    assert shown(controller_with(use_stamps=False), 0, age=37) != STILL


def test_another_primary_brings_no_speed_from_the_last():
    controller = GimbalController()
    for tick in range(30):
        shown(controller, tick / 30, Bearing(tick / 100, 0))
    assert shown(controller, 1, Bearing(0.1, 0), track=2) == pytest.approx((0.7, 0))


def test_it_carries_on_after_time_jumps_back():
    controller = GimbalController()
    shown(controller, 0)
    controller.observe_joints(7.0, STILL, 0.05)
    assert controller.command(0.05) == STILL
    controller.observe_target(7.0, 1, State.TRACKING, UP_LEFT, 0.06)
    assert controller.command(0.06) == pytest.approx((0.7, 0.35))


def test_it_halts_at_the_angle_limits_and_comes_back():
    controller = controller_with(pan={"max_angle": 0.5}, tilt={"min_angle": -0.2})
    views = follow(
        controller, lambda t: (0.9 * math.sin(t / 2), -0.4 * math.sin(t / 2)), 2 * math.pi
    )
    assert 0.49 < max(pan for pan, _ in views) <= 0.501
    assert -0.201 <= min(tilt for _, tilt in views) < -0.19
    assert views[-1] == pytest.approx((0, 0), abs=0.03)


def test_an_endless_pan_follows_through_the_wrap():
    controller = controller_with(pan={"min_angle": -100, "max_angle": 100})
    views = follow(controller, lambda t: (t, 0), 5, wrap=lambda pan: math.remainder(pan, math.tau))
    assert max(abs(pan - tick / 50) for tick, (pan, _) in enumerate(views) if tick > 100) < 0.02


angle = st.floats(-4, 4)


@given(st.lists(st.tuples(st.floats(0, 0.5), st.floats(-2, 2), angle, angle, angle), max_size=12))
def test_any_input_gives_commands_within_the_limits(steps):
    controller, now = GimbalController(), 0.0
    for step, age, azimuth, pan, tilt in steps:
        now += step
        rates = shown(controller, now, Bearing(azimuth, azimuth / 3), angles=(pan, tilt), age=age)
        assert all(abs(rate) <= 1.5 for rate in rates)


@pytest.mark.parametrize(
    ("names", "angles"),
    [
        (["wheel", "tilt_joint", "pan"], (3, 2)),
        (["gimbal_j1", "shoulder_pan_joint", "wrist_pitch"], None),
        (["gimbal_j1", "head_tilt_joint", "head_pan_joint"], None),
        (["gimbal_yaw", "gimbal_roll", "gimbal_pitch"], (1, 3)),
        (["pan_tilt_yaw_joint", "pan_tilt_pitch_joint", "panda_joint1"], (1, 2)),
        (["left_wheel", "right_wheel"], None),
        (["shoulder_pan_joint", "pan", "tilt"], (2, 3)),
        (["gimbal_yaw", "pan", "tilt"], None),
    ],
)
def test_only_plain_and_unambiguous_joint_names_are_guessed(names, angles):
    assert gimbal_angles(names, [1, 2, 3], GimbalSettings()) == angles


def test_named_and_reversed_joints():
    settings = GimbalSettings().updated(
        {"pan.joint": "b", "tilt": {"joint": "a", "reversed": True}}
    )
    assert gimbal_angles(["a", "b"], [1, 2], settings) == (2, -1)
    assert gimbal_angles(["a", "b"], [math.nan, 2], settings) is None
    assert joint_rates((1, 2), settings) == (1, -2)
    with pytest.raises(InputError, match="above max_angle"):
        settings.updated({"pan.min_angle": 4})
