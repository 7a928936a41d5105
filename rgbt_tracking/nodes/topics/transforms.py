"""`/tf` and `/tf_static`, in and out."""

from __future__ import annotations

from collections.abc import Sequence

from rclpy.node import Node
from rclpy.publisher import Publisher
from tf2_msgs.msg import TFMessage

from rgbt_tracking.nodes.topics.messages import tf_message
from rgbt_tracking.nodes.topics.polling import polled, waiting
from rgbt_tracking.nodes.topics.qos import LATCHED, TF, TF_STATIC, advertise
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.transforms import TransformBuffer, transforms_of


class TransformInput:
    """Fills a transform buffer from `/tf` and `/tf_static`.

    Read when they are needed: waking the executor for each would cost more than tracking.
    """

    def __init__(self, node: Node, buffer: TransformBuffer) -> None:
        self._node, self._buffer = node, buffer
        self._moving = polled(node, TFMessage, "/tf", TF)
        self._static = polled(node, TFMessage, "/tf_static", TF_STATIC)

    def read(self) -> None:
        for subscription in (self._static, self._moving):
            for message in waiting(subscription):
                self._buffer.add(transforms_of(message), subscription is self._static)

    def close(self) -> None:
        for subscription in (self._static, self._moving):
            self._node.destroy_subscription(subscription)


class TransformOutput:
    """Publishes on `/tf` and `/tf_static`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._moving = advertise(node, TFMessage, "/tf")
        self._message = TFMessage()
        self._static: Publisher | None = None
        self._fixed: dict[str, Transform] = {}

    def publish(self, transforms: Sequence[Transform], is_static: bool = False) -> None:
        if not is_static:
            self._moving.publish(tf_message(transforms, self._message))
            return
        # A late subscriber gets only the last message, so each holds all that came before.
        self._fixed |= {each.child: each for each in transforms}
        self._static = self._static or advertise(self._node, TFMessage, "/tf_static", LATCHED)
        self._static.publish(tf_message(self._fixed.values()))
