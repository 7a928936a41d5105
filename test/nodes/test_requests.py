import math

from geometry_msgs.msg import Point

from live import wait_for
from live_rig import RATE, Rig, box_of, holds, scene, stamp_ns
from rgbt_tracking.box import overlap
from rgbt_tracking.msg import Box
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.nodes.topics.qos import REQUESTS
from rgbt_tracking.srv import SetPrimary, StartTrack, StopTrack


def box(*numbers):
    return Box(**dict(zip(("x", "y", "width", "height"), map(float, numbers))))


def test_targets_are_started_chosen_and_stopped(graph):
    rig = Rig(graph, graph.start("tracker_node", {"initial_box": [900, 900, 20, 20]}))
    early = graph.call(StartTrack, "start_track", box=box(1, 1, 30, 30))
    assert not early.success and "no image" in early.message
    assert not rig.show(30).tracks
    assert "initial_box" in rig.status()[0]
    rig.show()

    half_a_second_ago = header(stamp_ns(15), "").stamp
    late = graph.call(
        StartTrack, "start_track", box=box(*scene().box(0.5)), stamp=half_a_second_ago
    )
    window = graph.call(StartTrack, "start_track", box=box(0.4, 0.3, 0.1, 0.15), normalized=True)
    assert (late.id, window.id) == (1, 2)
    message = rig.show()
    assert holds(message) and message.primary_id == 1
    assert overlap(box_of(message.tracks[1]), (128, 72, 32, 36)) > 0.7

    assert graph.call(SetPrimary, "set_primary", id=2).success
    assert rig.show().primary_id == 2
    assert graph.call(StopTrack, "stop_track", id=2).success
    assert rig.show().primary_id == 0
    assert graph.call(StopTrack, "stop_track", all=True).success
    assert not rig.show().tracks


def test_a_refusal_says_why_and_disturbs_nothing(rig):
    refused = [
        (StartTrack, "start_track", {"box": box(5, 5, 0, 0)}),
        (StartTrack, "start_track", {"box": box(5, 5, -20, 20), "id": 1}),
        (StartTrack, "start_track", {"box": box(math.nan, 5, 20, 20)}),
        (StartTrack, "start_track", {"box": box(5, 5, 20, 20), "camera": 7}),
        (StartTrack, "start_track", {"box": box(5, 5, 20, 20), "stamp": header(10**9, "").stamp}),
        (StartTrack, "start_track", {"point": Point(x=-4.0, y=9.0), "use_point": True}),
        (StartTrack, "start_track", {"point": Point(x=40.0, y=9.0)}),
        (StartTrack, "offer_track", {"box": box(5, 5, 20, 20), "id": 1}),
        (StopTrack, "stop_track", {"id": 5}),
        (SetPrimary, "set_primary", {"id": 5}),
    ]
    for kind, service, fields in refused:
        response = rig.graph.call(kind, service, **fields)
        assert not response.success and response.message, fields
    message = rig.show()
    assert holds(message) and [track.id for track in message.tracks] == [1]


def test_a_burst_of_requests_is_answered_in_full(rig):
    client = rig.graph.node.create_client(StartTrack, "start_track", qos_profile=REQUESTS)
    wait_for(client.service_is_ready)
    request = StartTrack.Request(box=box(99, 20, 30, 30), stamp=header(stamp_ns(2), "").stamp)
    calls = [client.call_async(request) for _ in range(40)]
    wait_for(lambda: all(call.done() for call in calls), "every answer")
    assert sorted(call.result().id for call in calls) == [0] * 9 + list(range(2, 33))


def test_a_click_on_either_picture_starts_the_primary(rig):
    clicks = rig.graph.publisher(Point, "debug/image_mouse_left")
    assert rig.graph.set_parameter("tracker_node", "click_delay", 0.0).successful
    clicks.publish(Point(x=10.0, y=550.0))  # the footer
    wait_for(lambda: "started nothing" in rig.process.output())
    for track_id, panel in ((2, 0), (3, 640)):
        rig.show()
        x, y = scene().box((rig.index - 1) / RATE).center
        clicks.publish(Point(x=panel + 2 * x, y=2 * y))
        wait_for(lambda n=track_id: f"started target {n}" in rig.process.output())
        message = rig.show()
        assert message.primary_id == track_id
        assert [track.id for track in message.tracks] == [1, track_id]
        assert overlap(box_of(message.tracks[-1]), scene().box(rig.index / RATE)) > 0.4
