import itertools
import re
import signal
import sys
import time

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from frames import transform
from live import wait_for
from rgbt_tracking.cli import gimbal_demo
from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.msg import Box, Track, TrackArray
from rgbt_tracking.nodes.gimbal_node import COMMANDS, RATE
from rgbt_tracking.nodes.topics.messages import header, tf_message
from rgbt_tracking.nodes.topics.qos import LATCHED
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.recordings.simulation.gimbal import PAUSE, swing
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.srv import StartTrack


class Bench:
    """Stands where the tracker and a gimbal that never moves would be."""

    def __init__(self, graph):
        self.track = Track(id=4, bearing_valid=True, azimuth=0.1, elevation=0.05)
        self.health = TrackArray.HEALTH_OK
        self.commands = graph.listen(Float64MultiArray, COMMANDS, connect=False)
        self.twists = graph.listen(TwistStamped, "gimbal/cmd_vel", connect=False)
        self._joints = graph.publisher(JointState, "joint_states", connect=False)
        self._tracks = graph.publisher(TrackArray, "tracks", connect=False)
        graph.callback(graph.node.create_timer(0.02, self._publish).cancel)

    def _publish(self):
        now = header(time.time_ns(), "")
        self._joints.publish(JointState(header=now, name=["wheel"], position=[9.0]))
        self._joints.publish(JointState(header=now, name=["tilt", "pan"], position=[0.0, 0.0]))
        other = Track(id=1, bearing_valid=True, azimuth=-0.3)
        tracks = TrackArray(header=now, tracks=[other, self.track], primary_id=4)
        tracks.color_health = tracks.thermal_health = self.health
        self._tracks.publish(tracks)


def moves(commands):
    """Waits for a command, from now on, that is not zero."""
    seen = len(commands)
    return wait_for(lambda: next((m.data for m in commands[seen:] if any(m.data)), 0), "movement")


def commands_until_it_stops(commands):
    """Counted in the node's own ticks, which a busy machine does not inflate."""
    seen = len(commands)
    wait_for(lambda: len(commands) > seen and not any(commands[-1].data), "a stop")
    return len(list(itertools.takewhile(lambda message: any(message.data), commands[seen:])))


def test_with_tf_it_holds_a_hidden_target_until_the_cameras_go_blind(graph):
    process, bench = (
        graph.start("gimbal_node", {"mount_frame": "base", "timeout": 0.5}),
        Bench(graph),
    )
    graph.publisher(TFMessage, "tf_static", LATCHED).publish(
        tf_message([transform("odom", "base")])
    )
    wait_for(lambda: "Taking the base's rotation out" in process.output())
    moves(bench.commands)
    bench.track, seen = Track(id=4, state=Track.COASTING), len(bench.commands)
    held = pytest.approx([0.7, 0.35], abs=0.01)
    wait_for(lambda: held in [list(each.data) for each in bench.commands[seen + RATE :]], "a hold")
    bench.health = TrackArray.HEALTH_DARK
    assert commands_until_it_stops(bench.commands) < RATE / 2


def test_it_turns_toward_the_primary_and_stops_for_each_reason(graph):
    process, bench = graph.start("gimbal_node"), Bench(graph)
    assert list(moves(bench.commands)) == pytest.approx([0.7, 0.35], abs=0.01)
    twist = wait_for(lambda: next((m.twist for m in bench.twists if m.twist.angular.z), 0))
    assert (twist.angular.z, twist.angular.y) == pytest.approx((0.7, -0.35), abs=0.01)

    for field, bad, good in (
        ("state", Track.LOST, Track.TRACKING),
        ("state", Track.COASTING, Track.TRACKING),
        ("bearing_valid", False, True),
    ):
        setattr(bench.track, field, bad)
        assert commands_until_it_stops(bench.commands) <= RATE / 2
        if field == "bearing_valid":
            wait_for(lambda: "field_of_view" in process.output(), "the missing bearing's cause")
        setattr(bench.track, field, good)
        moves(bench.commands)

    assert graph.set_parameter("gimbal_node", "tilt.reversed", True).successful
    wait_for(lambda: bench.commands[-1].data[1] < 0, "a reversed tilt")
    assert not graph.set_parameter("gimbal_node", "pan.min_angle", 9.0).successful


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_its_last_command_is_zero(graph, number):
    process, bench = graph.start("gimbal_node"), Bench(graph)
    moves(bench.commands)
    process.send_signal(number)
    assert process.wait(30) == 0
    wait_for(lambda: not any(bench.commands[-1].data), "the stop")
    assert "Traceback" not in process.output()


