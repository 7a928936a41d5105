"""`rgbt record`: record what `rgbt review` needs of a live run, with `ros2 bag record`."""

from __future__ import annotations

import argparse
import os
import shutil
import time
from pathlib import Path

from rgbt_tracking.cli import options
from rgbt_tracking.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, nargs="?", default=".", help="where to put the bag (default: here)"
    )
    parser.add_argument("--list", action="store_true", help="only print the topics")
    parser.add_argument(
        "--wait",
        type=options.number(float, 0),
        default=3.0,
        metavar="SECONDS",
        help="how long to wait for the cameras, to see how they publish (default 3)",
    )
    options.add_ros_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from rgbt_tracking.nodes.commands.recorder import topics_to_record
    from rgbt_tracking.nodes.runtime.session import lone_node

    if not (args.list or shutil.which("ros2")):
        raise InputError("recording needs the ros2 command, which only a ROS 2 install has")
    with lone_node("rgbt_record", args.ros_args) as node:
        topics = topics_to_record(node, args.wait)
        rig = node.get_namespace().rstrip("/").replace("/", "_")
    print(*topics, sep="\n", flush=True)
    if not args.list:
        folder = args.folder.expanduser()  # launch has no shell to do that
        folder.mkdir(parents=True, exist_ok=True)
        bag = folder / f"rgbt{rig}_{time.strftime('%Y-%m-%d_%H-%M-%S')}"
        # A pattern, since the way to list topics differs between distributions.
        pattern = f"^({'|'.join(topics)})$"
        os.execvp("ros2", ["ros2", "bag", "record", f"--output={bag}", f"--regex={pattern}"])
