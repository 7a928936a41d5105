"""Why a camera's images do not come, or not all of them. For /diagnostics and `rgbt doctor`."""

from __future__ import annotations

from collections.abc import Iterator

from rclpy.node import Node

from rgbt_tracking.nodes.topics.image_input import TYPES, ImageInput
from rgbt_tracking.pipeline.findings import LOST_FRAMES_FIX, Finding, Level
from rgbt_tracking.rig.decoding.transports import VIDEO_TYPES, base_topic, republish_command
from rgbt_tracking.rig.pair import Camera


def about_video(node: Node, base: str | None = None, camera: Camera | None = None) -> list[Finding]:
    """The cameras that are published only as video, or this one if it is."""
    published = {
        topic: {info.topic_type for info in node.get_publishers_info_by_topic(topic)}
        for topic, _ in node.get_topic_names_and_types()
        if base is None or base_topic(topic) == base_topic(base)
    }
    readable = {base_topic(topic) for topic, kinds in published.items() if kinds & TYPES.keys()}
    return [
        Finding(
            Level.WARN,
            camera,
            f"{topic} is video, which is decoded only from bags",
            republish_command(topic, VIDEO_TYPES[kind]),
        )
        for topic, kinds in sorted(published.items())
        for kind in kinds & VIDEO_TYPES.keys()
        if base_topic(topic) not in readable
    ]


def about_losses(source: ImageInput, camera: Camera, allowed: float) -> Iterator[Finding]:
    topics = ", ".join(source.topics)
    if source.lost > allowed:
        problem = f"{source.lost} frames of {topics} were lost on the way"
        yield Finding(Level.WARN, camera, problem, LOST_FRAMES_FIX)
    if source.missed > allowed:
        problem = f"the node was held up, and missed {source.missed} frames of {topics}"
        yield Finding(Level.WARN, camera, problem, "give it more CPU, or less to do")
