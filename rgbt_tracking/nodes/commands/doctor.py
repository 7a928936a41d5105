"""Listens to live cameras for `rgbt doctor`, with the tracker node's own subscriptions."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.runtime.session import lone_node, spin
from rgbt_tracking.nodes.topics.image_input import TYPES, ImageInput
from rgbt_tracking.nodes.topics.transport_findings import about_losses, about_video
from rgbt_tracking.nodes.tracker.geometry_inputs import GeometryInputs
from rgbt_tracking.pipeline.examination import Examination
from rgbt_tracking.pipeline.findings import Finding, Level
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.decoding.transports import base_topic
from rgbt_tracking.rig.naming.choice import camera_topics
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import Camera

DISCOVERY_SECONDS = 1.5, 5.0  # at least, and at most
SURVEY_SECONDS = 1.5
REFRESH_SECONDS = 0.1


class Visit(NamedTuple):
    topics: dict[Camera, str]
    decoders: list[Decoder]
    findings: list[Finding]


def visit(
    examination: Examination, given: Mapping[Camera, str], seconds: float, ros_args: Sequence[str]
) -> Visit:
    """`given` has each camera to listen to, with the topic that the user named or an empty one."""
    with lone_node("rgbt_doctor", ros_args) as node:
        topics = _choose_topics(node, given)
        pipeline, clock = examination.pipeline, NodeClock(node)
        decoders = [Decoder(camera, pipeline.settings.thermal) for camera in topics]
        inputs = [
            ImageInput(node, topic, lambda: None, pipeline.settings.transport, clock)
            for topic in topics.values()
        ]
        geometry = GeometryInputs(node, pipeline, clock, topics)

        def work() -> None:
            taken = [(d, each) for d, source in zip(decoders, inputs) for each in source.take()]
            for decoder, arrival in sorted(taken, key=lambda item: item[1].received):
                if frame := decoder.decode(*arrival):
                    examination.add(frame, decoders)

        _listen(node, seconds, [*inputs, geometry], work)
        ended = clock.now()
        found = [
            finding
            for decoder, source in zip(decoders, inputs)
            for finding in _about_transport(node, source, decoder)
        ]
        found += _remapping(node, topics) + about_video(node)
    return Visit(topics, decoders, examination.verdict(decoders, ended) + found)


def _listen(node: Node, seconds: float, inputs: Sequence[Any], work: Callable[[], None]) -> None:
    timers = [node.create_timer(REFRESH_SECONDS, source.refresh) for source in inputs]
    deadline = time.monotonic() + seconds

    def done() -> bool:
        work()
        return time.monotonic() > deadline

    spin(node, done)
    for timer in timers:
        node.destroy_timer(timer)


def _published(node: Node) -> list[str]:
    return [
        topic
        for topic, kinds in node.get_topic_names_and_types()
        if TYPES.keys() & set(kinds) and node.count_publishers(topic)
    ]


def _choose_topics(node: Node, given: Mapping[Camera, str]) -> dict[Camera, str]:
    """The topics that are named, else those that the tracker reads, else the likeliest."""
    began = time.monotonic()
    spin(node, lambda: time.monotonic() - began > DISCOVERY_SECONDS[len(_published(node)) < 2])
    published = _published(node)
    if not published:
        if video := about_video(node):
            raise InputError("; ".join(map(str, video)))
        raise InputError(
            "no node publishes images; start the cameras, and check that ROS_DOMAIN_ID and "
            "RMW_IMPLEMENTATION are the same here as there"
        )
    named = {}
    for camera, topic in given.items():
        usual = node.resolve_topic_name(IMAGE_TOPICS[camera])
        named[camera] = topic or (usual if {usual, f"{usual}/compressed"} & {*published} else "")
    if all(named.values()):
        return camera_topics(dict.fromkeys(published, 0), lambda _: None, named)
    return camera_topics(*_survey(node, published), named)


def _survey(node: Node, published: list[str]) -> tuple[dict[str, int], Callable[[str], Any]]:
    """How many images each topic gives in a moment, and one of them."""
    inputs = {
        topic: ImageInput(node, topic, lambda: None)
        for topic in published
        if not topic.endswith("compressedDepth")
        and (base_topic(topic) == topic or base_topic(topic) not in published)
    }
    counts, samples = dict.fromkeys(inputs, 0), {}

    def work() -> None:
        for topic, source in inputs.items():
            for message, _ in source.take():
                counts[topic] += 1
                samples[topic] = message

    _listen(node, SURVEY_SECONDS, list(inputs.values()), work)
    for source in inputs.values():
        source.close()
    return counts, samples.get


def _about_transport(node: Node, source: ImageInput, decoder: Decoder) -> Iterator[Finding]:
    camera, heard = decoder.camera, decoder.decoded + decoder.bad
    for topic in source.topics:
        offers = node.get_publishers_info_by_topic(topic)
        if len(offers) > 1:
            problem = f"{len(offers)} publishers share {topic}"
            yield Finding(Level.WARN, camera, problem, "give each its own topic")
        if any(o.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for o in offers):
            problem = (
                f"{topic} is best effort; the tracker adapts, but a reliable viewer sees nothing"
            )
            yield Finding(Level.OK, camera, problem)
    yield from about_losses(source, camera, heard / 20)


def _remapping(node: Node, topics: dict[Camera, str]) -> list[Finding]:
    bases = {camera: base_topic(topic) for camera, topic in topics.items()}
    remaps = [
        f"-r {IMAGE_TOPICS[camera]}:={base}"
        for camera, base in bases.items()
        if base != node.resolve_topic_name(IMAGE_TOPICS[camera], only_expand=True)
    ]
    fix = f"start it with --ros-args {' '.join(remaps)}"
    return [Finding(Level.OK, None, "the tracker needs these topics remapped", fix)] * bool(remaps)
