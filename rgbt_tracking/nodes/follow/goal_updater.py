"""Turns the tracker's topics into goals for whatever drives the robot."""

from __future__ import annotations

from collections.abc import Callable

from nav_msgs.msg import Odometry
from rclpy.node import Node

from rgbt_tracking.guidance.following import Following, Goal
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.topics.messages import primary_of
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT
from rgbt_tracking.rig.frame import stamp_ns_of


class GoalUpdater:
    """Updates the robot's goal from the tracker's topics.

    `drive` gets the goal on every tick, or None while the robot is to stand.
    """

    def __init__(
        self,
        node: Node,
        following: Following,
        now: Callable[[], float],
        drive: Callable[[Goal | None], None],
    ) -> None:
        self._node, self._following, self._now, self._drive = node, following, now, drive
        self._followed = 0
        node.create_subscription(TrackArray, "tracks", self._on_tracks, BEST_EFFORT)
        node.create_subscription(Odometry, "target/odometry", self._on_odometry, BEST_EFFORT)

    def tick(self) -> None:
        following, now = self._following, self._now()
        goal = following.goal(now)
        followed = following.target_id if goal else 0
        if followed != self._followed:
            news = f"Following target {followed}: the primary is in sight"
            self._node.get_logger().info(
                news if followed else f"Stopped following: {following.hindrance(now)}"
            )
        self._followed = followed
        self._drive(goal)

    def _on_tracks(self, message: TrackArray) -> None:
        state, track = primary_of(message)
        self._following.observe_primary(message.primary_id, state, track.confidence if track else 0)
        self.tick()

    def _on_odometry(self, message: Odometry) -> None:
        header, p, v = message.header, message.pose.pose.position, message.twist.twist.linear
        self._following.observe_place(
            stamp_ns_of(header.stamp),
            header.frame_id,
            (p.x, p.y, p.z),
            (v.x, v.y, v.z),
            self._now(),
        )
        self.tick()
