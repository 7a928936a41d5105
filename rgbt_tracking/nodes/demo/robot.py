"""The simulated robot on real topics, around a real `tracker_node`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from rgbt_tracking.guidance.following import Following, Goal
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.demo.session import Demo, demo_session
from rgbt_tracking.nodes.follow.goal_updater import GoalUpdater
from rgbt_tracking.nodes.topics.image_input import ImageInput
from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.messages import candidate_array, header
from rgbt_tracking.nodes.topics.qos import RELIABLE
from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW
from rgbt_tracking.recordings.simulation.crowd import SECONDS
from rgbt_tracking.recordings.simulation.robot import FRAME_ID, MOUNT, Robot
from rgbt_tracking.rig.decoding.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera, Image

SIMULATED = {"use_sim_time": True, "field_of_view": FIELD_OF_VIEW, "debug.rate": 0.0}


def follow_in_simulation(
    robot: Robot,
    following: Following,
    parameters: Mapping[str, Any],
    on_frame: Callable[[Image, Goal | None], None],
) -> None:
    """`on_frame` gets the tracker's picture and the goal. `parameters` are the tracker's."""
    with demo_session() as demo:
        drivers = _Drivers(demo, robot)
        GoalUpdater(demo.node, following, lambda: robot.seconds, lambda _: None)
        lock_on = demo.node.create_client(Trigger, "lock_on")
        demo.start("tracker_node", {**parameters, **SIMULATED})
        demo.wait(lambda: drivers.are_heard and lock_on.service_is_ready())
        for picture in drivers.pictures():
            if not following.target_id:
                demo.wait(lock_on.call_async(Trigger.Request()).done)
            goal = following.goal(robot.seconds)
            on_frame(picture, goal)
            robot.drive(goal)


class _Drivers:
    """The robot's topics, in lockstep with the tracker, so a seed always gives the same run."""

    def __init__(self, demo: Demo, robot: Robot) -> None:
        node: Node = demo.node
        self._demo, self._robot = demo, robot
        self._cameras, self._transforms = CameraPublisher(node), TransformOutput(node)
        self._clock = node.create_publisher(Clock, "/clock", RELIABLE)
        self._candidates = node.create_publisher(CandidateArray, "candidates", RELIABLE)
        self._overlay = ImageInput(node, "debug/image", self._take_picture, "raw")
        self._picture: Image | None = None
        self._transforms.publish([MOUNT], is_static=True)

    @property
    def are_heard(self) -> bool:
        return self._cameras.wanted and bool(self._candidates.get_subscription_count())

    def pictures(self) -> Iterator[Image]:
        """The caller moves the robot on between them."""
        self._transforms.publish([MOUNT], is_static=True)  # again, now that the tracker listens
        while self._robot.seconds < SECONDS:
            self._picture = None
            self._publish()
            self._demo.wait(lambda: self._picture is not None)
            self._demo.catch_up()  # the tracks were sent before the picture
            if self._demo.signals or self._picture is None:
                return
            yield self._picture

    def _publish(self) -> None:
        """The colour image goes last, because it is what makes the tracker act."""
        robot, stamped = self._robot, header(self._robot.stamp_ns, FRAME_ID)
        images, rows = robot.pair().images, robot.detections()
        self._clock.publish(Clock(clock=stamped.stamp))
        self._transforms.publish([robot.odometry()])
        if rows is not None:
            self._candidates.publish(candidate_array(rows, stamped))
        for camera in (Camera.THERMAL, Camera.COLOR):
            image = images[camera]
            assert image is not None
            self._cameras.outputs[camera].publish(image, robot.stamp_ns, FRAME_ID)
            self._demo.catch_up()

    def _take_picture(self) -> None:
        for message, _ in self._overlay.take():
            self._demo.note_progress()
            if stamp_ns_of(message.header.stamp) == self._robot.stamp_ns:
                self._picture = raw_pixels(message)
