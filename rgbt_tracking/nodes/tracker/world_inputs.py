"""The optional topics that say where the robot is."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import NavSatFix

from rgbt_tracking.nodes.topics.polling import polled, waiting
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT
from rgbt_tracking.nodes.topics.transforms import TransformInput
from rgbt_tracking.pipeline.localization import Localization
from rgbt_tracking.world.geodesy import Fix


class WorldInputs:
    def __init__(self, node: Node, localization: Localization) -> None:
        self._node, self._localization = node, localization
        self._transforms = TransformInput(node, localization.transforms)
        self._fixes = polled(node, NavSatFix, "gps/fix", BEST_EFFORT)

    def read(self) -> None:
        self._transforms.read()
        for message in waiting(self._fixes):
            self._localization.fixes.add(Fix.from_message(message))

    def close(self) -> None:
        self._transforms.close()
        self._node.destroy_subscription(self._fixes)
