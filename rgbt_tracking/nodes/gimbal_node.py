"""`gimbal_node`: the primary track as pan and tilt rates."""

from __future__ import annotations

import math

from geometry_msgs.msg import TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import gimbal_angles, joint_rates
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.runtime.node_clock import NodeClock, steady_timer
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.runtime.steering_log import SteeringLog
from rgbt_tracking.nodes.topics.messages import bearing_and_range, has_healthy_camera, primary_of
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT, RELIABLE
from rgbt_tracking.nodes.topics.transforms import TransformInput
from rgbt_tracking.rig.frame import stamp_ns_of

COMMANDS = "gimbal_controller/commands"
RATE = 50  # Hz
STOP_COMMANDS = 15  # zeros, so that one gets through a lossy link
DISCOVERY = 3.0  # s in which every publisher of joints, and the clock, has been heard
MOST_NAMED = 12  # joints


class GimbalNode(Node):
    """Publishes the pan and tilt rates that keep the primary in the middle of the picture.

    Silent while it does not steer, so that a joystick or a pilot can have the gimbal.
    """

    def __init__(self) -> None:
        super().__init__("gimbal_node")
        self._controller = GimbalController()
        parameters = Parameters(self, GimbalSettings(), self._controller.configure, strict=True)
        self._controller.configure(parameters.settings)
        self._time = NodeClock(self)
        self._transforms = TransformInput(self, self._controller.transforms)
        self._mount_news = ""
        self._zeros_left = 0
        self._commanded = -math.inf
        self._angles: Angles | None = None
        self._other_joints: set[str] = set()
        self._log = SteeringLog(self)
        self._twist = self.create_publisher(TwistStamped, "gimbal/cmd_vel", RELIABLE)
        self._commands = self.create_publisher(Float64MultiArray, COMMANDS, RELIABLE)
        self.create_subscription(JointState, "joint_states", self._on_joints, BEST_EFFORT)
        self.create_subscription(TrackArray, "tracks", self._on_tracks, BEST_EFFORT)
        steady_timer(self, 1 / RATE, self._tick)
        steady_timer(self, DISCOVERY, self._check_inputs)
        self.get_logger().info(f"Ready: steering by {self._commands.topic_name}")

    def destroy_node(self) -> None:
        if self._zeros_left:
            self._publish(STILL)
        for publisher in (self._commands, self._twist):
            publisher.wait_for_all_acked(Duration(seconds=0.2))
        super().destroy_node()

    def _on_joints(self, message: JointState) -> None:
        angles = gimbal_angles(message.name, message.position, self._controller.settings)
        if angles is None:
            self._other_joints = set(sorted({*self._other_joints, *message.name})[:MOST_NAMED])
            return
        now = self._time.now() if angles == self._angles else self._time.arrival()
        self._angles = angles
        stamp_ns = stamp_ns_of(message.header.stamp) or self.get_clock().now().nanoseconds
        self._controller.observe_joints(stamp_ns / 1e9, angles, now)
        if now - self._commanded > 1.5 / RATE:  # a simulation may outrun the timer
            self._tick()

    def _on_tracks(self, message: TrackArray) -> None:
        state, track = primary_of(message)
        bearing, distance = bearing_and_range(track)
        self._controller.observe_cameras(message.header.frame_id, has_healthy_camera(message))
        self._transforms.read()
        stamp, now = stamp_ns_of(message.header.stamp) / 1e9, self._time.now()
        self._controller.observe_target(stamp, message.primary_id, state, bearing, now, distance)
        if problem := self._controller.problem:
            self._log.warn(f"Holding still, since {problem}")

    def _check_inputs(self) -> None:
        if self._other_joints and self._angles is None:
            self._log.warn(
                "Which joints are the gimbal's? Set pan.joint and tilt.joint: joint_states has "
                + ", ".join(sorted(self._other_joints))
            )
        if problem := self._time.problem:
            self._log.warn(problem)
        self._log_mount()

    def _log_mount(self) -> None:
        mount, news = self._controller.mount, ""
        if mount.is_known:
            news = "Taking the base's rotation out, by TF"
        elif mount.problem and self._controller.transforms:
            news = f"Leaving the base's rotation in: {mount.problem}"
        if news and news != self._mount_news:
            self._mount_news = news
            self.get_logger().info(news)

    def _tick(self) -> None:
        controller, self._commanded = self._controller, self._time.now()
        self._transforms.read()
        rates = controller.command(self._commanded)
        self._log.follow(controller, controller.idle_because)
        self._zeros_left = (
            max(self._zeros_left - 1, 0) if controller.idle_because else STOP_COMMANDS
        )
        if self._zeros_left:
            self._publish(rates)

    def _publish(self, rates: Angles) -> None:
        self._commands.publish(
            Float64MultiArray(data=joint_rates(rates, self._controller.settings))
        )
        twist = TwistStamped()
        twist.header.stamp = self.get_clock().now().to_msg()
        # By the right-hand rule, a turn about y (left) is downward.
        twist.twist.angular.z, twist.twist.angular.y = rates[0], 0.0 - rates[1]
        self._twist.publish(twist)
