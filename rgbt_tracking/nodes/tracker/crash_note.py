"""What a tracker that dies leaves for the one that is respawned in its place."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from rclpy.logging import get_logging_directory
from rclpy.node import Node

from rgbt_tracking.pipeline.initial_target import InitialTarget


class CrashNote:
    """Remembers across a crash that `initial_box` was started.

    By the time of a respawn, something else is in that box.
    """

    def __init__(self, node: Node) -> None:
        name = node.get_fully_qualified_name().replace("/", ".")
        domain = os.environ.get("ROS_DOMAIN_ID") or 0
        self._path = Path(get_logging_directory()) / f"initial_box.{domain}{name}.json"
        self._began: float | None = None

    def restore(self, initial: InitialTarget) -> None:
        with suppress(FileNotFoundError, ValueError):  # no crash, or one in mid-write
            box, began = json.loads(self._path.read_text())
            if tuple(box) == initial.box:
                initial.began = self._began = began

    def keep(self, initial: InitialTarget) -> None:
        if initial.began != self._began:
            self._began = initial.began
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps([initial.box, initial.began]))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
