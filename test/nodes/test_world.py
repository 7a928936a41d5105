"""TF and a fix in; the primary's odometry, frame and fix out. Live and from a bag."""

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import NavSatFix
from tf2_msgs.msg import TFMessage

import recorded
from frames import transform
from live import RGBT, wait_for
from live_rig import RATE, Rig, holds, on_target, stamp_ns
from rgbt_tracking.nodes.topics.messages import nav_sat_fix, tf_message
from rgbt_tracking.nodes.topics.qos import LATCHED
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Located, Transforms
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.world.geodesy import Fix

SETTINGS = {"field_of_view": 60, "world.ground": True}
MOUNT = transform("base", "optical", at=(0.2, 0, 3), pitch=0.3, optical=True)
FRAMES = 24


def odometry(index):
    """The robot drives and turns; its TF falls between the images."""
    moved = transform("odom", "base", at=(index / RATE, 2, 0), yaw=0.5 + 1e-4 * index**2)
    return moved._replace(stamp_ns=stamp_ns(index) + 10**7)


def drive_bag(path):
    def recorded_as(message, kind):
        return recorded.message_types().deserialize_cdr(serialize_message(message), kind)

    def tf(each):
        return recorded_as(tf_message([each]), "tf2_msgs/msg/TFMessage")

    def fix(index):
        own = Fix(stamp_ns(index), "base", 48.0, 11.0 + index * 4e-7, 500.0, np.eye(3))
        return recorded_as(nav_sat_fix(own), "sensor_msgs/msg/NavSatFix")

    messages = [
        ("/tf_static", stamp_ns(-3), tf(MOUNT)),
        *(("/tf", stamp_ns(i), tf(odometry(i))) for i in range(-2, FRAMES)),
        *(("/robot/fix", stamp_ns(i), fix(i)) for i in range(0, FRAMES, 6)),
        *(("/target/fix", stamp_ns(i), fix(1000)) for i in range(FRAMES)),
        *recorded.camera_messages(range(FRAMES)),
    ]
    return recorded.write_bag(path, sorted(messages, key=lambda each: each[1]))


@pytest.mark.slow
def test_a_bag_gives_the_same_positions_as_the_node(graph, tmp_path):
    bag, table = drive_bag(tmp_path / "bag"), tmp_path / "tracks.csv"
    settings = ["--set", "field_of_view=60", "--set", "world.ground=true"]
    track = ["track", bag, "--box", recorded.first_box(), "--out", table, *settings]
    assert graph.run([*RGBT, *track]).wait(60) == 0
    columns = "world_x", "world_y", "world_z", "latitude", "longitude"
    offline = np.array([[float(row[name]) for name in columns] for row in recorded.read_csv(table)])

    box = [float(number) for number in recorded.first_box().split(",")]
    node = graph.start("tracker_node", {"initial_box": box, **SETTINGS})
    places, fixes = graph.listen(Odometry, "target/odometry"), graph.listen(NavSatFix, "target/fix")
    tf = graph.publisher(TFMessage, "tf"), graph.publisher(TFMessage, "tf_static", LATCHED)
    heard_tf, gps = graph.listen(TFMessage, "tf"), graph.publisher(NavSatFix, "gps/fix")
    rig = Rig(graph, node)
    rig.status()  # by now the node has met every publisher
    for event in open_recording(bag).events():
        if isinstance(event, Transforms):
            tf[event.is_static].publish(tf_message(event.transforms))
        elif isinstance(event, Located):
            gps.publish(nav_sat_fix(event.fix))
        else:
            rig.send([event])
    wait_for(lambda: len(fixes) == len(places) == FRAMES, "every position")

    points = [each.pose.pose.position for each in places]
    np.testing.assert_allclose([(p.x, p.y, p.z) for p in points], offline[:, :3], rtol=0, atol=1e-5)
    degrees = [(each.latitude, each.longitude) for each in fixes]
    np.testing.assert_allclose(degrees, offline[:, 3:], rtol=0, atol=1e-8)
    last = places[-1]
    assert (last.header.frame_id, last.child_frame_id) == ("odom", "target")
    assert stamp_ns_of(last.header.stamp) == stamp_ns(FRAMES - 1)
    assert last.pose.covariance[0] > 0 and last.twist.twist.linear.x > 0.5
    frame = wait_for(lambda: [t for m in heard_tf for t in m.transforms if t.header == last.header])
    assert (frame[0].child_frame_id, frame[0].transform.translation.x) == ("target", points[-1].x)


def test_a_late_start_keeps_the_static_frames_and_play_publishes_them(graph, rgbt, tmp_path):
    bag = drive_bag(tmp_path / "bag")
    settings = "--set", "field_of_view=60", "--set", "world.ground=true"
    run = rgbt("track", bag, "--box", recorded.first_box(12), "--start", 0.5, *settings)
    assert all(row["latitude"] for row in recorded.read_csv(run.out))
    run = rgbt("track", bag, "--box", recorded.first_box(), "--set", "world.frame=map", *settings)
    assert "does not join map to optical" in run.err
    assert not any(row["world_x"] for row in recorded.read_csv(run.out))

    statics, fixes = [], graph.listen(NavSatFix, "gps/fix", connect=False)
    graph.node.create_subscription(TFMessage, "tf_static", statics.append, LATCHED)
    remaps = ["-r", f"__ns:={graph.namespace}", "-r", "/tf_static:=tf_static"]
    graph.run([*RGBT, "play", bag, "--loop", "--wait", "0", "--ros-args", *remaps])
    assert wait_for(lambda: statics)[0] == tf_message([MOUNT])
    assert wait_for(lambda: fixes)[0].latitude == 48


def test_boxes_go_on_without_fresh_tf_and_the_diagnostics_name_the_frames(graph):
    rig = Rig(graph, graph.start("tracker_node", on_target(**SETTINGS)))
    places, tf = graph.listen(Odometry, "target/odometry"), graph.publisher(TFMessage, "tf")
    assert holds(rig.show(3))
    wait_for(lambda: "TF does not join odom to optical" in rig.status()[0])

    graph.publisher(TFMessage, "tf_static", LATCHED).publish(tf_message([MOUNT]))

    def show_with_tf():
        broken = odometry(rig.index + 1)._replace(translation=(np.nan, 0, 0))
        tf.publish(tf_message([odometry(rig.index), broken]))
        rig.show()
        return places

    wait_for(show_with_tf, "a position")
    last_tf = stamp_ns(rig.index)
    assert holds(rig.show(15))
    wait_for(lambda: "TF from odom to optical is stale" in rig.status()[0])
    assert (stamp_ns_of(places[-1].header.stamp) - last_tf) / 1e9 == pytest.approx(0.17, abs=0.04)
