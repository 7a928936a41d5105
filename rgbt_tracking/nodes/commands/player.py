"""A recording as camera topics."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

import numpy as np
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, NavSatFix

from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.topics.image_output import CameraPublisher, ImageOutput
from rgbt_tracking.nodes.topics.messages import candidate_array, copy_into, header, nav_sat_fix
from rgbt_tracking.nodes.topics.qos import LATCHED, RELIABLE
from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.pipeline.lenses import ProjectionSettings
from rgbt_tracking.recordings.recording import Depth, Detected, Event, Info, Located, Transforms
from rgbt_tracking.rig.naming.topics import CANDIDATE_TOPICS, DEPTH_TOPIC, INFO_TOPICS
from rgbt_tracking.rig.pair import Camera

SETTLE_SECONDS = 0.3  # a subscriber learns of us a moment after we learn of it
NAP_SECONDS = 0.02


class Player:
    """Publishes with the recorded stamps and pace, until `stopped` says otherwise."""

    def __init__(
        self,
        node: Node,
        cameras: tuple[Camera, ...],
        stopped: Callable[[], bool] = lambda: False,
        clock: bool = False,
        projection: ProjectionSettings | None = None,
        **options: bool,
    ) -> None:
        self._stopped, self._projection = stopped, projection or ProjectionSettings()
        self._candidates = [
            node.create_publisher(CandidateArray, topic, RELIABLE) for topic in CANDIDATE_TOPICS
        ]
        self._transforms = TransformOutput(node)
        self._fixes = node.create_publisher(NavSatFix, "gps/fix", RELIABLE)
        self._cameras = CameraPublisher(node, cameras, **options)
        self._depth = ImageOutput(node, DEPTH_TOPIC)
        self._infos = {
            camera: node.create_publisher(CameraInfo, INFO_TOPICS[camera], LATCHED)
            for camera in cameras
        }
        self._clock = node.create_publisher(Clock, "/clock", RELIABLE) if clock else None
        self._frame_id = ""

    def wait_for_subscribers(self, seconds: float) -> bool:
        """So that the first frame, which `initial_box` is drawn on, is heard."""
        self._wait(time.monotonic() + seconds, lambda: self._cameras.wanted)
        self.settle()
        return self._cameras.wanted

    def settle(self) -> None:
        """Give messages on their way the time to arrive."""
        self._wait(time.monotonic() + SETTLE_SECONDS)

    def play(self, events: Iterable[Event], speed: float = 1.0) -> None:
        origin = None
        for event in events:
            due = event.received / speed
            # After a hold-up, carry on from here: a burst would only be dropped.
            late = time.monotonic() - due
            origin = late if origin is None else max(origin, late - 0.1)
            while (left := origin + due - time.monotonic()) > NAP_SECONDS and not self._stopped():
                self._tick(event.received - left * speed)  # or a gap would pass for a pause
                time.sleep(NAP_SECONDS / 2)
            self._wait(origin + due)
            if self._stopped():
                return
            self._publish(event)

    def _publish(self, event: Event) -> None:
        self._tick(event.received)
        if isinstance(event, Info):
            self._infos[event.camera].publish(self._camera_info(event))
        elif isinstance(event, Detected):
            stamped = header(event.stamp_ns, self._frame_id)
            self._candidates[event.camera].publish(candidate_array(event.rows, stamped))
        elif isinstance(event, Transforms):
            self._transforms.publish(event.transforms, event.is_static)
        elif isinstance(event, Located):
            self._fixes.publish(nav_sat_fix(event.fix))
        elif isinstance(event, Depth):
            self._depth.publish(event.image, event.stamp_ns, self._frame_id)
        else:
            if event.camera == Camera.COLOR:
                self._frame_id = event.frame_id
            self._cameras.publish(event)

    def _tick(self, seconds: float) -> None:
        if self._clock:
            self._clock.publish(Clock(clock=header(max(round(seconds * 1e9), 0), "").stamp))

    def _camera_info(self, event: Info) -> CameraInfo:
        """Our topic's name does not say that the images are rectified, so K and D have to."""
        info = copy_into(CameraInfo(), event.message)
        if self._projection.is_rectified(event.camera, event.image_topic, info):
            info.distortion_model, info.d = "", []
            if not any(info.p):
                info.p = (np.reshape(info.k, (3, 3)) @ np.eye(3, 4)).ravel()
            info.k = np.reshape(info.p, (3, 4))[:, :3].ravel()
        return info

    def _wait(self, deadline: float, done: Callable[[], bool] = lambda: False) -> None:
        while not (self._stopped() or done()) and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, NAP_SECONDS))
