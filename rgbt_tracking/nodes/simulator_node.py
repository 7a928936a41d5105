"""`simulator_node`: the simulated street as two camera drivers."""

from __future__ import annotations

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.messages import camera_info, header
from rgbt_tracking.nodes.topics.qos import LATCHED
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.pair import Camera

RATE = 30
FRAME_ID = "camera_optical_frame"
SETTLE_FRAMES = 6  # a subscriber learns of us a moment after we learn of it


class SimulatorNode(Node):
    """Publishes the simulated street's images.

    Stamps are the story's time. It stands still until both cameras have a subscriber.
    """

    def __init__(self) -> None:
        super().__init__("simulator_node")
        self._scene = Scene()
        self._cameras = CameraPublisher(self)
        info = self.create_publisher(CameraInfo, "color/camera_info", LATCHED)
        info.publish(camera_info(self._scene.camera, header(0, FRAME_ID)))
        self._index = -SETTLE_FRAMES
        self.create_timer(1 / RATE, self._expose)

    def _expose(self) -> None:
        if not self._cameras.wanted:
            return
        if self._index >= 0:
            stamp_ns = self._index * 10**9 // RATE
            for camera, image in zip(Camera, self._scene.pair(stamp_ns / 1e9).images):
                assert image is not None
                self._cameras.outputs[camera].publish(image, stamp_ns, FRAME_ID)
        self._index += 1
