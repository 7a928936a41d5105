"""Every launch file: read as XML anywhere, and run where the real `ros2 launch` is installed."""

import os
import re
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rcl_interfaces.srv import ListParameters

import recorded
from live import wait_for
from live_rig import Rig
from rgbt_tracking.installed import shipped
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.process import MMAP_THRESHOLD, TRIM_THRESHOLD

FOLDER = shipped("launch/tracker.launch.xml").parent
FILES = sorted(path.name for path in FOLDER.glob("*.launch.xml"))
SCRIPTS = Path(__file__).parents[2] / "scripts"
needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")


@pytest.mark.parametrize("name", FILES)
def test_names_only_what_is_shipped(name):
    text = (FOLDER / name).read_text()
    for path in re.findall(r"\$\(find-pkg-share rgbt_tracking\)/([\w./]+)", text):
        assert shipped(path).is_file()
    for node in ElementTree.fromstring(text).iterfind(".//node[@pkg='rgbt_tracking']"):
        assert os.access(SCRIPTS / node.get("exec"), os.X_OK)


def resolved(text, arguments):
    """What launch would make of `$(var ...)` and of our share folder, on default arguments."""
    text = text.replace("$(find-pkg-share rgbt_tracking)", str(FOLDER.parent))
    return re.sub(r"\$\(var (\w+)\)", lambda name: resolved(arguments[name[1]], arguments), text)


@pytest.mark.parametrize("name", ["tracker.launch.xml", "gimbal.launch.xml"])
def test_the_nodes_take_the_parameters_and_remappings_that_it_gives(graph, name):
    root = ElementTree.parse(FOLDER / name)
    arguments = {each.get("name"): each.get("default") for each in root.iterfind("arg")}
    for node in root.iterfind("node"):
        given = []
        for each in node.iterfind("param[@from]"):
            given += ["--params-file", resolved(each.get("from"), arguments)]
        for each in node.iterfind("remap"):
            given += ["-r", resolved(f"{each.get('from')}:={each.get('to')}", arguments)]
        process = graph.start(node.get("exec"), ros_args=given)
        assert graph.call(ListParameters, f"{node.get('exec')}/list_parameters").result.names
        assert "Ignoring" not in process.output()


def test_gives_drivers_the_nodes_own_malloc_settings():
    settings = ElementTree.parse(FOLDER / "tracker.launch.xml").iterfind("set_env")
    values = {each.get("name"): each.get("value") for each in settings}
    assert int(values["MALLOC_MMAP_THRESHOLD_"]) == MMAP_THRESHOLD
    assert int(values["MALLOC_TRIM_THRESHOLD_"]) == TRIM_THRESHOLD


@pytest.fixture
def launch(graph):
    """Runs a launch file, and checks afterwards that Ctrl-C ends every node well."""
    processes = []

    def run(name, *arguments):
        command = ["ros2", "launch", "rgbt_tracking", name, f"namespace:={graph.namespace}"]
        processes.append(graph.run([*command, *arguments], start_new_session=True))
        return processes[-1]

    yield run
    for process in processes:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(20) == 0
        assert "[ERROR]" not in process.output()


@needs_ros2
@pytest.mark.parametrize("name", sorted(set(FILES) - {"bag.launch.xml", "demo.launch.xml"}))
def test_live_cameras(graph, launch, name):
    process = launch(name)
    assert Rig(graph, process).show(3).image_width == 320
    root = ElementTree.parse(FOLDER / name)
    for node in root.iterfind("node[@pkg='rgbt_tracking']"):
        if node.get("if") is None:
            running = node.get("name", node.get("exec")), graph.namespace
            wait_for(lambda n=running: n in graph.node.get_node_names_and_namespaces(), running)


@needs_ros2
def test_demo(graph, launch):
    launch("demo.launch.xml")
    tracks = graph.listen(TrackArray, "tracks")
    wait_for(lambda: len(tracks) > 30 and tracks[-1].tracks[0].range_valid)


@needs_ros2
def test_bag(graph, launch, tmp_path):
    bag = recorded.write_bag(tmp_path / "my bag", recorded.camera_messages(range(60)))
    config = tmp_path / "target.yaml"
    config.write_text(f"/**:\n  ros__parameters:\n    initial_box: [{recorded.first_box()}]\n")
    launch("bag.launch.xml", f"bag:={bag}", f"config:={config}", f"color:={recorded.TOPICS[0]}")
    tracks = graph.listen(TrackArray, "tracks")
    wait_for(lambda: len(tracks) > 30 and tracks[-1].tracks[0].state == Track.TRACKING)


@pytest.mark.parametrize("name", FILES)
def test_every_parameter_file_is_checked_first(name):
    root = ElementTree.parse(FOLDER / name)
    checked = "".join(each.get("value") for each in root.iterfind("let[@name='files_exist']"))
    assert all(each.get("from") in checked for each in root.iterfind(".//param[@from]"))


@needs_ros2
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("tracker", ["config:=lepton"]),
        ("gimbal", ["gimbal_config:=my typo.yaml"]),
        ("follow", ["follow_config:=typo.yaml"]),
        ("bag", ["bag:=any", "rig:=rgi.yaml"]),
    ],
)
def test_a_missing_parameter_file_starts_nothing(graph, name, arguments):
    process = graph.run(["ros2", "launch", "rgbt_tracking", f"{name}.launch.xml", *arguments])
    assert process.wait(60) != 0
    assert re.search(f"cat: '?{arguments[-1].partition(':=')[2]}", process.output())
    assert "process started" not in process.output()
