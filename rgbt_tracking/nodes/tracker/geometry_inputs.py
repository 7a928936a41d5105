"""The optional topics that give bearings and ranges."""

from __future__ import annotations

from functools import partial

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.image_input import ImageInput
from rgbt_tracking.nodes.qos import BEST_EFFORT, LATCHED, subscribe
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera


class GeometryInputs:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._pipeline = node, pipeline
        self.depth_problem = ""
        self._depth = ImageInput(node, "depth/image", self._take_depth, "raw")
        self._infos = [self._subscribe(camera, BEST_EFFORT) for camera in Camera]
        self._latched: dict[Camera, Subscription] = {}

    def refresh(self) -> None:
        """Some drivers publish their CameraInfo once, for late subscribers to fetch."""
        self._depth.refresh()
        for camera in set(Camera) - self._latched.keys():
            publishers = self._node.get_publishers_info_by_topic(self._infos[camera].topic_name)
            offers = [(p.qos_profile.durability, p.qos_profile.reliability) for p in publishers]
            if (DurabilityPolicy.TRANSIENT_LOCAL, LATCHED.reliability) in offers:
                self._latched[camera] = self._subscribe(camera, LATCHED)

    def close(self) -> None:
        self._depth.close()
        for subscription in (*self._infos, *self._latched.values()):
            self._node.destroy_subscription(subscription)

    def _subscribe(self, camera: Camera, qos: QoSProfile) -> Subscription:
        topic = f"{camera.name.lower()}/camera_info"
        callback = partial(self._pipeline.set_camera_info, camera)
        return subscribe(self._node, CameraInfo, topic, callback, qos)

    def _take_depth(self) -> None:
        for message, _ in self._depth.take():
            try:
                self._pipeline.add_depth(raw_pixels(message), stamp_ns_of(message.header.stamp))
                self.depth_problem = ""
            except InputError as error:
                self.depth_problem = f"depth images are skipped: {error}"
