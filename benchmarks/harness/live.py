"""A real tracker_node in another process, and cameras for it."""

import contextlib
import os
import re
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image

from rgbt_tracking.box import Box
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.runtime.process import (
    isolate,
    node_command,
    running,
    tune_process,
    use_shared_memory,
)
from rgbt_tracking.nodes.runtime.session import lone_node
from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.qos import RELIABLE
from rgbt_tracking.rig.frame import stamp_ns_of

RATE = 30
PATIENCE = 60


@contextlib.contextmanager
def camera_driver():
    """A node that is set up as the manual sets up a driver, away from any robot."""
    isolate()
    use_shared_memory()
    tune_process()
    with lone_node("cameras") as node:
        yield node


class LiveNode(contextlib.ExitStack):
    """`tracks` holds (time heard, message) by stamp, and `figures` the latest diagnostics."""

    def __init__(self, node, parameters, compressed=False, overlay=False, prefix=()):
        super().__init__()
        self.node, self.tracks, self.figures = node, {}, {}
        self.cameras = CameraPublisher(node, compressed=compressed)
        for output in self.cameras.outputs.values():
            self.callback(node.destroy_publisher, output.publisher)
        self.listen(TrackArray, "tracks", self._hear_tracks)
        self.listen(DiagnosticArray, "/diagnostics", self._hear_figures)
        if overlay:
            self.listen(Image, "debug/image", lambda _: None, raw=True)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self.callback(self._executor.remove_node, node)
        self.started = time.monotonic()
        command = node_command("tracker_node", parameters, ["--log-level", "error"])
        self.process = self.enter_context(running([*prefix, *command]))

    def connect(self):
        self.wait_for(lambda: self.cameras.wanted and self.figures)

    def publish(self, pair, stamp_ns, frame_id="optical"):
        for output, image in zip(self.cameras.outputs.values(), pair.images):
            output.publish(image, stamp_ns, frame_id)

    def spin_until(self, deadline):
        while True:
            self._executor.spin_once(timeout_sec=max(deadline - time.monotonic(), 0))
            if time.monotonic() >= deadline:
                return

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise SystemExit("tracker_node did not answer")
            self._executor.spin_once(timeout_sec=0.02)

    def status(self, name):
        """A number from /proc/PID/status, such as VmRSS in kB."""
        text = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{name}:\s+(\d+)", text)[1])

    def cpu_seconds(self):
        return cpu_seconds(self.process)

    def listen(self, kind, topic, callback, **options):
        subscription = self.node.create_subscription(kind, topic, callback, RELIABLE, **options)
        self.callback(self.node.destroy_subscription, subscription)

    def _hear_tracks(self, message):
        self.tracks[stamp_ns_of(message.header.stamp)] = time.monotonic(), message

    def _hear_figures(self, message):
        self.figures = {item.key: item.value for item in message.status[0].values}


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def box_of(track):
    return Box.from_message(track.box)
