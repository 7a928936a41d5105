"""Publishing images."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.nodes.topics.qos import advertise, image_qos
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import Camera, Image

ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "int16": "16SC1", "float32": "32FC1"}


def image_message(image: Image, header: Header, compressed: bool = False, quality: int = 95) -> Any:
    """Compressed is JPEG for 8 bits, and a lossless format for more."""
    # OpenCV 4.5 would cut a signed TIFF to 8 bits.
    if image.dtype.name not in ENCODINGS or (compressed and image.dtype == np.int16):
        image = image.astype(np.float32)
    encoding = "bgr8" if image.ndim == 3 else ENCODINGS[image.dtype.name]
    if compressed:
        codec = {"uint8": "jpeg", "uint16": "png"}.get(image.dtype.name, "tiff")
        message = CompressedImage(format=f"{encoding}; {codec} compressed {encoding}")
        options = [cv2.IMWRITE_JPEG_QUALITY, quality] if codec == "jpeg" else []
        data = cv2.imencode(f".{codec}", image, options)[1]
    else:
        data = np.ascontiguousarray(image)
        height, width = image.shape[:2]
        message = ImageMessage(height=height, width=width, encoding=encoding, step=data[0].nbytes)
    message.header = header
    message.data.frombytes(data.data.cast("B"))  # assigning would check every byte
    return message


class ImageOutput:
    """An image topic, or its `/compressed` twin. It does no work without a subscriber."""

    def __init__(
        self, node: Node, topic: str, compressed: bool = False, reliable: bool = True
    ) -> None:
        self._compressed = compressed
        if compressed:
            topic = f"{node.resolve_topic_name(topic)}/compressed"
        kind = CompressedImage if compressed else ImageMessage
        self.publisher = advertise(node, kind, topic, image_qos(reliable))

    @property
    def wanted(self) -> bool:
        return bool(self.publisher.get_subscription_count())

    def publish(self, image: Image, stamp_ns: int, frame_id: str, quality: int = 95) -> None:
        if self.wanted:
            message = image_message(image, header(stamp_ns, frame_id), self._compressed, quality)
            self.publisher.publish(message)


class CameraPublisher:
    """Stands in for the drivers of `cameras`."""

    def __init__(
        self, node: Node, cameras: tuple[Camera, ...] = tuple(Camera), **options: bool
    ) -> None:
        self.outputs = {
            camera: ImageOutput(node, IMAGE_TOPICS[camera], **options) for camera in cameras
        }

    @property
    def wanted(self) -> bool:
        """Whether every camera has a subscriber."""
        return all(output.wanted for output in self.outputs.values())

    def publish(self, frame: Frame) -> None:
        self.outputs[frame.camera].publish(frame.image, frame.stamp_ns, frame.frame_id)
