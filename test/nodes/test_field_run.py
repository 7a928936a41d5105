"""What a robot's own cameras send, what its operator sees, and what is recorded of it."""

import dataclasses
import json
import sys
import time

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Point
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, NavSatFix
from tf2_msgs.msg import TFMessage

import recorded
from frames import transform
from live import RGBT, wait_for
from live_rig import RATE, Rig, frames, on_target, scene, stamp_ns
from rgbt_tracking.nodes.topics.image_output import ImageOutput, image_message
from rgbt_tracking.nodes.topics.messages import header, message_type, nav_sat_fix, tf_message
from rgbt_tracking.nodes.topics.polling import GIVES_MESSAGE_INFO
from rgbt_tracking.nodes.topics.qos import LATCHED
from rgbt_tracking.nodes.topics.transport_findings import about_video
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.decoding.transports import VIDEO_TYPES
from rgbt_tracking.world.geodesy import Fix

HELD_UP_ONCE = """
import os, sys, time
from rgbt_tracking.nodes.main import run
from rgbt_tracking.rig.decoding.decoder import Decoder

go = sys.argv.pop(1)

def decode(self, *arguments, decode=Decoder.decode):
    if self.decoded == 3 and not os.path.exists(go):
        print("holding", flush=True)
        while not os.path.exists(go):
            time.sleep(0.01)
    return decode(self, *arguments)

Decoder.decode = decode
sys.exit(run("tracker_node"))
"""


