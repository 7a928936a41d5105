"""The optional topics that say where the robot is."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import NavSatFix

from rgbt_tracking.nodes.polling import polled, waiting
from rgbt_tracking.nodes.qos import BEST_EFFORT
from rgbt_tracking.nodes.transforms import TransformInput
from rgbt_tracking.pipeline.whereabouts import Whereabouts
from rgbt_tracking.world.geodesy import Fix


class WorldInputs:
    def __init__(self, node: Node, whereabouts: Whereabouts) -> None:
        self._node, self._whereabouts = node, whereabouts
        self._transforms = TransformInput(node, whereabouts.transforms)
        self._fixes = polled(node, NavSatFix, "gps/fix", BEST_EFFORT)

    def read(self) -> None:
        self._transforms.read()
        for message in waiting(self._fixes):
            self._whereabouts.fixes.add(Fix.from_message(message))

    def close(self) -> None:
        self._transforms.close()
        self._node.destroy_subscription(self._fixes)
