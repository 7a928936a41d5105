"""Starting, spinning and ending rclpy."""

from __future__ import annotations

import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rclpy
import yaml
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from rgbt_tracking.errors import InputError

POLL_SECONDS = 0.1  # Python handles signals only between waits
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@contextmanager
def ros_session(argv: Sequence[str] = ()) -> Iterator[None]:
    """rclpy, initialised without its signal handlers: signals are the caller's."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            _readable(flag, value, Path(folder) / f"{index}.yaml")
            for index, (flag, value) in enumerate(zip(["", *argv], argv))
        ]
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            message = re.sub(r",? at \S+:\d+|\s+", " ", str(error)).strip()
            for given, passed in zip(argv, arguments):
                message = message.replace(passed, given)
            if "log directory" in message or ".log for writing" in message:
                message = f"ROS can't write its log ({message}); set ROS_LOG_DIR to a folder it can"
            raise InputError(message) from error
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def lone_node(name: str, ros_args: Sequence[str] = ()) -> Iterator[Node]:
    """A plain node in a session of its own, for a command."""
    with ros_session([name, "--ros-args", *ros_args]):
        node = Node(name)
        try:
            yield node
        finally:
            node.destroy_node()


def spin(node: Node, until: Callable[[], bool]) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not until():
            executor.spin_once(timeout_sec=POLL_SECONDS)
    except ExternalShutdownException:
        pass
    finally:
        executor.shutdown()


def _readable(flag: str, value: str, scratch: Path) -> str:
    """A command-line argument that rcl accepts: it refuses matrices, and lists like [2.5, 0]."""
    try:
        if flag == "--params-file":
            scratch.write_text(_with_even_lists(Path(value).read_bytes()), encoding="utf-8")
            return str(scratch)
        if flag in ("-p", "--param") and ":=[" in value:
            name, items = value.split(":=", 1)
            return f"{name}:={_with_even_lists(items).strip()}"
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read {value}: {' '.join(str(error).split())}") from error
    return value


def _with_even_lists(text: str | bytes) -> str:
    """Works on the events, so that all else reaches rcl as written, repeated sections too."""
    events = list(_flattened(yaml.parse(text)))
    items: list[yaml.ScalarEvent] = []
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            items.append(event)
            continue
        numbers = all(not item.style and NUMBER.fullmatch(item.value) for item in items)
        whole = [item for item in items if item.value.lstrip("+-").isdigit()]
        if isinstance(event, yaml.SequenceEndEvent) and numbers and len(whole) < len(items):
            for item in whole:
                item.value += ".0"
        items = []
    return str(yaml.emit(events, width=math.inf))


def _flattened(events: Iterable[yaml.Event]) -> Iterator[yaml.Event]:
    depth = 0
    for event in events:
        depth += isinstance(event, yaml.SequenceStartEvent)
        if depth < 2 or not isinstance(event, yaml.SequenceStartEvent | yaml.SequenceEndEvent):
            yield event
        depth -= isinstance(event, yaml.SequenceEndEvent)