def test_the_listed_topics_are_enough_for_a_review(graph, rgbt, tmp_path):
    pytest.importorskip("rosbags")
    homography = [1.0, 0.0, 4.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
    settings = {"field_of_view": 60, "world.ground": True, "registration.homography": homography}
    remaps = ["-r", "color/image:=one/image", "-r", "thermal/image:=two/image"]
    here = ["-r", f"__ns:={graph.namespace}", "-r", "/diagnostics:=diagnostics"]
    lister = graph.run([*RGBT, "record", "--list", "--wait=40", "--ros-args", *here, *remaps])
    rig = Rig(graph, graph.start("tracker_node", on_target(**settings), remaps), cameras=())
    rig.cameras.outputs = dict(
        enumerate(ImageOutput(graph.node, f"{n}/image") for n in ("one", "two"))
    )
    static, gps = (
        graph.publisher(TFMessage, "tf_static", LATCHED),
        graph.publisher(NavSatFix, "gps/fix"),
    )
    static.publish(
        tf_message([transform("odom", "optical", at=(0, 0, 3), pitch=0.3, optical=True)])
    )
    assert lister.wait(60) == 0
    topics = [line for line in lister.output().split() if line.startswith(graph.namespace)]
    assert [topic.removeprefix(f"{graph.namespace}/") for topic in topics] == [
        *("color/camera_info", "diagnostics", "gps/fix", "one/camera_info", "one/image"),
        *("target/fix", "target/odometry", "thermal/camera_info", "tracks"),
        *("two/camera_info", "two/image"),
    ]

    heard = []
    wait_for(lambda: sum(bool(graph.node.count_publishers(each)) for each in topics) == 7)
    for topic in topics:
        for info in graph.node.get_publishers_info_by_topic(topic):

            def keep(message, topic=topic, kind=info.topic_type):
                heard.append((topic, time.time_ns(), kind, message))

            graph.node.create_subscription(message_type(info.topic_type), topic, keep, 100)
    wait_for(
        lambda: all(o.publisher.get_subscription_count() == 2 for o in rig.cameras.outputs.values())
    )

    def is_all_heard():
        gps.publish(nav_sat_fix(Fix(stamp_ns(rig.index), "optical", 48, 11, 500, np.eye(3))))
        rig.show()
        return len({topic for topic, *_ in heard}) == 7

    rig.status()
    wait_for(is_all_heard, "every topic")
    fixes = len(heard)
    wait_for(
        lambda: is_all_heard() and sum(t.endswith("target/fix") for t, *_ in heard[fixes:]) > 3
    )
    from rgbt_tracking.recordings.bags.own_types import register_own_types
    from rgbt_tracking.review.run import Run

    register_own_types(types := recorded.message_types())
    messages = [(t, ns, types.deserialize_cdr(serialize_message(m), k)) for t, ns, k, m in heard[:]]
    bag = recorded.write_bag(tmp_path / "bag", messages, types=types)
    run = rgbt("review", bag, "--out", tmp_path / "out")
    assert run.status == 0 and "overlay.mp4, tracks.csv, events.txt, plot.png, map" in run.err
    sent = {str(round(m.latitude, 8)) for topic, *_, m in heard[:] if topic.endswith("target/fix")}
    rows = recorded.read_csv(tmp_path / "out/tracks.csv")
    assert set() < {row["latitude"] for row in rows} - {""} <= sent
    assert any(row["world_x"] for row in rows)
    features = json.loads((tmp_path / "out/map.geojson").read_text())["features"]
    assert {each["properties"]["id"] for each in features} == {1, None}
    known = Run(bag, list(bag.glob("*.mcap")), Selection(), "").settings()
    assert known.registration.homography == tuple(homography)


def test_a_thin_link_gets_small_rare_pictures_and_compressed_depth_gives_a_range(graph):
    settings = {"debug.rate": 0.001, "debug.width": 320, "field_of_view": 60}
    rig = Rig(graph, graph.start("tracker_node", settings))
    pictures = graph.listen(CompressedImage, "debug/image/compressed")
    depth = graph.publisher(CompressedImage, "depth/image/compressedDepth")
    clicks = graph.publisher(Point, "debug/image/compressed_mouse_left")
    rig.status()
    rig.show(10)
    (picture,) = wait_for(lambda: pictures)
    assert cv2.imdecode(np.array(picture.data), cv2.IMREAD_COLOR).shape == (140, 320, 3)

    assert graph.set_parameter("tracker_node", "click_delay", 0.0).successful
    rig.show(3)
    message = image_message(np.full((240, 320), 4000, np.uint16), header(0, ""), compressed=True)
    message.format, message.data = "16UC1; compressedDepth png", bytes(12) + bytes(message.data)

    def ranged():
        message.header = header(stamp_ns(rig.index), "optical")
        depth.publish(message)
        if not rig.tracks[-1].tracks:
            x, y = scene().box(rig.index / RATE).center
            clicks.publish(Point(x=x / 2, y=y / 2))
        return [track for track in rig.show().tracks if track.range_valid]

    (track,) = wait_for(ranged, "a range")
    assert track.position.z == pytest.approx(4, abs=0.01)
    assert track.box.x == pytest.approx(scene().box(rig.index / RATE).x, abs=25)


@pytest.mark.skipif(not GIVES_MESSAGE_INFO, reason="Humble's rclpy gives no sequence numbers")
def test_a_node_that_is_held_up_does_not_blame_the_network(graph):
    arguments = ["-r", f"__ns:={graph.namespace}", "-r", "/diagnostics:=diagnostics"]
    go = graph.folder / "go"
    rig = Rig(graph, graph.run([sys.executable, "-c", HELD_UP_ONCE, go, "--ros-args", *arguments]))
    rig.show(3)
    frame = frames(3)[0]
    for index in range(3, 80):
        rig.cameras.publish(dataclasses.replace(frame, stamp_ns=stamp_ns(index)))
        wait_for(lambda i=index: i < 4 or "holding" in rig.process.output())
        time.sleep(0.01)
    go.touch()
    message = wait_for(lambda: (said := rig.status()[0]) and "held up" in said and said)
    assert "PROFILES_FILE" not in message


def test_a_camera_that_sends_only_video_is_named_with_the_command(graph, monkeypatch):
    # Any type will do, as no message is read. The plugins' own come only with a ROS install.
    monkeypatch.setitem(VIDEO_TYPES, "geometry_msgs/msg/Point", "ffmpeg")
    graph.publisher(Point, "cam/image/ffmpeg", connect=False)
    base = f"{graph.namespace}/cam/image"
    (finding,) = wait_for(lambda: about_video(graph.node, base))
    assert (
        f"{base}/ffmpeg is video" in finding.problem and "image_transport republish" in finding.fix
    )
    assert finding.fix.endswith(f"-r in/ffmpeg:={base}/ffmpeg -r out:={base}")
    ImageOutput(graph.node, "cam/image")
    wait_for(lambda: not about_video(graph.node, base))
