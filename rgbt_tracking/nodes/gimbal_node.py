"""`gimbal_node`: the primary track as pan and tilt rates."""

from __future__ import annotations

import time

from geometry_msgs.msg import TwistStamped
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from rgbt_tracking.guidance.bearing import Bearing
from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import Angles, gimbal_angles, joint_rates
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.parameters import Parameters
from rgbt_tracking.nodes.qos import BEST_EFFORT, RELIABLE
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.tracking.track import State

COMMANDS = "gimbal_controller/commands"
RATE = 50  # Hz
WARNING_INTERVAL = 10.0  # s


class GimbalNode(Node):
    """Also commands while idle, so that it clears whatever a killed predecessor left running."""

    def __init__(self) -> None:
        super().__init__("gimbal_node")
        self._controller = GimbalController()
        self._controller.settings = Parameters(self, GimbalSettings(), self._configure).settings
        self._quiet_until: dict[str, float] = {}
        self._twist = self.create_publisher(TwistStamped, "gimbal/cmd_vel", RELIABLE)
        self._commands = self.create_publisher(Float64MultiArray, COMMANDS, RELIABLE)
        self.create_subscription(JointState, "joint_states", self._on_joints, BEST_EFFORT)
        self.create_subscription(TrackArray, "tracks", self._on_tracks, BEST_EFFORT)
        self.create_timer(1 / RATE, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def destroy_node(self) -> None:
        self._publish(STILL)
        for publisher in (self._commands, self._twist):
            publisher.wait_for_all_acked(Duration(seconds=0.2))
        super().destroy_node()

    def _configure(self, settings: GimbalSettings) -> None:
        self._controller.settings = settings

    def _on_joints(self, message: JointState) -> None:
        if angles := gimbal_angles(message.name, message.position, self._controller.settings):
            stamp_ns = stamp_ns_of(message.header.stamp) or self.get_clock().now().nanoseconds
            self._controller.observe_joints(stamp_ns / 1e9, angles, time.monotonic())

    def _on_tracks(self, message: TrackArray) -> None:
        state, bearing = State.LOST, None
        for track in message.tracks:
            if track.id == message.primary_id and track.state in tuple(State):
                state = State(track.state)
                bearing = Bearing(track.azimuth, track.elevation) if track.bearing_valid else None
        stamp = stamp_ns_of(message.header.stamp) / 1e9
        self._controller.observe_target(stamp, message.primary_id, state, bearing, time.monotonic())
        if problem := self._controller.problem:
            self._warn(problem)

    def _warn(self, problem: str) -> None:
        kind, now = problem.partition(":")[0], time.monotonic()
        if now > self._quiet_until.get(kind, 0.0):
            self._quiet_until[kind] = now + WARNING_INTERVAL
            self.get_logger().warning(f"Holding still, since {problem}")

    def _tick(self) -> None:
        self._publish(self._controller.command(time.monotonic()))

    def _publish(self, rates: Angles) -> None:
        self._commands.publish(
            Float64MultiArray(data=joint_rates(rates, self._controller.settings))
        )
        twist = TwistStamped()
        twist.header.stamp = self.get_clock().now().to_msg()
        # By the right-hand rule, a turn about y (left) is downward.
        twist.twist.angular.z, twist.twist.angular.y = rates[0], 0.0 - rates[1]
        self._twist.publish(twist)
