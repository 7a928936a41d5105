"""Starting, spinning and ending rclpy."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
import yaml
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from rgbt_tracking.errors import InputError

POLL_SECONDS = 0.1  # Python handles signals only between waits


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
            raise InputError(re.sub(r",? at \S+:\d+|\s+", " ", str(error)).strip()) from error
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
    """A command-line argument that rcl accepts: it refuses lists like [2.5, 0, 360]."""
    try:
        if flag == "--params-file":
            content = _uniform(yaml.safe_load(Path(value).read_bytes()))
            scratch.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
            return str(scratch)
        if flag in ("-p", "--param") and ":=[" in value:
            name, items = value.split(":=", 1)
            flow = yaml.safe_dump(_uniform(yaml.safe_load(items)), default_flow_style=True)
            return f"{name}:={flow.strip()}"
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read {value}: {' '.join(str(error).split())}") from error
    return value


def _uniform(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _uniform(item) for key, item in value.items()}
    if isinstance(value, list) and {type(item) for item in value} == {int, float}:
        return [float(item) for item in value]
    return value
