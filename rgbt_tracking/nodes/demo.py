"""Runs the demo's processes, and listens to them."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from lifecycle_msgs.srv import GetState
from rclpy.node import Node

from rgbt_tracking.errors import InputError
from rgbt_tracking.interrupts import interrupts_deferred
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.image_input import ImageInput
from rgbt_tracking.nodes.process import isolate, node_command, running, use_shared_memory
from rgbt_tracking.nodes.qos import RELIABLE
from rgbt_tracking.nodes.session import lone_node, spin
from rgbt_tracking.rig.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Image

PATIENCE = 60.0  # seconds without a new picture


def watch_nodes(
    nodes: Mapping[str, Mapping[str, Any]],
    seconds: float,
    on_picture: Callable[[float, Image], None],
    also: Sequence[tuple[type, str, Callable[[Any], None]]] = (),
) -> list[TrackArray]:
    """Start these nodes in turn, with these parameters, apart from any robot.

    `on_picture` gets each debug image and its time from the first, until that is `seconds`.
    `also` lists more subscriptions, as type, topic and callback. Returns the tracks.
    """
    isolate()
    use_shared_memory()
    tracks: list[TrackArray] = []
    processes: dict[str, subprocess.Popen[Any]] = {}
    stamps: list[float] = []
    heard = time.monotonic()

    def take_pictures() -> None:
        nonlocal heard
        for message, received in overlay.take():
            stamp = stamp_ns_of(message.header.stamp) / 1e9
            if stamps and stamp <= stamps[-1]:  # a simulator is repeating its opening
                continue
            heard = received
            stamps.append(stamp)
            on_picture(stamp - stamps[0], raw_pixels(message))

    def over() -> bool:
        if signals or (stamps and stamps[-1] - stamps[0] >= seconds):
            return True
        for name, process in processes.items():
            if process.poll() is not None:
                raise InputError(f"{name} ended early, with status {process.returncode}")
        if time.monotonic() - heard > PATIENCE:
            raise InputError("the nodes do not hear each other; is the loopback interface up?")
        return False

    with interrupts_deferred() as signals, lone_node("rgbt_demo") as node, ExitStack() as stack:
        overlay = ImageInput(node, "debug/image", take_pictures, "raw")
        for kind, topic, callback in ((TrackArray, "tracks", tracks.append), *also):
            node.create_subscription(kind, topic, callback, RELIABLE)
        quiet = ["--log-level", "error"]
        for name, parameters in nodes.items():
            processes[name] = stack.enter_context(running(node_command(name, parameters, quiet)))
            if name == "tracker_node":
                _meet_tracker(node, over)
        spin(node, until=over)
    return tracks


def _meet_tracker(node: Node, over: Callable[[], bool]) -> None:
    """Once it has answered us it knows of our subscriptions, and we miss no frame."""
    client = node.create_client(GetState, "tracker_node/get_state")
    spin(node, until=lambda: over() or client.service_is_ready())
    answer = client.call_async(GetState.Request())
    spin(node, until=lambda: over() or answer.done())
