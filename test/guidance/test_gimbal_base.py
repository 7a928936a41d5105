"""A gimbal on a base that turns and rocks, with TF."""

import math
from collections import deque

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from frames import OPTICAL, transform
from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.locating.bearing import Bearing, angles_of
from rgbt_tracking.recordings.simulation.gimbal import SimulatedGimbal
from rgbt_tracking.tracking.track import State

RATE, DELAY, EPOCH = 50, 5, 100.0  # the delay in ticks
HIDDEN = 4.0  # s


def run(seconds, tf=lambda t: True, facing=0.0, joints_in_tf=True, **options):
    """Each tick's time, pointing error in degrees, and command. The base drives past a walker."""
    hidden_from, healthy = options.pop("hidden_from", math.inf), options.pop("healthy", True)
    controller, gimbal = GimbalController(GimbalSettings(**options)), SimulatedGimbal()
    controller.observe_cameras("lens", healthy)
    controller.transforms.add([transform("tilt", "lens", optical=True)], is_static=True)
    images, rows = deque(), []
    for now in np.arange(round(seconds * RATE)) / RATE:
        sway = min(max(now - 1, 0), 1) * math.sin(4 * now)
        yaw, pitch, stamp = 0.25 * sway - facing, 0.1 * sway, EPOCH + now
        place, (pan, tilt) = np.array([0.5 * now, 0, 0]), gimbal.advance(now)
        if tf(now):
            controller.transforms.add([transform("odom", "base", stamp, place, yaw, pitch)])
            turns = [
                transform("base", "pan", stamp, yaw=facing + pan * joints_in_tf),
                transform("pan", "tilt", stamp, pitch=-tilt * joints_in_tf),
            ]
            controller.transforms.add(turns)
        controller.observe_joints(stamp, (pan, tilt), now)
        camera = Rotation.from_euler("ZY", [(yaw, pitch), (facing + pan, -tilt)])
        ray = (camera[0] * camera[1] * OPTICAL).inv().apply((8, 1 + 0.6 * now, 0.5) - place)
        images.append((stamp, Bearing(*angles_of(*ray)), math.hypot(*ray)))
        if len(images) > DELAY:
            taken, bearing, distance = images.popleft()
            if now < hidden_from:
                controller.observe_target(taken, 1, State.TRACKING, bearing, now, distance)
            else:
                state = State.COASTING if now < hidden_from + 1 else State.LOST
                controller.observe_target(taken, 1, state, None, now)
        gimbal.command(rates := controller.command(now), now)
        rows.append((now, math.degrees(images[-1][1].angle_to(Bearing(0, 0))), rates))
    return rows, controller


def worst(rows, start, end=math.inf):
    return max(error for now, error, _ in rows if start <= now < end)


def stops_at(rows):
    return max(now for now, _, rates in rows if rates != STILL)


@pytest.mark.parametrize("options", [{}, {"facing": math.pi}, {"mount_frame": "base"}])
def test_tf_takes_the_bases_rotation_out(options):
    without = worst(run(4, tf=lambda t: False, **options)[0], 2.5)
    assert worst(run(4, **options)[0], 2.5) < min(1, without / 3)


def test_it_holds_a_hidden_targets_place_until_it_is_lost():
    rows, _ = run(5.5, hidden_from=HIDDEN)
    assert worst(rows, HIDDEN, HIDDEN + 1) < 1
    assert stops_at(rows) == pytest.approx(HIDDEN + 1, abs=0.03)


@pytest.mark.parametrize(
    "options",
    [{"healthy": False}, {"tf": lambda t: t < HIDDEN}, {"fixed_frame": ""}],
    ids=["blind cameras", "stale TF", "no fixed frame"],
)
def test_it_holds_only_with_fresh_tf_and_a_healthy_camera(options):
    assert stops_at(run(5, hidden_from=HIDDEN, **options)[0]) <= HIDDEN + 0.3


def test_it_steers_on_when_tf_goes_stale_and_names_the_frames():
    rows, controller = run(3, tf=lambda t: t < 2)
    assert stops_at(rows) > 2.9 and worst(rows, 1) < 10
    assert controller.mount.problem == "TF from odom to base is stale"


def test_tf_that_does_not_turn_with_the_joints_is_not_used():
    rows, controller = run(4, joints_in_tf=False)
    assert "set mount_frame" in controller.mount.problem
    assert worst(rows, 2.5) == pytest.approx(worst(run(4, tf=lambda t: False)[0], 2.5), rel=0.3)
