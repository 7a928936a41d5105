"""Named QoS profiles, and endpoints that are cheap to spin."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

# Results and commands. A reliable publisher serves both kinds of subscriber.
RELIABLE = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)

# Small inputs. A best-effort subscriber hears both kinds of publisher.
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

# Enough for what comes between two frames. Each static publisher sends its transforms once.
TF = QoSProfile(depth=500, reliability=ReliabilityPolicy.BEST_EFFORT)
TF_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

# Requests. rclpy's default keeps ten, and drops the rest of a burst without a word.
REQUESTS = QoSProfile(depth=256, reliability=ReliabilityPolicy.RELIABLE)

# Enough to see, and so to count, the frames that pass while a node is busy.
IMAGE_DEPTH = 5


def image_qos(reliable: bool = True) -> QoSProfile:
    policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=IMAGE_DEPTH, reliability=policy)


def advertise(node: Node, kind: type, topic: str, qos: QoSProfile = RELIABLE) -> Publisher:
    """Without rclpy's default event handlers, which the executor goes through on every turn."""
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=events)


def subscribe(
    node: Node, kind: type, topic: str, callback: Callable[..., Any], qos: QoSProfile
) -> Subscription:
    """Likewise. They warn of mismatched QoS, so use this only where there can be none for long."""
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(kind, topic, callback, qos, event_callbacks=events)
