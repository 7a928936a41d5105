"""Every launch file: read as XML anywhere, and run where the real `ros2 launch` is installed."""

import os
import re
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rcl_interfaces.srv import GetParameters, ListParameters
from sensor_msgs.msg import CameraInfo

import recorded
from live import wait_for
from live_rig import Rig, box_of, on_target, scene, stamp_ns
from rgbt_tracking.box import overlap
from rgbt_tracking.installed import shipped
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.topics.image_output import ImageOutput
from rgbt_tracking.nodes.topics.messages import camera_info, header
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera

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


def nodes_of(name, **given):
    """Each node's executable and ROS arguments. As in launch, an include shares the arguments."""
    for each in ElementTree.parse(FOLDER / name).iterfind("group/*"):
        if each.tag == "arg":
            given.setdefault(each.get("name"), each.get("default"))
        elif each.tag == "include":
            given |= {arg.get("name"): arg.get("value") for arg in each}
            yield from nodes_of(Path(each.get("file")).name, **given)
        elif each.tag == "node" and each.get("if") is None:
            arguments = []
            for param in each.iterfind("param[@from]"):
                arguments += ["--params-file", resolved(param.get("from"), given)]
            for remap in each.iterfind("remap"):
                arguments += ["-r", resolved(f"{remap.get('from')}:={remap.get('to')}", given)]
            yield each.get("exec"), arguments


@pytest.mark.slow
def test_the_nodes_take_the_parameters_and_remappings_that_it_gives(graph):
    for name, arguments in nodes_of("gimbal.launch.xml"):
        process = graph.start(name, ros_args=arguments)
        assert graph.call(ListParameters, f"{name}/list_parameters").result.names
        assert "Ignoring" not in process.output()


@pytest.fixture(params=["as XML", pytest.param("by ros2 launch", marks=needs_ros2)])
def tracker_of(request, graph, launch):
    """Starts a launch file's tracker, with these arguments."""

    def start(name, **given):
        if request.param == "by ros2 launch":
            return launch(name, *(f"{key}:={value}" for key, value in given.items()))
        return graph.start("tracker_node", ros_args=dict(nodes_of(name, **given))["tracker_node"])

    return start


def test_naming_the_two_image_topics_gives_boxes_and_bearings(graph, tracker_of):
    topics = {"color": "camera/image_raw", "thermal": "boson/image_raw"}
    rig = Rig(graph, tracker_of("tracker.launch.xml", **topics), cameras=())
    rig.cameras.outputs = {c: ImageOutput(graph.node, t) for c, t in zip(Camera, topics.values())}
    info = graph.publisher(CameraInfo, "camera/camera_info")
    assert graph.set_parameter("tracker_node", "initial_box", on_target()["initial_box"]).successful
    wait_for(lambda: rig.cameras.wanted)
    rig.catch_up()

    def track_with_bearing():
        info.publish(camera_info(scene().camera, header(0, "optical")))
        return next((track for track in rig.show().tracks if track.bearing_valid), None)

    assert wait_for(track_with_bearing).azimuth == pytest.approx(0.366, abs=0.02)


def test_parameter_files_add_up(graph, tracker_of, tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("/**:\n  ros__parameters:\n    field_of_view: 50\n")
    tracker_of("follow.launch.xml", config=str(shipped("config/boson.yaml")), rig=str(rig))
    names = ["target_height", "field_of_view", "thermal.telemetry"]
    values = graph.call(GetParameters, "tracker_node/get_parameters", names=names).values
    assert (values[0].double_value, values[1].double_value, values[2].bool_value) == (1.7, 50, True)


@pytest.mark.parametrize("name", FILES)
def test_nothing_reaches_the_files_that_are_included_later(name):
    (group,) = ElementTree.parse(FOLDER / name).getroot()
    assert group.tag == "group" and not group.attrib and group.find(".//set_env") is None
    defaults = {each.get("name"): each.get("default") for each in group.iterfind("arg")}
    assert defaults["namespace"] == ""  # `/` would defeat a pushed one
    # An included file's arguments end with its own group.
    assert set(re.findall(r"\$\(var (\w+)\)", (FOLDER / name).read_text())) <= defaults.keys()


@needs_ros2
def test_a_pushed_namespace_holds_and_later_files_keep_their_own(graph, tmp_path):
    (path := tmp_path / "robot.launch.xml").write_text(
        f"""<launch>
          <push-ros-namespace namespace="{graph.namespace}"/>
          <include file="{FOLDER}/gimbal.launch.xml"/>
          <arg name="namespace" default="mavros"/>
          <arg name="config" default="theirs"/>
          <executable cmd="echo later: $(var namespace) $(var config)" output="screen"/>
        </launch>"""
    )
    process = graph.run(["ros2", "launch", path], start_new_session=True)
    try:
        wait_for(lambda: "later: mavros theirs" in process.output())
        for name in ("tracker_node", "gimbal_node"):
            assert graph.call(ListParameters, f"{name}/list_parameters").result.names
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.wait(20)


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
    for node in root.iterfind(".//node[@pkg='rgbt_tracking']"):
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
    # The reports of silence that follow the bag repeat its last box, however late they are heard.
    wait_for(lambda: tracks and stamp_ns_of(tracks[-1].header.stamp) >= stamp_ns(59))
    assert overlap(box_of(tracks[-1].tracks[0]), recorded.truth(60)[-1]) > 0.5


@pytest.mark.parametrize("name", FILES)
def test_every_parameter_file_is_checked_first(name):
    root = ElementTree.parse(FOLDER / name)
    checked = "".join(each.get("value") for each in root.iterfind(".//let[@name='files_exist']"))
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
