"""The simulated robot on real topics, around a real `tracker_node`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from std_srvs.srv import Trigger

from rgbt_tracking.guidance.following import Following, Goal
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.demo import Stage, staged
from rgbt_tracking.nodes.follow.leader import Leader
from rgbt_tracking.nodes.image_input import ImageInput
from rgbt_tracking.nodes.image_output import CameraPublisher
from rgbt_tracking.nodes.messages import camera_info, candidate_array, header
from rgbt_tracking.nodes.qos import LATCHED, RELIABLE
from rgbt_tracking.nodes.transforms import TransformOutput
from rgbt_tracking.recordings.simulation.crowd import SECONDS
from rgbt_tracking.recordings.simulation.robot import FRAME_ID, MOUNT, Robot
from rgbt_tracking.rig.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera, Image

LONGEST_WAIT = 2.0  # s for a frame's picture, after which the world moves on without it


def follow_in_simulation(
    robot: Robot,
    following: Following,
    parameters: Mapping[str, Any],
    on_frame: Callable[[Image, Goal | None], None],
) -> None:
    """`on_frame` gets the tracker's picture and the goal. `parameters` are the tracker's."""
    with staged() as stage:
        drivers = _Drivers(stage, robot)
        Leader(stage.node, following, lambda: robot.seconds, lambda _: None)
        lock_on = stage.node.create_client(Trigger, "lock_on")
        stage.start("tracker_node", {**parameters, "use_sim_time": True})
        stage.wait(lambda: drivers.are_heard and lock_on.service_is_ready())
        for picture in drivers.pictures():
            if not following.target_id:
                stage.wait(lock_on.call_async(Trigger.Request()).done)
            goal = following.goal(robot.seconds)
            on_frame(picture, goal)
            robot.drive(goal)


class _Drivers:
    """Simulated time waits for the tracker, so a slow machine shows the same run."""

    def __init__(self, stage: Stage, robot: Robot) -> None:
        node: Node = stage.node
        self._stage, self._robot = stage, robot
        self._cameras, self._transforms = CameraPublisher(node), TransformOutput(node)
        self._clock = node.create_publisher(Clock, "/clock", RELIABLE)
        self._candidates = node.create_publisher(CandidateArray, "candidates", RELIABLE)
        self._overlay = ImageInput(node, "debug/image", self._take_picture, "raw")
        self._picture: Image | None = None
        info = node.create_publisher(CameraInfo, "color/camera_info", LATCHED)
        info.publish(camera_info(robot.scene.camera, header(0, FRAME_ID)))
        self._transforms.publish([MOUNT], is_static=True)

    @property
    def are_heard(self) -> bool:
        return self._cameras.wanted and bool(self._candidates.get_subscription_count())

    def pictures(self) -> Iterator[Image]:
        """The caller moves the robot on between them."""
        while self._robot.seconds < SECONDS and not self._stage.signals:
            self._picture = None
            self._publish()
            self._await_picture(time.monotonic() + LONGEST_WAIT)
            if self._picture is not None:
                yield self._picture
            else:
                self._robot.drive(None)

    def _await_picture(self, deadline: float) -> None:
        self._stage.wait(lambda: self._picture is not None or time.monotonic() > deadline)

    def _publish(self) -> None:
        robot, stamped = self._robot, header(self._robot.stamp_ns, FRAME_ID)
        self._clock.publish(Clock(clock=stamped.stamp))
        self._transforms.publish([robot.odometry()])
        if (rows := robot.detections()) is not None:
            self._candidates.publish(candidate_array(rows, stamped))
        for camera, image in zip(Camera, robot.pair().images):
            assert image is not None
            self._cameras.outputs[camera].publish(image, robot.stamp_ns, FRAME_ID)

    def _take_picture(self) -> None:
        for message, _ in self._overlay.take():
            self._stage.note_progress()
            if stamp_ns_of(message.header.stamp) == self._robot.stamp_ns:
                self._picture = raw_pixels(message)
