"""What a ground station sees of the camera."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymavlink.dialects.v20 import common as mav
from simulations.drone import AUTOPILOT, CAMERA, STATION, SYSTEM

from ground_station import EMPTY, EPOCH, HEARTBEAT, Desk, only, results, showing, text_of
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.mavlink.component import READ
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.mavlink.track_reports import Located
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.geodesy import Fix

RECTANGLE, POINT, STOP = (2005, 0.25, 0.5, 0.75, 1.0), (2004, 0.5, 0.25, 0.05), (2010,)
IMAGE, GEO = "CAMERA_TRACKING_IMAGE_STATUS", "CAMERA_TRACKING_GEO_STATUS"


def statuses(messages, kind=IMAGE):
    return [message.tracking_status for message in only(kind, messages)]


def test_it_beats_each_second_as_a_camera_of_the_first_autopilot():
    desk = Desk(vehicle=False)
    desk.hear(mav.MAVLink_heartbeat_message(6, 8, 0, 0, 4, 3), STATION)
    assert [beat.get_srcSystem() for beat in desk.run(0.5)] == [0]
    assert not desk.ask(512, 259, target=(0, 0))
    desk.hear(HEARTBEAT)
    desk.hear(HEARTBEAT, (8, 1))
    assert "set system_id" in desk.component.take_problem(desk.now)
    beats = only("HEARTBEAT", desk.run(5))
    assert [(b.get_srcSystem(), b.get_srcComponent(), b.type) for b in beats] == [(*CAMERA, 30)] * 5
    assert desk.component.take_problem(desk.now) == "the autopilot is silent"


def test_a_named_vehicle_is_waited_for():
    desk = Desk(system_id=9, component_id=101)
    assert desk.component.autopilot is None
    assert results(desk.ask(521, target=(9, 101))) == ["ACCEPTED"]


@pytest.mark.parametrize("request_", [(512, 259), (521, 1)])
def test_it_describes_itself(request_):
    desk = Desk()
    desk.run(picture=EMPTY)
    answer, information = desk.ask(*request_)
    assert (answer.result, answer.target_system, answer.target_component) == (0, *STATION)
    assert (information.flags, information.resolution_h) == (512 + 1024 + 2048, 640)
    assert bytes(information.vendor_name).rstrip(b"\0") == b"rgbt_tracking"


def test_all_that_qgroundcontrol_asks_next_is_acknowledged():
    desk = Desk()
    asked = [(512, 260), (522,), (512, 261), (525,), (512, 262), (527,), (512, 269), (2504,)]
    assert [results(desk.ask(*each))[0] for each in asked] == ["ACCEPTED"] * 2 + ["UNSUPPORTED"] * 6


def test_it_names_a_video_stream():
    desk = Desk(video={"url": "udp://0.0.0.0:5600", "encoding": "h265"})
    assert desk.ask(521)[1].flags & 256
    stream = desk.ask(2504)[1]
    assert (stream.uri, stream.type, stream.encoding) == ("udp://0.0.0.0:5600", 1, 2)
    assert desk.ask(512, 270)[1].stream_id == stream.stream_id == stream.count == 1


def test_commands_for_others_get_no_answer():
    desk = Desk()
    for target in ((8, 100), (SYSTEM, 101), AUTOPILOT):
        assert not desk.ask(*RECTANGLE, target=target)
    assert not desk.ask(400, 1, target=(SYSTEM, 0)) and not desk.starts
    assert results(desk.ask(512, 259, target=(0, 0))) == ["ACCEPTED"]


def test_each_start_replaces_the_last_and_a_refusal_loses_nothing():
    desk = Desk()
    desk.ask(*RECTANGLE)
    assert results(desk.answer(1)) == ["ACCEPTED"]
    desk.ask(*POINT)
    refusal = "there is nothing distinct under the point, so aim at the middle of the target"
    answer = desk.answer(0, refusal)
    assert results(answer) == ["DENIED"] and text_of(answer) == f"Can't track: {refusal}"
    assert not desk.stops
    desk.hear(mav.MAVLink_command_int_message(*CAMERA, 2, POINT[0], 0, 0, *POINT[1:], 0, 0, 0, 0))
    desk.answer(2)
    assert [place for place, _ in desk.starts] == [Box(0.25, 0.5, 0.5, 0.5), *[(0.5, 0.25)] * 2]
    assert results(desk.ask(*STOP)) == ["ACCEPTED"] and desk.stops == [1, 2]


def test_a_stop_ends_a_primary_that_someone_else_started():
    desk = Desk()
    assert results(desk.ask(*STOP)) == ["ACCEPTED"]
    desk.run(picture=showing(5))
    desk.ask(*STOP)
    assert desk.stops == [5]


def test_a_restarted_trackers_targets_are_not_taken_for_ours():
    desk = Desk()
    desk.ask(*RECTANGLE)
    desk.answer(1)
    for picture in (showing(1), EMPTY, showing(1)):
        desk.run(picture=picture)
    desk.ask(*POINT)
    desk.answer(2)
    assert not desk.stops


@pytest.mark.parametrize(
    "numbers",
    [
        (2005, 0.2, 0.2, 1.1, 0.4),
        (2005, -0.1, 0.2, 0.3, 0.4),
        (2005, 0.5, 0.5, 0.1, 0.2),
        (2005, 0.5, 0.5, 0.5, 0.6),
        (2005, 0.1, math.nan, 0.3, 0.4),
        (2005, 100, 100, 200, 200),
        (2004, math.inf, 0.5),
        (2004, 0.5, math.nan),
    ],
)
def test_what_is_off_the_picture_or_no_number_is_denied(numbers):
    desk = Desk()
    assert results(desk.ask(*numbers)) == ["DENIED"] and not desk.starts


def test_a_repeat_is_acknowledged_and_starts_nothing():
    desk, point = Desk(), (2004, 0.5, 0.5, math.nan)
    desk.ask(*point)
    assert results(desk.ask(*point, confirmation=1)) == ["IN_PROGRESS"]
    desk.answer(1)
    desk.run(3, showing(1))
    assert results(desk.ask(*point)) == ["ACCEPTED"]
    desk.ask(*STOP)
    assert results(desk.ask(*point, confirmation=2)) == ["ACCEPTED"] and len(desk.starts) == 1
    desk.ask(*point)
    desk.answer(2)
    desk.run(picture=showing(2))
    desk.run(picture=showing(2, State.LOST))
    desk.ask(*point)
    assert len(desk.starts) == 3


def test_a_stop_whose_first_try_was_lost_is_not_taken_for_an_earlier_one():
    desk = Desk()
    desk.ask(*STOP)
    desk.ask(*POINT)
    desk.answer(1)
    desk.ask(*STOP, confirmation=1)
    assert desk.stops == [1]


def test_a_stop_waits_for_the_start_before_it():
    desk = Desk()
    assert not desk.ask(*RECTANGLE) + desk.ask(*STOP)
    assert [each.command for each in desk.answer(1)] == [2005, 2010] and desk.stops == [1]


def test_a_tracker_that_is_absent_or_hangs_starts_nothing():
    desk = Desk()
    desk.is_ready = False
    assert results(desk.ask(*POINT)) == ["TEMPORARILY_REJECTED"]
    desk.is_ready = True
    desk.ask(*POINT)
    assert results(desk.run()) == ["IN_PROGRESS"]
    assert results(desk.run(6))[-2:] == ["IN_PROGRESS", "FAILED"]
    assert not desk.answer(1) and desk.stops == [1]


@pytest.mark.parametrize(
    ("silence", "is_healthy", "seconds"),
    [(0, True, 0.7), (0.1, True, 0.8), (1, True, 0), (0, False, 0)],
)
def test_it_looks_back_by_the_videos_delay_while_the_cameras_are_live(silence, is_healthy, seconds):
    desk = Desk(click_delay=0.3)
    desk.run(1, EMPTY._replace(is_healthy=is_healthy))
    desk.run(silence)
    desk.ask(*POINT)
    assert desk.starts[0][1] / 1e9 == pytest.approx(seconds and EPOCH + seconds, abs=1e-3)


def test_it_reports_the_box_at_the_rate_that_was_asked_for():
    desk = Desk()
    assert not statuses(desk.run(1, EMPTY))
    assert results(desk.ask(511, 275, 500_000)) == ["ACCEPTED"]
    boxes = only(IMAGE, desk.run(2, showing(1)))
    corners = [(b.rec_top_x, b.rec_top_y, b.rec_bottom_x, b.rec_bottom_y) for b in boxes]
    assert corners == [pytest.approx((0.1, 0.2, 0.3, 0.7))] * 4
    assert results(desk.ask(511, 275, math.nan)) == ["DENIED"]
    desk.ask(511, 275, -1)
    assert not statuses(desk.run(2, showing(1)))
    assert statuses(desk.run(2, EMPTY)) == [0]


@pytest.mark.parametrize(
    "then",
    [EMPTY, None, showing(1, State.LOST), showing(1, State.COASTING, Box(700, 0, 20, 20))],
    ids=["stopped", "the tracker died", "lost", "predicted out of view"],
)
def test_the_box_is_taken_away(then):
    desk = Desk()
    assert set(statuses(desk.run(1, showing(1)))) == {1}
    assert statuses(desk.run(1.1, then))[-1] == 0
    assert 1 not in statuses(desk.run(2, then))


def test_it_reports_the_place_only_while_that_is_the_primarys_and_fresh():
    desk = Desk()
    desk.hear(mav.MAVLink_gps_raw_int_message(0, 3, 1, 1, 400_000, 0, 0, 0, 0, 9, 447_000))
    assert not statuses(desk.run(2, showing(1)), GEO)
    fix = Fix(round((EPOCH + 2) * 1e9), "target", 47.5, -8.25, 457.0, np.diag([9.0, 16, 4]))
    desk.located = Located(fix, (3.0, 0.0, 1.0), 0.5)
    (place,) = only(GEO, desk.ask(512, 276))
    assert (place.lat, place.lon, place.alt, place.h_acc) == (475_000_000, -82_500_000, 410, 5)
    assert (place.vel_n, place.vel_e, place.vel_d) == (0, 3, -1)
    assert place.hdg == pytest.approx(math.pi / 2)
    assert statuses(desk.run(3, showing(1)), GEO)[-1] == 0
    desk.located = Located(fix._replace(stamp_ns=round((EPOCH + 5) * 1e9)))
    desk.run(picture=showing(2))
    assert statuses(desk.ask(512, 276), GEO) == [0]


def any_message(kind):
    """Any values that the wire can carry, and often the ones that get it read."""
    message = mav.mavlink_map[kind]
    likely = {"target_system": [SYSTEM], "target_component": [100], "param1": [259, 275, 276, 0.5]}
    likely |= {"command": [511, 512, 1001, 2004, 2005, 2010], "q": [[0.6, 0, 0.8, 0]]}

    def values(name, type_):
        one = st.floats(width=32)
        if type_ != "float":
            bits, is_signed = int(type_.strip("uint_")), type_[0] == "i"
            one = st.integers(-is_signed * 2 ** (bits - 1), 2 ** (bits - is_signed) - 1)
        wild = st.lists(one, min_size=4, max_size=4) if name == "q" else one
        return st.sampled_from(likely[name]) | wild if name in likely else wild

    return st.builds(message, *map(values, message.fieldnames, message.fieldtypes))


@given(st.lists(st.one_of(*map(any_message, sorted(READ))), min_size=4, max_size=12))
def test_no_message_stops_the_camera_or_publishes_what_is_no_number(messages):
    desk = Desk()
    for message in messages:
        desk.hear(message)
        desk.run(picture=showing(1))
        angles, transforms, _ = desk.reading
        numbers = [x for each in transforms for x in (*each.translation, *each.quaternion)]
        assert np.isfinite([*numbers, *(x for _, pair in angles for x in pair)]).all()
    assert results(desk.ask(521)) == ["ACCEPTED"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "flight.tlog"},
        {"url": "udp://:14540"},
        {"url": "udpin:127.0.0.1:70000"},
        {"video.url": "5600"},
        {"vehicle_frame": "odom"},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        MavlinkSettings().updated(wrong)


def test_the_link_is_not_changed_in_flight():
    with pytest.raises(InputError, match="restart"):
        Desk().component.configure(MavlinkSettings(url="/dev/ttyAMA0,921600"))