@pytest.mark.slow
def test_when_it_is_killed_the_watchdog_stops_the_gimbal_until_it_is_back(graph):
    watchdog, process = graph.start("gimbal_watchdog_node"), graph.start("gimbal_node")
    bench = Bench(graph)
    assert graph.set_parameter("gimbal_watchdog_node", "timeout", 0.25).successful
    name = graph.node.resolve_topic_name(COMMANDS)
    wait_for(lambda: graph.node.count_publishers(name) == 2, "both nodes")
    seen = len(bench.commands)
    wait_for(lambda: len(bench.commands) > seen + RATE, "the nodes to find each other")
    moves(bench.commands)
    process.kill()
    process.wait()
    wait_for(lambda: list(bench.commands[-1].data) == [0, 0], "the watchdog's stop")
    wait_for(lambda: "stopped" in watchdog.output(), "the watchdog's word")
    graph.start("gimbal_node")
    assert moves(bench.commands)[0] > 0


@pytest.mark.realtime
def test_when_the_tracker_is_killed_the_gimbal_stops_and_follows_its_successor(graph):
    commands = graph.listen(Float64MultiArray, COMMANDS, connect=False)
    tracks = graph.listen(TrackArray, "tracks", connect=False)
    graph.start("gimbal_node")
    graph.start("gimbal_simulator_node")
    tracker = graph.start("tracker_node", {"initial_box": Scene(path=swing).box(0)})
    moves(commands)
    tracker.kill()
    assert commands_until_it_stops(commands) <= RATE / 2

    graph.start("tracker_node")
    wait_for(lambda: tracks and not tracks[-1].tracks, "the new tracker")
    assert not any(commands[-1].data)
    leftward = Box(x=0.1, y=0.3, width=0.2, height=0.3)
    assert graph.call(StartTrack, "start_track", box=leftward, normalized=True).success
    assert moves(commands)[0] > 0


@pytest.mark.parametrize(
    ("heading", "setting", "words"),
    [
        ("/**", "tilt.reverse", "'tilt.reverse'; did you mean tilt.reversed"),
        ("gimbal_node", "tilt.reversed", "head it /**/gimbal_node"),
    ],
)
def test_it_refuses_to_start_on_a_file_that_would_not_work(graph, heading, setting, words):
    path = graph.folder / "gimbal.yaml"
    path.write_text(f"{heading}:\n  ros__parameters:\n    {setting}: true\n")
    process = graph.start("gimbal_node", ros_args=["--params-file", str(path)])
    assert process.wait(60) == 1 and words in process.output()


def test_it_asks_which_joints_are_the_gimbals_and_passes_over_other_nodes_settings(graph):
    process = graph.start("gimbal_node", {"target_height": 1.7})
    joints = graph.publisher(JointState, "joint_states")
    names = ["gimbal_j1", "gimbal_j2", "shoulder_pan_joint", "wrist_pitch"]

    def asks():
        joints.publish(JointState(name=names, position=[0.0] * 4))
        return (
            f"Set pan.joint and tilt.joint: joint_states has {', '.join(names)}" in process.output()
        )

    wait_for(asks, "the question")


@pytest.mark.realtime
def test_the_simulated_target_waits_for_a_gimbal_node_that_hears_the_tracks_late(graph):
    joints = graph.listen(JointState, "joint_states", connect=False)
    tracks = graph.listen(TrackArray, "tracks", connect=False)
    graph.start("gimbal_node", ros_args=["-r", "tracks:=late_tracks"])
    graph.start("gimbal_simulator_node")
    graph.start("tracker_node", {"initial_box": Scene(path=swing).box(0)})
    wait_for(lambda: len(joints) > 250 * PAUSE and tracks, "more than the pause")
    assert max(stamp_ns_of(each.header.stamp) for each in joints) <= PAUSE * 1e9

    relay = graph.publisher(TrackArray, "late_tracks")
    graph.node.create_subscription(TrackArray, "tracks", relay.publish, 10)
    wait_for(lambda: joints[-1].position[0] > 0.4, "the gimbal to follow")
    seconds = stamp_ns_of((last := joints[-1]).header.stamp) / 1e9
    assert last.position[0] == pytest.approx(swing(seconds)[0], abs=0.1)


def test_the_demo_fails_if_the_gimbal_stands_still(monkeypatch, tmp_path, capsys):
    def stand_still(_nodes, _seconds, on_picture, also):
        on_picture(0, np.zeros((*OVERLAY_SIZE[::-1], 3), np.uint8))
        also[0][2](JointState(header=header(3 * 10**9, ""), position=[0.0, 0.0]))
        return [TrackArray(tracks=[Track()])]

    monkeypatch.setattr("rgbt_tracking.nodes.demo.session.watch_nodes", stand_still)
    assert gimbal_demo.run(tmp_path / "demo.mp4", {}) == 1
    assert "did not keep up" in capsys.readouterr().err


@pytest.mark.realtime
def test_the_demo_closes_the_loop(graph, tmp_path):
    demo = graph.run(
        [sys.executable, "-m", "rgbt_tracking.cli.main", "demo", "--gimbal"], cwd=tmp_path
    )
    assert demo.wait(180) == 0
    assert float(re.search(r"([\d.]+) degrees RMS", demo.output())[1]) < 5  # a fixed view has 28
    assert (tmp_path / "rgbt_gimbal.mp4").stat().st_size > 100_000
