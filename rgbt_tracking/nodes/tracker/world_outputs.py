"""The primary in the world: as odometry, as a TF frame and as a fix."""

from __future__ import annotations

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import NavSatFix

from rgbt_tracking.nodes.topics.messages import header, nav_sat_fix
from rgbt_tracking.nodes.topics.qos import advertise
from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.pipeline.report import Placement, Report
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.pose import Array
from rgbt_tracking.world.transforms import frame_name

UNKNOWN = 1e6  # the variance of what is not measured: the orientation and its rate


class WorldOutputs:
    def __init__(self, node: Node) -> None:
        self._odometry = advertise(node, Odometry, "target/odometry")
        self._fix = advertise(node, NavSatFix, "target/fix")
        self._transforms = TransformOutput(node)

    @property
    def place_is_wanted(self) -> bool:
        return bool(self._odometry.get_subscription_count())

    @property
    def fix_is_wanted(self) -> bool:
        return bool(self._fix.get_subscription_count())

    def publish(self, report: Report, target_frame: str) -> None:
        if not (report.primary and (place := report.primary.placement)):
            return
        stamp_ns, child = report.stamp_ns, frame_name(target_frame)
        self._odometry.publish(_odometry(place, stamp_ns, child))
        if child:
            x, y, z = place.point
            self._transforms.publish(
                [Transform(place.frame_id, child, stamp_ns, (x, y, z), (0, 0, 0, 1))]
            )
        if place.fix:
            self._fix.publish(nav_sat_fix(place.fix._replace(stamp_ns=stamp_ns, frame_id=child)))


def _odometry(place: Placement, stamp_ns: int, child: str) -> Odometry:
    """The target's frame has the world's axes, so the velocity is the same in both."""
    message = Odometry(header=header(stamp_ns, place.frame_id), child_frame_id=child)
    point, velocity = message.pose.pose.position, message.twist.twist.linear
    point.x, point.y, point.z = place.point.tolist()
    velocity.x, velocity.y, velocity.z = place.velocity.tolist()
    message.pose.covariance = _with_unknown_angles(place.covariance)
    message.twist.covariance = _with_unknown_angles(place.velocity_covariance)
    return message


def _with_unknown_angles(covariance: Array) -> Array:
    whole = UNKNOWN * np.eye(6)
    whole[:3, :3] = covariance
    return whole.ravel()
