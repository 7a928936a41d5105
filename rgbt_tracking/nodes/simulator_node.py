"""`simulator_node`: the simulated street as two camera drivers."""

from __future__ import annotations

import time

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, JointState

from rgbt_tracking.guidance.gimbal_settings import GimbalSettings
from rgbt_tracking.guidance.joints import JointHistory, gimbal_angles
from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.messages import camera_info, header
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT, LATCHED
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.recordings.simulation.gimbal import CAMERA_DELAY
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.topics import INFO_TOPICS
from rgbt_tracking.rig.pair import Camera

RATE = 30
FRAME_ID = "camera_optical_frame"
SETTLE_FRAMES = 6  # a subscriber learns of us a moment after we learn of it


class SimulatorNode(Node):
    """Publishes the simulated street's images, stamped by the node's clock.

    The story begins on the first image, and stands still unless both cameras have a subscriber.
    The cameras turn with the pan and tilt on `joint_states`, if there are any.
    """

    def __init__(self) -> None:
        super().__init__("simulator_node")
        self._scene, self._joints, self._gimbal = Scene(), JointHistory(), GimbalSettings()
        self._cameras = CameraPublisher(self)
        info = self.create_publisher(CameraInfo, INFO_TOPICS[Camera.COLOR], LATCHED)
        info.publish(camera_info(self._scene.camera, header(0, FRAME_ID)))
        self._index, self._story_ns, self._stamp_ns = -SETTLE_FRAMES, 0, 0
        self._is_on_gimbal = False
        self.create_subscription(JointState, "joint_states", self._on_joints, BEST_EFFORT)
        self.create_timer(1 / RATE, self._expose)

    def _on_joints(self, message: JointState) -> None:
        if angles := gimbal_angles(message.name, message.position, self._gimbal):
            stamp_ns = stamp_ns_of(message.header.stamp) or self.get_clock().now().nanoseconds
            self._joints.add(stamp_ns / 1e9, angles, time.monotonic())
            self._is_on_gimbal = True

    def _expose(self) -> None:
        # An image shows a moment ago, for which the gimbal's angles have come.
        stamp_ns = max(self.get_clock().now().nanoseconds - round(CAMERA_DELAY * 1e9), 0)
        elapsed_ns, self._stamp_ns = stamp_ns - self._stamp_ns, stamp_ns
        if not self._cameras.wanted:
            return
        if self._index > 0:
            self._story_ns += max(elapsed_ns, 0)
        if self._index >= 0:
            self._publish(stamp_ns)
        self._index += 1

    def _publish(self, stamp_ns: int) -> None:
        pan, tilt = 0.0, 0.0
        if self._is_on_gimbal:
            pan, tilt = self._joints.at(self._joints.time_of(stamp_ns / 1e9))
        pair = self._scene.pair(self._story_ns / 1e9, (pan, tilt))
        for camera, image in zip(Camera, pair.images):
            assert image is not None
            self._cameras.outputs[camera].publish(image, stamp_ns, FRAME_ID)
