"""The autopilot's telemetry, as topics."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import JointState, NavSatFix

from rgbt_tracking.mavlink.telemetry import Reading, Telemetry
from rgbt_tracking.nodes.topics.messages import header, nav_sat_fix
from rgbt_tracking.nodes.topics.qos import advertise
from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.world.link import Transform

JOINTS = ["pan", "tilt"]


class TelemetryOutputs:
    """Publishes the autopilot's telemetry as joint states, TF and a fix."""

    def __init__(self, node: Node, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        self._joints = advertise(node, JointState, "joint_states")
        self._fix = advertise(node, NavSatFix, "gps/fix")
        self._transforms = TransformOutput(node)
        self._camera_link: Transform | None = None

    def publish(self, reading: Reading) -> None:
        if reading.transforms:
            self._transforms.publish(reading.transforms)
        if reading.fix:
            self._fix.publish(nav_sat_fix(reading.fix))
        if reading.angles and self._joints.get_subscription_count():
            for time, angles in reading.angles:
                stamped = header(self._telemetry.stamp_ns(time), "")
                self._joints.publish(JointState(header=stamped, name=JOINTS, position=angles))

    def attach(self, optical_frame: str) -> None:
        link = self._telemetry.camera_link(optical_frame)
        if link and link != self._camera_link:
            self._camera_link = link
            self._transforms.publish([link], is_static=True)
