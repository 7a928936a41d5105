"""The optional topics that give bearings and ranges."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.image_input import ImageInput
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT, LATCHED, subscribe
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.decoding.transports import depth_of
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.topics import DEPTH_TOPIC, INFO_TOPICS, info_topics
from rgbt_tracking.rig.pair import Camera


class GeometryInputs:
    """Reads `color/camera_info`, and unless that is remapped, the topic beside the images too.

    `image_topics` are the names that the cameras' images really have.
    """

    def __init__(
        self, node: Node, pipeline: Pipeline, clock: NodeClock, image_topics: Mapping[Camera, str]
    ) -> None:
        self._node, self._pipeline, self._image_topics = node, pipeline, image_topics
        self.depth_problem = ""
        self.heard_on: dict[Camera, str] = {}  # the CameraInfo topics in use
        plugins = "compressedDepth", "compressed"
        self._depth = ImageInput(node, DEPTH_TOPIC, self._take_depth, "auto", clock, plugins)
        sources = {(camera, INFO_TOPICS[camera]) for camera in image_topics}
        for camera, beside in info_topics(image_topics).items():
            own = node.resolve_topic_name(INFO_TOPICS[camera])
            if own != beside and own == node.resolve_topic_name(
                INFO_TOPICS[camera], only_expand=True
            ):
                sources.add((camera, beside))
        self._infos = {source: self._subscribe(*source, BEST_EFFORT) for source in sources}
        self._latched: dict[tuple[Camera, str], Subscription] = {}

    def refresh(self) -> None:
        """Some drivers publish their CameraInfo once, for late subscribers to fetch."""
        is_thin = self._pipeline.settings.transport == "compressed"
        self._depth.transport = "compressed first" if is_thin else "auto"
        self._depth.refresh()
        for source in self._infos.keys() - self._latched.keys():
            publishers = self._node.get_publishers_info_by_topic(self._infos[source].topic_name)
            offers = [(p.qos_profile.durability, p.qos_profile.reliability) for p in publishers]
            if (DurabilityPolicy.TRANSIENT_LOCAL, LATCHED.reliability) in offers:
                self._latched[source] = self._subscribe(*source, LATCHED)

    def close(self) -> None:
        self._depth.close()
        for subscription in (*self._infos.values(), *self._latched.values()):
            self._node.destroy_subscription(subscription)

    def _subscribe(self, camera: Camera, topic: str, qos: QoSProfile) -> Subscription:
        callback = partial(self._take_info, camera, topic)
        return subscribe(self._node, CameraInfo, topic, callback, qos)

    def _take_info(self, camera: Camera, topic: str, info: CameraInfo) -> None:
        """One that is published on our own topic was meant for us, and so wins."""
        own = self._infos[camera, INFO_TOPICS[camera]].topic_name
        if topic == INFO_TOPICS[camera] or self.heard_on.get(camera) != own:
            self.heard_on[camera] = self._infos[camera, topic].topic_name
            self._pipeline.set_camera_info(camera, info, self._image_topics[camera])

    def _take_depth(self) -> None:
        for message, _ in self._depth.take():
            try:
                self._pipeline.add_depth(depth_of(message), stamp_ns_of(message.header.stamp))
                self.depth_problem = ""
            except InputError as error:
                self.depth_problem = f"depth images are skipped: {error}"
