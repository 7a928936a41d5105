"""Cameras that come, go and differ, over real DDS."""

import sys
import time

import pytest

from live import wait_for
from live_rig import Rig, holds, on_target, seconds_of
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.topics.image_output import ImageOutput
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera

SLOW_TRACKER = """
import sys, time
from rgbt_tracking.nodes.main import run
from rgbt_tracking.tracking.tracker import MultiTracker

def slowly(*arguments, update=MultiTracker.update):
    done = time.monotonic() + 0.1
    tracks = update(*arguments)
    time.sleep(max(done - time.monotonic(), 0))
    return tracks

MultiTracker.update = slowly
sys.exit(run("tracker_node"))
"""


def restart(rig, camera, **options):
    """The camera's driver comes up, in place of the one that ran."""

    def subscribed_as(publisher):
        found = rig.graph.node.get_subscriptions_info_by_topic(publisher.topic_name)
        return [info.qos_profile.reliability for info in found] == [
            publisher.qos_profile.reliability
        ]

    if old := rig.cameras.outputs.get(camera):
        rig.graph.node.destroy_publisher(old.publisher)
    new = ImageOutput(rig.graph.node, f"{camera.name.lower()}/image", **options)
    rig.cameras.outputs[camera] = new
    wait_for(lambda: new.wanted, "the node to match the camera")
    wait_for(lambda: subscribed_as(new.publisher), "the node to drop its old subscriptions")
    rig.catch_up()


def test_late_and_restarted_cameras_are_heard_with_either_reliability(graph):
    rig = Rig(graph, graph.start("tracker_node", on_target()), cameras=())
    assert "no colour image has come" in rig.status()[0]
    restart(rig, Camera.COLOR, reliable=True)
    restart(rig, Camera.THERMAL, reliable=False)
    assert holds(rig.show(20))
    restart(rig, Camera.THERMAL, reliable=True)
    assert holds(rig.show(20))
    figures = rig.status()[1]
    assert (figures["color frames"], figures["thermal frames"]) == ("40", "40")

    restart(rig, Camera.COLOR, reliable=False, compressed=True)
    message = rig.show(20)
    assert holds(message) and message.color_health == TrackArray.HEALTH_OK
    assert rig.status()[1]["color topic"].endswith("color/image/compressed")


def test_a_dead_publisher_that_lingers_doubles_no_frames(rig):
    ImageOutput(rig.graph.node, "color/image", reliable=False)
    wait_for(lambda: rig.cameras.outputs[Camera.COLOR].publisher.get_subscription_count() == 2)
    rig.catch_up()
    assert holds(rig.show(10))
    assert rig.status()[1]["color frames"] == "13"


@pytest.mark.parametrize("target", ["cam/image_raw", "cam/image_raw/compressed"])
def test_a_remapped_topic_may_be_compressed(graph, target):
    remap = ["-r", f"color/image:={target}"]
    rig = Rig(graph, graph.start("tracker_node", on_target(), remap), (Camera.THERMAL,))
    rig.cameras.outputs[Camera.COLOR] = ImageOutput(graph.node, "cam/image_raw", compressed=True)
    wait_for(lambda: rig.cameras.wanted)
    rig.catch_up()
    message = rig.show(5)
    assert holds(message) and message.tracks[0].color_weight > 0.1


@pytest.mark.slow
def test_carries_on_with_either_camera_and_tells_when_both_are_silent(rig):
    rig.show(15)
    for heard, silent in ((Camera.COLOR, "thermal"), (Camera.THERMAL, "color")):
        message = rig.show(150, [heard])
        assert holds(message) and getattr(message.tracks[0], f"{silent}_weight") < 0.01
        assert getattr(message, f"{silent}_health") == TrackArray.HEALTH_ABSENT
        message = rig.show(30)
        assert holds(message) and getattr(message.tracks[0], f"{silent}_weight") > 0.1

    def time_to_hear_of_silence():
        rig.show(10)
        began = time.monotonic()
        message = rig.next_tracks(lambda m: m.tracks[0].state == Track.LOST)
        assert message.color_health == message.thermal_health == TrackArray.HEALTH_ABSENT
        return time.monotonic() - began

    assert any(time_to_hear_of_silence() < 0.5 for _ in range(5))  # the machine may be busy
    assert holds(rig.show(10))


@pytest.mark.realtime
def test_the_newest_frame_wins_when_the_tracker_is_slow(graph):
    arguments = ["-r", f"__ns:={graph.namespace}", "-r", "/diagnostics:=diagnostics"]
    box = f"initial_box:={on_target()['initial_box']}"
    command = [sys.executable, "-c", SLOW_TRACKER, "--ros-args", *arguments, "-p", box]
    rig = Rig(graph, graph.run(command))
    rig.show(1)
    with rig.streaming() as sent:
        ages = []
        while len(ages) < 25:
            message = rig.next_tracks(lambda m: stamp_ns_of(m.header.stamp) in sent)
            ages.append(time.monotonic() - sent[stamp_ns_of(message.header.stamp)])
        figures = rig.status()[1]
    # Behind a full queue, every frame would be older than this. A busy machine delays only some.
    assert sorted(ages[10:])[2] < 0.25
    assert holds(message)
    assert int(figures["dropped pairs"]) > 25
    stamps = [seconds_of(m) for m in rig.tracks]
    assert stamps == sorted(stamps)
