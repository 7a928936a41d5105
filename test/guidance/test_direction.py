"""Gimbals that are wired otherwise than the settings say."""

import math
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulations.pointing import NOISE

from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.line_of_sight import aim_at
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.recordings.simulation.gimbal import SimulatedGimbal
from rgbt_tracking.tracking.track import State


def steered(path, camera=(1, 1), wiring=tuple, delay=0.1, lag=0.05, step=0, pilot=0.0):
    """The controller after 3 s, and the joints' angles in degrees.

    `camera` is how it turns with each joint, and `wiring` what becomes of a command. The clock
    makes a `step` after 2 s. A `pilot` pans at that rate until the first sighting.
    """
    controller, gimbal = GimbalController(), SimulatedGimbal(lag)
    random, on_their_way, views = np.random.default_rng(0), deque(), []
    for tick in range(150):
        now = tick / 50
        stamp = 1000 + now + step * (now > 2)
        views.append(gimbal.advance(now))
        controller.observe_joints(stamp, views[-1], now)
        if tick % 2 == 0:
            (azimuth, elevation), (pan, tilt) = path(now), np.multiply(views[-1], camera)
            seen = aim_at(Bearing(azimuth - pan, elevation), (0, -tilt))
            on_their_way.append((now + delay, stamp, Bearing(*random.normal(seen, NOISE))))
        while on_their_way and on_their_way[0][0] <= now:
            _, taken, bearing = on_their_way.popleft()
            controller.observe_target(taken, 1, State.TRACKING, bearing, now)
        rates = wiring(controller.command(now))
        gimbal.command((pilot, 0) if now < delay else rates, now)
    return controller, np.degrees(views)


offsets = st.floats(-0.35, 0.35)
rigs = st.fixed_dictionaries({"delay": st.floats(0.02, 0.25), "lag": st.floats(0.02, 0.15)})


@settings(max_examples=25)
@given(st.sampled_from(["pan", "tilt"]), offsets, offsets, rigs)
def test_a_joint_that_counts_the_other_way_stops_within_ten_degrees(axis, left, up, rig):
    index = ["pan", "tilt"].index(axis)
    camera = (1, -1) if index else (-1, 1)
    controller, views = steered(lambda _: (left, up), camera, **rig)
    assert np.abs(views[:, index]).max() < 10
    assert f"set {axis}.reversed to true" in controller.fault
    assert controller.command(3.0) == STILL


@settings(max_examples=40)
@given(offsets, st.floats(-0.5, 0.5), st.floats(0, 1.5), rigs)
def test_a_target_that_runs_off_is_no_fault(left, speed, sets_off, rig):
    controller, _ = steered(lambda t: (left + speed * max(t - sets_off, 0), 0.05), **rig)
    assert not controller.fault


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"wiring": lambda rates: (-rates[0], rates[1])}, "pan joint moved as it was not"),
        ({"wiring": lambda rates: rates[::-1]}, "tilt joint moved as it was not"),
        ({"camera": (0, 1)}, "did not move the target"),
    ],
)
def test_other_miswirings_stop_as_soon(fault, words):
    controller, views = steered(lambda _: (0.3, -0.02), **fault)
    assert np.abs(views).max() < 10 and words in controller.fault


def test_taking_over_a_gimbal_that_is_turning_away_is_no_fault():
    controller, views = steered(lambda _: (-0.1, 0), delay=0.25, lag=0.15, pilot=1.5)
    assert not controller.fault and views[-1, 0] == pytest.approx(math.degrees(-0.1), abs=1.5)


def test_a_fault_lasts_until_the_setting_or_the_primary_changes():
    controller, _ = steered(lambda _: (0.0, 0.1), (1, -1))
    controller.configure(GimbalSettings(gain=3))
    assert controller.fault
    controller.configure(GimbalSettings().updated({"tilt.reversed": True}))
    assert not controller.fault
    controller, _ = steered(lambda _: (0.0, 0.1), (1, -1))
    controller.observe_target(1003, 2, State.TRACKING, Bearing(0, 0), 3)
    assert not controller.fault


@pytest.mark.parametrize("step", [2, 3 * 3600])
def test_a_clock_step_does_not_disturb_the_pointing(step):
    expected, views = (steered(lambda t: (0.3 * math.sin(t), 0), step=s)[1] for s in (0, step))
    np.testing.assert_allclose(views, expected, atol=0.01)
