"""From the autopilot's north-east-down messages to angles, fixes and TF."""

import math

import numpy as np
import pymap3d
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import common as mav
from scipy.spatial.transform import Rotation
from simulations.drone import AUTOPILOT, GIMBAL

from ground_station import EPOCH, HEARTBEAT, Desk, only
from rgbt_tracking.mavlink.boot_clock import BootClock
from rgbt_tracking.world.transforms import TransformBuffer

NED = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])  # its axes in east-north-up


def gimbal(yaw, pitch=0.0, flags=32, device=0, time_ms=5000):
    x, y, z, w = Rotation.from_euler("ZY", (yaw, pitch)).as_quat()
    status = mav.MAVLink_gimbal_device_attitude_status_message
    return status(0, 0, time_ms, flags, [w, x, y, z], 0, 0, 0, 0, 0, 0, device)


def attitude(roll=0.0, pitch=0.0, yaw=0.0, time_ms=5000):
    return mav.MAVLink_attitude_message(time_ms, roll, pitch, yaw, 0, 0, 0)


def position(east=0.0, north=0.0, time_ms=5000, velocity=(0, 0, 0)):
    latitude, longitude, _ = pymap3d.enu2geodetic(east, north, 0, 47.4, 8.5, 0)
    place = round(latitude * 1e7), round(longitude * 1e7), 450_000, 50_000
    return mav.MAVLink_global_position_int_message(time_ms, *place, *velocity, 0)


def read(desk, *messages, sender=AUTOPILOT):
    for message in messages:
        desk.hear(message, sender)
    desk.run()
    return desk.reading


turns, leans = st.floats(-3.1, 3.1), st.floats(-0.7, 0.7)


@given(leans, leans, turns, turns, st.floats(-2, 1), st.sampled_from([0, 32, 16 + 32, 16, 64]))
def test_tf_and_the_angles_show_where_the_camera_looks(roll, pitch, yaw, right, up, flags):
    desk, buffer = Desk(gimbal_offset=[0.2, 0, -0.1]), TransformBuffer()
    reported = gimbal(right + yaw * (flags in (16, 64)), up, flags + 12)
    reading = read(desk, position(), reported, attitude(roll, pitch, yaw))
    assert reading.angles[0][1] == pytest.approx((-right, up), abs=1e-5)
    buffer.add(reading.transforms)
    buffer.add([desk.component.telemetry.camera_link("lens")], is_static=True)
    pose = buffer.lookup("odom", "lens", round(EPOCH * 1e9))
    ahead, sideways, down = (NED @ Rotation.from_euler("ZY", (yaw + right, up)).as_matrix()).T
    np.testing.assert_allclose(pose.rotation.T, [sideways, down, ahead], atol=1e-5)
    offset = NED @ Rotation.from_euler("ZYX", (yaw, pitch, roll)).apply((0.2, 0, 0.1))
    np.testing.assert_allclose(pose.origin, offset + np.array([0, 0, 50]), atol=1e-5)


def test_a_yaw_from_north_waits_for_the_vehicles():
    assert not read(Desk(), gimbal(1.0, flags=64)).angles


def test_the_position_is_carried_on_between_fixes_and_outlasts_a_reboot():
    desk = Desk()
    read(desk, position(velocity=(200, 1000, -100)))
    desk.run(0.15)
    (vehicle,) = read(desk, attitude(time_ms=5200)).transforms
    assert vehicle.translation == pytest.approx((2, 0.4, 50.2))
    desk.run(5)
    assert not read(desk, attitude(time_ms=10250)).transforms
    (vehicle,) = read(desk, position(300, -40, time_ms=900), attitude(time_ms=900)).transforms
    assert vehicle.translation == pytest.approx((300, -40, 50), abs=0.02)
    assert vehicle.stamp_ns / 1e9 == pytest.approx(EPOCH + desk.now - 0.05, abs=1e-3)


def test_the_fix_is_above_the_ellipsoid_and_says_how_good_it_is():
    desk, raw = Desk(), mav.MAVLink_gps_raw_int_message
    assert not read(desk, mav.MAVLink_global_position_int_message(4950, *[0] * 8)).fix
    fix = read(desk, raw(0, 3, 1, 1, 400_000, 0, 0, 0, 0, 9, 447_000, 2000, 3000), position()).fix
    assert (fix.frame_id, fix.latitude, fix.altitude) == ("base_link", 47.4, 497)
    assert fix.is_valid and fix.covariance.diagonal().tolist() == [4, 4, 9]
    assert not read(desk, raw(0, 1, *[0] * 8), position(time_ms=5050)).fix.is_valid


def test_one_sender_of_this_vehicle_speaks_for_the_gimbal():
    desk = Desk()

    def pans(message, sender):
        return [round(-angles[0], 1) for _, angles in read(desk, message, sender=sender).angles]

    assert pans(gimbal(0.1), (8, 1)) == []
    assert pans(gimbal(0.2), GIMBAL) == [0.2]
    assert pans(gimbal(0.3, device=2), AUTOPILOT) == []
    assert pans(gimbal(0.4, device=1), AUTOPILOT) == [0.4]
    assert pans(gimbal(0.5), GIMBAL) == []
    desk.run(1)
    assert pans(gimbal(0.6), GIMBAL) == [0.6]
    for wanted in (1, 2):
        desk = Desk(gimbal_id=wanted)
        heard = [pan for n in (1, 2) for pan in pans(gimbal(n / 10, device=n), AUTOPILOT)]
        assert heard == [wanted / 10]


def test_tf_is_left_to_others_on_request():
    desk = Desk(**{"world.frame": ""})
    assert not read(desk, position(), attitude(), gimbal(0)).transforms
    for each in (desk, Desk(attach_camera=False)):
        read(each, gimbal(0))
        assert not each.component.telemetry.camera_link("lens")


def test_it_asks_only_for_streams_that_are_too_slow():
    desk, sent = Desk(), []
    for tick in range(60):
        for message in (HEARTBEAT, attitude(time_ms=5000 + 50 * tick)):
            desk.hear(message)
        desk.hear(gimbal(0), GIMBAL) if tick % 4 == 0 else None
        sent += only("COMMAND_LONG", desk.run())
    asked = sorted((each.target_component, each.param1, each.param2) for each in sent)
    assert asked == [(1, 24, 1e6), (1, 33, 2e5), (1, 281, 5e5), (1, 285, 5e4), (154, 285, 5e4)]


def test_a_message_is_timed_by_when_it_was_sent():
    clock, sent = BootClock(), np.arange(1, 200) * 0.05
    delays = np.random.default_rng(0).uniform(0, 0.04, len(sent))
    delays[100:140] = sent[140] - sent[100:140]  # the link stalls for 2 s
    times = [clock.time_of(round(t * 1e3), 70 + t + late) for t, late in zip(sent, delays)]
    assert np.abs(times - sent - 70)[50:].max() < 0.003 and not clock.reboots
    assert math.isclose(clock.time_of(800, 95.0), 95.0) and clock.reboots == 1
