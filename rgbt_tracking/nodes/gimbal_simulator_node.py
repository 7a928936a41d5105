"""`gimbal_simulator_node`: the simulated cameras on a simulated gimbal."""

from __future__ import annotations

import time
from collections import deque

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Float64MultiArray

from rgbt_tracking.nodes.gimbal_node import COMMANDS
from rgbt_tracking.nodes.simulator_node import FRAME_ID, RATE
from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.messages import camera_info, header
from rgbt_tracking.nodes.topics.qos import LATCHED, RELIABLE
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.recordings.simulation.gimbal import CAMERA_DELAY, PAUSE, SimulatedGimbal, swing
from rgbt_tracking.rig.naming.topics import INFO_TOPICS
from rgbt_tracking.rig.pair import Camera, Pair

TICK = 0.01  # s between joint states
LONGEST_STEP = 0.04  # s; on an overloaded machine the world slows down rather than skips


class GimbalSimulatorNode(Node):
    """Publishes a simulated gimbal's images and angles, and obeys its commands.

    Stamps are the simulation's time, which starts once the cameras are used. The other nodes may
    take seconds to discover each other, and only a command to move shows that they have. Until one
    comes, the target's opening pause is played again.
    """

    def __init__(self) -> None:
        super().__init__("gimbal_simulator_node")
        self._scene, self._gimbal = Scene(path=swing, story=False), SimulatedGimbal()
        self._cameras = CameraPublisher(self)
        self._exposed: deque[Pair] = deque()
        self._seconds = self._next_exposure = 0.0
        self._ticked: float | None = None
        self._steered = False
        info = self.create_publisher(CameraInfo, INFO_TOPICS[Camera.COLOR], LATCHED)
        info.publish(camera_info(self._scene.camera, header(0, FRAME_ID)))
        self._joints = self.create_publisher(JointState, "joint_states", RELIABLE)
        self.create_subscription(Float64MultiArray, COMMANDS, self._on_command, 1)
        self.create_timer(TICK, self._tick)

    def _on_command(self, message: Float64MultiArray) -> None:
        if len(message.data) == 2:
            self._gimbal.command((message.data[0], message.data[1]), self._seconds)
            self._steered |= any(message.data)

    def _tick(self) -> None:
        if self._ticked is None and not self._cameras.wanted:
            return
        if self._seconds > PAUSE - LONGEST_STEP and not self._steered:
            self._gimbal, self._seconds, self._next_exposure = SimulatedGimbal(), 0.0, 0.0
            self._exposed.clear()
        now = time.monotonic()
        self._seconds += min(now - self._ticked, LONGEST_STEP) if self._ticked else TICK
        self._ticked = now
        view = self._gimbal.advance(self._seconds)
        stamped = header(round(self._seconds * 1e9), "")
        self._joints.publish(JointState(header=stamped, name=["pan", "tilt"], position=view))
        while self._exposed and self._exposed[0].stamp + CAMERA_DELAY <= self._seconds:
            self._deliver(self._exposed.popleft())
        if self._seconds >= self._next_exposure:
            self._next_exposure = max(self._next_exposure + 1 / RATE, self._seconds)
            self._exposed.append(self._scene.pair(self._seconds, view))

    def _deliver(self, pair: Pair) -> None:
        for camera, image in zip(Camera, pair.images):
            assert image is not None
            self._cameras.outputs[camera].publish(image, round(pair.stamp * 1e9), FRAME_ID)
