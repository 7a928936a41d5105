"""The log lines of the nodes that steer a gimbal."""

from __future__ import annotations

import time

from rclpy.node import Node

from rgbt_tracking.guidance.gimbal import GimbalController
from rgbt_tracking.problems import heading

WARNING_INTERVAL = 10.0  # s


class SteeringLog:
    """Logs when steering begins and ends, and what prevents it."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self._steering_at = 0
        self._quiet_until: dict[str, float] = {}

    def warn(self, line: str) -> None:
        """Now and then, for lines with the same heading."""
        kind, now = heading(line), time.monotonic()
        if now > self._quiet_until.get(kind, 0.0):
            self._quiet_until[kind] = now + WARNING_INTERVAL
            self._logger.warning(line)

    def follow(self, controller: GimbalController, idle_because: str) -> None:
        """Says when steering begins and ends."""
        steering_at = 0 if idle_because else controller.target_id
        if steering_at == self._steering_at:
            return
        self._steering_at = steering_at
        if steering_at:
            self._logger.info(f"Steering at target {steering_at}: the primary is in sight")
        elif controller.fault:
            self._logger.error(f"Stopped steering: {controller.fault}")
        else:
            self._logger.info(f"Stopped steering: {idle_because}")
