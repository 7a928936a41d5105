"""Lists the live topics that `rgbt review` needs."""

from __future__ import annotations

import time

from rclpy.node import Node

from rgbt_tracking.nodes.runtime.session import spin
from rgbt_tracking.rig.decoding.transports import base_topic
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS, INFO_TOPICS, info_topics
from rgbt_tracking.rig.pair import Camera

OWN_TOPICS = "tracks", "target/odometry", "target/fix", "gps/fix", "/diagnostics"
# Colour is recorded small where it can be. JPEG would leave a 16-bit thermal image a few greys.
_PREFERRED = {Camera.COLOR: ("/compressed", ""), Camera.THERMAL: ("", "/compressed")}
SETTLE_SECONDS = 0.3  # from hearing of one of a driver's topics to hearing of all


def topics_to_record(node: Node, patience: float) -> list[str]:
    """By the node's own namespace and remappings. A camera that is not up yet gets both ways."""
    named = {camera: node.resolve_topic_name(IMAGE_TOPICS[camera]) for camera in Camera}
    ways = {
        camera: [topic] if base_topic(topic) != topic else [topic + w for w in _PREFERRED[camera]]
        for camera, topic in named.items()
    }

    def offered(camera: Camera) -> list[str]:
        return [topic for topic in ways[camera] if node.count_publishers(topic)]

    deadline = time.monotonic() + patience
    spin(node, lambda: all(map(offered, Camera)) or time.monotonic() > deadline)
    settled = time.monotonic() + SETTLE_SECONDS
    spin(node, lambda: time.monotonic() > settled)
    images = [topic for camera in Camera for topic in offered(camera)[:1] or ways[camera]]
    own = [*OWN_TOPICS, *INFO_TOPICS]
    return sorted({*images, *info_topics(named).values(), *map(node.resolve_topic_name, own)})
