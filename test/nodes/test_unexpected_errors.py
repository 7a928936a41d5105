"""A real tracker_node, in which one function is made to fail once."""

import sys

import pytest
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image

from live import wait_for
from live_rig import Rig, frames, holds, on_target
from rgbt_tracking.msg import Box
from rgbt_tracking.nodes.runtime.process import node_command, running
from rgbt_tracking.srv import StartTrack

FAILING_NODE = """
import pkgutil, sys
from unittest import mock
from rgbt_tracking.nodes.main import run

name, failures = sys.argv.pop(1), [ZeroDivisionError("on purpose")]
original = pkgutil.resolve_name(name)

def fail_once(*arguments):
    if failures:
        raise failures.pop()
    return original(*arguments)

with mock.patch(name, fail_once):
    sys.exit(run("tracker_node"))
"""
START = "pipeline.pipeline.Pipeline.start"


def request(rig):
    answer = rig.graph.call(StartTrack, "start_track", box=Box(width=40.0, height=40.0))
    assert not answer.success
    assert "on purpose" in answer.message


def click(rig):
    rig.graph.publisher(Point, "debug/image_mouse_left").publish(Point(x=50.0, y=90.0))


def watch(rig):
    rig.graph.listen(Image, "debug/image")


@pytest.mark.parametrize(
    ("name", "provoke"),
    [
        (START, request),
        (START, click),
        ("pipeline.pipeline.Pipeline.add", Rig.catch_up),
        ("nodes.tracker.debug_image.draw_overlay", watch),
    ],
)
def test_the_node_logs_it_and_keeps_its_target(graph, tmp_path, name, provoke):
    here = ["-r", f"__ns:={graph.namespace}"]
    arguments = node_command("tracker_node", on_target(), here)[4:]
    command = [sys.executable, "-c", FAILING_NODE, f"rgbt_tracking.{name}", *arguments]
    log = tmp_path / "node.log"  # not the graph's, which allows no traceback
    with log.open("w") as file, running(command, stderr=file) as process:
        rig = Rig(graph, process)
        rig.send(frames(0))  # it gives no tracks if `add` fails
        rig.index = 1
        rig.show(3)
        provoke(rig)
        wait_for(lambda: rig.show() and "on purpose" in log.read_text(), "the error")
        assert holds(rig.show(3))
