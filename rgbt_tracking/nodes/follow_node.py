"""`follow_node`: leads Nav2 after the primary."""

from __future__ import annotations

import time

from rclpy.node import Node

from rgbt_tracking.guidance.following import Following, FollowSettings
from rgbt_tracking.nodes.follow.goal_updater import GoalUpdater
from rgbt_tracking.nodes.follow.nav2 import Nav2
from rgbt_tracking.nodes.runtime.node_clock import NodeClock, steady_timer
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.runtime.session import spin

TICK = 0.05  # s
REMINDER = 5.0  # s
LAST_WAIT = 2.0  # s for Nav2 to confirm that it has stopped


class FollowNode(Node):
    """Keeps a Nav2 goal on the primary."""

    def __init__(self) -> None:
        super().__init__("follow_node")
        self._following = following = Following()
        self._configure(Parameters(self, FollowSettings(), self._configure, strict=True).settings)
        self._time = NodeClock(self)
        self._nav2 = Nav2(self, following)
        self._hindrance = ""
        steady_timer(
            self, TICK, GoalUpdater(self, following, self._time.now, self._nav2.drive).tick
        )
        steady_timer(self, REMINDER, self._remind)
        self.get_logger().info("Ready: call lock_on to follow the person in front")

    def destroy_node(self) -> None:
        """A goal outlives its client."""
        self._following.dismiss("the node is ending")
        deadline = time.monotonic() + LAST_WAIT
        spin(self, until=lambda: self._nav2.is_idle or time.monotonic() > deadline)
        super().destroy_node()

    def _configure(self, settings: FollowSettings) -> None:
        self._following.settings = settings

    def _remind(self) -> None:
        """A target that never had a position was never followed, so no stop was logged."""
        hindrance = self._following.hindrance(self._time.now())
        if hindrance != self._hindrance and self._following.target_id and hindrance:
            self.get_logger().warning(f"Standing still, since {hindrance}")
        self._hindrance = hindrance
