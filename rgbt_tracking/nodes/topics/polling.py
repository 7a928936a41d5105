"""Reading a subscription without waiting for the executor's turn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from rgbt_tracking.nodes.runtime.rclpy_private import take_message
from rgbt_tracking.nodes.topics.qos import NEWEST

GIVES_MESSAGE_INFO = hasattr(Subscription, "CallbackType")  # Humble's executor does not


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, _: Any) -> bool:
        return False


def polled(node: Node, kind: type, topic: str, qos: QoSProfile = NEWEST) -> Subscription:
    """Keeps messages for `take`. However fast they come, they wake no executor."""
    return node.create_subscription(
        kind, topic, lambda _: None, qos, callback_group=_NeverExecuted()
    )


def waiting(subscription: Subscription) -> Iterator[Any]:
    """The messages that have come, oldest first. A flood can't keep the caller here."""
    for _ in range(subscription.qos_profile.depth):
        if not (taken := take(subscription)):
            return
        yield taken[0]


def take(subscription: Subscription) -> tuple[Any, dict[str, Any]] | None:
    """The oldest waiting message, and what the middleware says of it."""
    taken = take_message(subscription)
    return taken and (taken[0], taken[1] if GIVES_MESSAGE_INFO else {})
