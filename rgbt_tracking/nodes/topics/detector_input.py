"""A detector's topic, in whichever of the two usual types it is published."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription

from rgbt_tracking.acquisition.detections import DETECTION_TYPES
from rgbt_tracking.nodes.runtime.node_clock import steady_timer
from rgbt_tracking.nodes.topics.messages import message_type
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT

LOOK_SECONDS = 0.25


class DetectorInput:
    """Subscribes to a detector's topic, in the type that it is published with.

    It waits for a publisher, since a node can't subscribe to one topic with two types.
    """

    def __init__(self, node: Node, topic: str, take: Callable[[Any], None]) -> None:
        self._node, self._name, self._take = node, topic, take
        self.topic = node.resolve_topic_name(topic)
        self._kind = ""
        self._subscription: Subscription | None = None
        steady_timer(node, LOOK_SECONDS, self._look)

    def _look(self) -> None:
        kinds = {each.topic_type for each in self._node.get_publishers_info_by_topic(self.topic)}
        if not kinds or self._kind in kinds:
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = None
        self._kind = kind = next((each for each in DETECTION_TYPES if each in kinds), min(kinds))
        if kind not in DETECTION_TYPES:
            self._refuse(f"it carries {kind}, and not {' or '.join(DETECTION_TYPES)}")
            return
        try:
            self._subscription = self._node.create_subscription(
                message_type(kind), self._name, self._take, BEST_EFFORT
            )
        except ImportError:
            self._refuse(f"source the workspace that has {kind.partition('/')[0]}")

    def _refuse(self, reason: str) -> None:
        self._node.get_logger().error(f"Can't read {self.topic}: {reason}")
