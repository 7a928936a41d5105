"""The closed loop with each autopilot, on messages alone."""

import math

import pytest
from pymavlink.dialects.v20 import common as mav
from simulations.drone import (
    AUTOPILOT,
    CAMERA,
    KINDS,
    STATION,
    TRIALS,
    Autopilot,
    Flight,
    packed,
    parsed,
    rms,
)

from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.tracking.track import State

each_autopilot = pytest.mark.parametrize("kind", KINDS)


def drifting(seconds):
    return 0.15 * seconds, -0.05


def steering(kind, seconds=2, **settings):
    return Flight(Autopilot(kind), drifting, **settings).run(1.5).pick().run(seconds)


def is_holding(flight):
    return flight.autopilot.owner == CAMERA and flight.errors[-1][1] < 1.5


def told(flight):
    return " ".join(flight.component.outbox.take_warnings())


@each_autopilot
@pytest.mark.parametrize("name", TRIALS)
def test_it_holds_a_moving_target_within_a_degree(kind, name):
    options, path = TRIALS[name]
    flight = Flight(Autopilot(kind, **options), path).run(2)
    assert not flight.steering_since(0)
    assert rms(flight.pick().run(8).errors) < 1 and not told(flight)


@each_autopilot
@pytest.mark.parametrize("ending", ["stopped", "lost", "steer is false", "the node ends"])
def test_it_stops_the_gimbal_and_lets_go(kind, ending):
    flight = steering(kind)
    assert is_holding(flight)
    ended = flight.now
    if ending == "stopped":
        flight.target_id = 0
    elif ending == "lost":
        flight.sense = lambda *_: (State.LOST, None)
    else:
        flight.component.configure(MavlinkSettings(steer=False))
    if ending == "the node ends":
        flight.component.close(flight.now)
    *_, zero, release = flight.run(2).steering_since(ended)
    assert (zero.angular_velocity_y, zero.angular_velocity_z, release.param1) == (0, 0, -3)
    assert not flight.steering_since(ended + (0.1 if ending == "the node ends" else 0.55))
    assert flight.autopilot.owner == (0, 0) and flight.autopilot.gimbal.rates == pytest.approx(
        (0, 0)
    )


def test_what_is_no_sighting_moves_nothing():
    flight = Flight(Autopilot("ArduPilot")).run(1.5).pick()
    flight.sense = lambda *_: (State.COASTING, Bearing(0.2, 0))
    flight.run(1).sense = lambda *_: (State.TRACKING, None)
    assert not flight.run(1).steering_since(0) and told(flight).count("field_of_view") == 1


def test_it_aims_on_through_a_short_occlusion():
    flight = steering("PX4")
    flight.sense = lambda *_: (State.COASTING, None)
    assert is_holding(flight.run(0.8))


@each_autopilot
@pytest.mark.parametrize(("silence", "reboots"), [(3, False), (3, True), (0, True)])
def test_it_carries_on_after_a_silence_or_a_reboot(kind, silence, reboots):
    flight = steering(kind)
    flight.is_linked = False
    flight.run(silence).is_linked = True
    if reboots:
        flight.autopilot.reboot(flight.now)
    assert is_holding(flight.run(3.5))


def test_control_is_given_back_once_a_dead_link_returns():
    flight = steering("PX4")
    flight.is_linked, flight.target_id = False, 0
    flight.run(4).is_linked = True
    assert flight.run(1).autopilot.owner == (0, 0)


@each_autopilot
def test_whoever_takes_the_gimbal_keeps_it_until_the_next_target(kind):
    flight = steering(kind)
    flight.autopilot.owner, taken = STATION, flight.now
    assert not flight.run(2).steering_since(taken + 0.6) and "took the gimbal" in told(flight)
    assert flight.autopilot.owner == STATION
    assert is_holding(flight.pick().run(2.5))


@pytest.mark.parametrize("cause", ["retracted", "denied"])
def test_a_gimbal_that_is_not_to_be_had_is_left_alone(cause):
    flight = steering("ArduPilot", 1)
    report = flight.autopilot._report

    def retracted(sender, kind, now):
        message = report(sender, kind, now)
        if kind == 285:
            message.flags |= 1
        return message

    if cause == "retracted":
        flight.autopilot._report = retracted
    else:
        denial = mav.MAVLink_command_ack_message(1001, mav.MAV_RESULT_DENIED, 0, 0, *CAMERA)
        flight.component.receive(parsed(packed(denial, AUTOPILOT))[0], flight.now)
    assert not flight.run(1.5).steering_since(flight.now - 1) and cause in told(flight)


def test_a_gimbal_that_is_retracted_while_steered_gets_no_rate_until_the_next_target():
    flight = steering("ArduPilot", 1)
    report, telemetry = flight.autopilot._report, flight.component.steering._telemetry

    def retracted(sender, kind, now):
        message = report(sender, kind, now)
        if kind == 285:
            message.flags |= 1
        return message

    flight.autopilot._report = retracted
    while not telemetry.gimbal.is_retracted:
        flight.run(0.02)
    noticed, flight.autopilot._report = flight.now, report
    sent = flight.run(2).steering_since(noticed + 0.001)
    assert {each.get_type() for each in sent} == {"COMMAND_LONG"}  # the release alone
    assert flight.autopilot.owner == (0, 0)
    assert is_holding(flight.pick().run(2.5))


def test_a_camera_that_is_upside_down_stops_the_gimbal_soon():
    flight = Flight(Autopilot("PX4"), lambda _: (0.2, 0.0)).run(1.5).pick()
    upright = flight.sense

    def upside_down(seconds, view):
        state, bearing = upright(seconds, view)
        return state, Bearing(-bearing.azimuth, -bearing.elevation)

    flight.sense = upside_down
    assert abs(flight.run(3).autopilot.gimbal.angles[0]) < math.radians(10)
    assert "upside down" in told(flight) and flight.autopilot.owner == (0, 0)


@pytest.mark.parametrize("phase", [0.05, 0.15])
def test_taking_over_from_a_pilot_is_no_fault_for_a_gimbal_that_reports_seldom(phase):
    flight = Flight(Autopilot("ArduPilot", fastest=5), lambda _: (0.1, 0.0)).run(1.5 + phase)
    flight.autopilot.gimbal.command((0.6, 0.0), flight.now)
    assert is_holding(flight.run(0.5).pick().run(2.5)) and not told(flight)
