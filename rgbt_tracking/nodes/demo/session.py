"""Runs the demo's processes, and listens to them."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from lifecycle_msgs.srv import GetState
from rclpy.node import Node

from rgbt_tracking.errors import InputError
from rgbt_tracking.interrupts import interrupts_deferred
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.runtime.process import isolate, node_command, running, use_shared_memory
from rgbt_tracking.nodes.runtime.session import lone_node, spin
from rgbt_tracking.nodes.topics.image_input import ImageInput
from rgbt_tracking.nodes.topics.qos import RELIABLE
from rgbt_tracking.rig.decoding.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Image

PATIENCE = 60.0  # seconds without a new picture


class Demo:
    """The demo's own node, and the processes that it has started."""

    def __init__(self, node: Node, signals: list[int], processes: ExitStack) -> None:
        self.node, self.signals, self._stack = node, signals, processes
        self._processes: dict[str, subprocess.Popen[Any]] = {}
        self._tracker = node.create_client(GetState, "tracker_node/get_state")
        self._progressed = time.monotonic()

    def start(self, name: str, parameters: Mapping[str, Any]) -> None:
        command = node_command(name, parameters, ["--log-level", "error"])
        self._processes[name] = self._stack.enter_context(running(command))
        if name == "tracker_node":
            # Once it has answered us it knows of our subscriptions, and we miss no frame.
            self.wait(self._tracker.service_is_ready)
            self.catch_up()

    def catch_up(self) -> None:
        """Wait until the tracker has read what we have sent, and we have read what it has sent."""
        while not (self.signals or self._is_answered()):
            pass

    def _is_answered(self) -> bool:
        """A node drops its answer to a client that it has yet to discover."""
        answer, deadline = self._tracker.call_async(GetState.Request()), time.monotonic() + 1
        self.wait(lambda: answer.done() or time.monotonic() > deadline)
        return bool(answer.done())

    def note_progress(self) -> None:
        self._progressed = time.monotonic()

    def wait(self, until: Callable[[], bool]) -> None:
        """Spin until then, or until a signal comes."""
        spin(self.node, until=lambda: bool(self.signals) or until() or self._check())

    def _check(self) -> bool:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise InputError(f"{name} ended early, with status {process.returncode}")
        if time.monotonic() - self._progressed > PATIENCE:
            raise InputError("the nodes do not hear each other; is the loopback interface up?")
        return False


@contextmanager
def demo_session() -> Iterator[Demo]:
    """Apart from any robot."""
    isolate()
    use_shared_memory()
    with interrupts_deferred() as signals, lone_node("rgbt_demo") as node, ExitStack() as stack:
        yield Demo(node, signals, stack)


def watch_nodes(
    nodes: Mapping[str, Mapping[str, Any]],
    seconds: float,
    on_picture: Callable[[float, Image], None],
    also: Sequence[tuple[type, str, Callable[[Any], None]]] = (),
) -> list[TrackArray]:
    """Start these nodes in turn, with these parameters.

    `on_picture` gets each debug image and its time from the first, until that is `seconds`.
    `also` lists more subscriptions, as type, topic and callback. Returns the tracks.
    """
    tracks: list[TrackArray] = []
    stamps: list[float] = []

    def take_pictures() -> None:
        for message, _ in overlay.take():
            stamp = stamp_ns_of(message.header.stamp) / 1e9
            if stamps and stamp <= stamps[-1]:  # a simulator is repeating its opening
                continue
            demo.note_progress()
            stamps.append(stamp)
            on_picture(stamp - stamps[0], raw_pixels(message))

    with demo_session() as demo:
        overlay = ImageInput(demo.node, "debug/image", take_pictures, "raw")
        for kind, topic, callback in ((TrackArray, "tracks", tracks.append), *also):
            demo.node.create_subscription(kind, topic, callback, RELIABLE)
        for name, parameters in nodes.items():
            demo.start(name, parameters)
        demo.wait(lambda: bool(stamps) and stamps[-1] - stamps[0] >= seconds)
    return tracks
