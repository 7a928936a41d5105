"""The node's life: transitions, parameters, signals and restarts."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, GetParameters

from live import wait_for
from live_rig import RATE, Rig, frames, holds, on_target, scene
from rgbt_tracking.msg import Box, Track
from rgbt_tracking.nodes.runtime.process import node_command
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.srv import StartTrack, StopTrack


def change(graph, label):
    transition = Transition(id=getattr(Transition, f"TRANSITION_{label.upper()}"))
    return graph.call(ChangeState, "tracker_node/change_state", transition=transition).success


def state(graph):
    return graph.call(GetState, "tracker_node/get_state").current_state.label


def test_the_lifecycle_can_be_cycled(rig):
    graph = rig.graph
    assert state(graph) == "active"
    assert not change(graph, "configure")

    assert change(graph, "deactivate")
    wait_for(lambda: not rig.cameras.wanted, "the node to let go of the cameras")
    assert "not active" in graph.call(StopTrack, "stop_track", all=True).message
    assert "not active" in rig.status()[0]
    assert change(graph, "activate")
    stale = graph.call(StartTrack, "start_track", box=Box(width=40.0, height=40.0))
    assert not stale.success and "no image" in stale.message
    wait_for(lambda: rig.cameras.wanted)
    assert holds(rig.show(5))

    assert graph.call(StopTrack, "stop_track", all=True).success
    assert all(change(graph, step) for step in ("deactivate", "cleanup", "configure", "activate"))
    rig.status()
    rig.index = 0
    rig.tracks.clear()
    assert holds(rig.show(5))
    assert change(graph, "active_shutdown") and state(graph) == "finalized"


def test_waits_for_a_lifecycle_manager_without_autostart(graph):
    process = graph.start("tracker_node", on_target(autostart=False))
    assert state(graph) == "unconfigured"
    assert change(graph, "configure") and change(graph, "activate")
    assert holds(Rig(graph, process).show(3))


def test_parameters_change_while_tracking(rig):
    graph = rig.graph
    for name, value in (("field_of_view", 60), ("target_height", 2), ("history.seconds", 0.5)):
        assert graph.set_parameter("tracker_node", name, value).successful
    assert graph.set_parameter("tracker_node", "algorithm", "compressive_kalman").successful
    for name, value in (("algorithm", "best"), ("target_height", -1), ("initial_box", [1, 2])):
        result = graph.set_parameter("tracker_node", name, value)
        assert not result.successful and name in result.reason
    message = rig.show(20)
    assert holds(message) and message.tracks[0].id == 1 and message.tracks[0].range_valid

    names = [name for name, _, _ in PipelineSettings().entries()]
    described = graph.call(DescribeParameters, "tracker_node/describe_parameters", names=names)
    assert len(described.descriptors) == len(names)
    assert all(descriptor.description for descriptor in described.descriptors)


def test_a_parameter_file_as_people_write_it(graph, tmp_path):
    path = tmp_path / "rig.yaml"
    path.write_text(
        "\ufeff/**:\r\n  ros__parameters:\r\n"
        f"    initial_box: {[round(number) for number in scene().box(0)]}\r\n"
        "    target_height: 2\r\n"
        "    feild_of_view: 60\r\n"
        "/**:\r\n  ros__parameters:\r\n"
        "    registration:\r\n      homography: [[1.0, 0, 0], [0, 1.0, 0], [1e-9, 0, 1]]\r\n",
        encoding="utf-8",
    )
    rig = Rig(graph, graph.start("tracker_node", ros_args=["--params-file", str(path)]))
    assert holds(rig.show(3))
    height = graph.call(GetParameters, "tracker_node/get_parameters", names=["target_height"])
    assert height.values[0].double_value == 2.0
    assert "'feild_of_view'; did you mean field_of_view" in rig.process.output()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tracker_node", "gimbal_node", "gimbal_watchdog_node"])
def test_a_node_takes_every_parameter_of_the_first_release(graph, tmp_path, name):
    dump = (Path(__file__).parents[1] / "release_0_1_0/config/every_parameter.yaml").read_text()
    (path := tmp_path / "dump.yaml").write_text(dump.replace(f"/{name}:", f"/**/{name}:"))
    process = graph.start(name, ros_args=["--params-file", str(path)])
    wait_for(lambda: "Ready" in process.output())
    assert "Ignoring" not in process.output()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["-p", "target_height:=-3"], "target_height"),
        (["-p", "initial_box:=[1, 2.5]"], "initial_box"),
        (["--params-file", "missing.yaml"], "missing.yaml"),
        (["-p", "siamese.model:=nowhere"], "nanotrack_backbone.onnx"),
    ],
)
def test_a_wrong_setting_ends_the_node_with_one_line(ros, arguments, named):
    command = node_command("tracker_node", ros_args=arguments)
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert named in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("busy", [False, True])
@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGTERM], [signal.SIGINT] * 2])
def test_signals_end_the_node_cleanly(rig, signals, busy):
    for index in range(3, 8 if busy else 0):
        for frame in frames(index):
            rig.cameras.publish(frame)
    for number in signals:
        rig.process.send_signal(number)
        time.sleep(0.03)  # or the kernel would merge the two
    assert rig.process.wait(10) == 0


def test_a_killed_tracker_is_replaced(rig):
    rig.process.kill()
    rig.process.wait()
    box = list(scene().box(rig.index / RATE))
    rig.graph.start("tracker_node", {"initial_box": box})
    wait_for(lambda: rig.status()[1]["color frames"] == "0", "the new node")
    assert holds(rig.show(5))


@pytest.mark.slow
def test_a_respawned_tracker_does_not_start_initial_box_on_whatever_is_there_now(rig):
    rig.show(10)
    rig.process.kill()
    rig.process.wait()
    respawned = rig.graph.start("tracker_node", on_target())
    wait_for(lambda: rig.status()[1]["color frames"] == "0", "the new node")
    assert not rig.show(5).tracks
    wait_for(lambda: "initial_box is not started again" in respawned.output())


@pytest.mark.slow
def test_killed_cameras_are_replaced(graph):
    rig = Rig(graph, graph.start("tracker_node"), cameras=())
    for x in (87, 88):  # each simulator begins its story afresh, and a new box starts on that
        assert graph.set_parameter("tracker_node", "initial_box", [x, 223, 40, 96]).successful
        cameras = graph.start("simulator_node")
        rig.next_tracks(lambda m: m.tracks[0].state == Track.TRACKING)
        wait_for(lambda: float(rig.status()[1].get("color rate (Hz)", 0)) > 1, "a rate")
        assert float(rig.status()[1]["latency median (ms)"]) > 0
        cameras.kill()
        rig.next_tracks(lambda m: m.tracks[0].state == Track.LOST)
        wait_for(lambda: "has been silent" in rig.status()[0])


def test_a_clock_that_never_came_is_reported_and_hides_no_silence(graph):
    process = graph.start("tracker_node", on_target(use_sim_time=True), ["-r", "/clock:=clock"])
    rig = Rig(graph, process)
    assert holds(rig.show(3))
    wait_for(lambda: rig.tracks[-1].tracks[0].state == Track.LOST)
    assert "/clock has not come" in rig.status()[0]
    assert process.output().count("Ready: reading") == 1


@pytest.mark.slow
def test_two_rigs_run_side_by_side(rig, tmp_path):
    with type(rig.graph)(tmp_path) as graph:
        other = Rig(graph, graph.start("tracker_node"))
        other.index = 100
        assert not other.show(5).tracks
        assert holds(rig.show(5))
        assert other.status()[1]["color frames"] == "5"
        assert other.diagnostics[0].status[0].name != rig.diagnostics[0].status[0].name
