"""The names of the tracker's inputs, and of the topics that a user gives."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.decoding.transports import base_topic
from rgbt_tracking.rig.pair import Camera

# Each pair is indexed by `Camera`.
IMAGE_TOPICS = "color/image", "thermal/image"
INFO_TOPICS = "color/camera_info", "thermal/camera_info"
CANDIDATE_TOPICS = "candidates", "thermal/candidates"
DEPTH_TOPIC = "depth/image"


def absolute(topic: str) -> str:
    return "/" + topic.strip("/")


def listed_topic(name: str, topics: Collection[str], content: str) -> str:
    """The one of these that a user names. `content` says what they carry, for the refusal."""
    if absolute(name) not in topics:
        listing = ", ".join(sorted(topics)) or "none"
        raise InputError(f"there are no {content} on {name}; topics with some: {listing}")
    return absolute(name)


def info_topics(image_topics: Mapping[Camera, str]) -> dict[Camera, str]:
    """Each camera's CameraInfo, beside its images as image_transport has it.

    Where both image topics sit beside the same one, nothing says whose it is.
    """
    beside = {
        camera: base_topic(topic).rpartition("/")[0] + "/camera_info"
        for camera, topic in image_topics.items()
    }
    return beside if len(set(beside.values())) == len(beside) else {}
