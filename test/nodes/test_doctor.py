import itertools
import sys
import time

from sensor_msgs.msg import CameraInfo

from live import PATIENCE
from live_rig import frames
from rgbt_tracking.nodes.topics.image_output import ImageOutput
from rgbt_tracking.nodes.topics.qos import LATCHED


def doctor(graph, outputs, *arguments):
    """Publish until the doctor has spoken. Returns its status and what it printed."""
    process = graph.run([sys.executable, "-m", "rgbt_tracking.cli.main", "doctor", *arguments])
    deadline = time.monotonic() + PATIENCE
    for index in itertools.count():
        if process.poll() is not None:
            return process.returncode, process.output()
        assert time.monotonic() < deadline, "the doctor did not finish"
        for output, frame in zip(outputs, frames(index)):
            output.publish(frame.image, frame.stamp_ns + frame.camera * 37 * 10**9, "optical")
        time.sleep(1 / 30)


def test_it_finds_the_cameras_and_says_what_they_need(graph):
    outputs = [
        ImageOutput(graph.node, "front/image_raw", compressed=True),
        ImageOutput(graph.node, "second/image_raw", reliable=False),
    ]
    graph.publisher(CameraInfo, "front/camera_info", LATCHED, connect=False).publish(CameraInfo())
    status, out = doctor(graph, outputs, "--seconds=2")
    here = graph.namespace
    assert (
        f"-r color/image:={here}/front/image_raw -r thermal/image:={here}/second/image_raw" in out
    )
    assert "second/image_raw is best effort" in out and "320x240 mono16" in out
    assert "s ahead of the colour stamps" in out and "CameraInfo holds no calibration" in out
    assert status == 0


def test_cameras_that_send_nothing_are_an_error(graph):
    ImageOutput(graph.node, "color/image"), ImageOutput(graph.node, "thermal/image")
    namespace = ["--ros-args", "-r", f"__ns:={graph.namespace}"]
    status, out = doctor(graph, [], "--seconds=0.2", *namespace)
    assert status == 1 and "error: no thermal image has come" in out and "remapped" not in out


def test_an_empty_network_gets_one_line(graph):
    status, out = doctor(graph, [])
    assert status == 1 and "ROS_DOMAIN_ID" in out and out.count("\n") == 1
