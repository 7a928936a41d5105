"""`/diagnostics`, and the same news in the log."""

from __future__ import annotations

import json
import re
from collections import Counter

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.qos import advertise
from rgbt_tracking.nodes.topics.transport_findings import about_losses, about_video
from rgbt_tracking.nodes.tracker.geometry_inputs import GeometryInputs
from rgbt_tracking.nodes.tracker.intake import Intake
from rgbt_tracking.nodes.tracker.outputs import Outputs
from rgbt_tracking.pipeline.findings import (
    LOST_FRAMES_FIX,
    Finding,
    Level,
    about_candidates,
    about_world,
    figures,
    findings,
)
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import Camera

FEW_FRAMES = 30  # so many may be lost, or go unpaired, with nothing wrong
LOG_AFTER = 2  # reports; what passes sooner is not worth a line


class Diagnostics:
    """One status for the tracker, with every finding and figure, one for each camera, one for
    the world, and one with the settings that are not defaults, which `rgbt review` reads."""

    def __init__(self, node: Node, clock: NodeClock, outputs: Outputs) -> None:
        self._node, self._clock, self._outputs = node, clock, outputs
        self._publisher = advertise(node, DiagnosticArray, "/diagnostics")
        self._seen: Counter[object] = Counter()

    def publish_idle(self) -> None:
        idle = Finding(Level.WARN, None, "the node is not active", "activate it")
        self._publish([self._status("tracker", [idle], {})])

    def publish(self, pipeline: Pipeline, intake: Intake, geometry: GeometryInputs) -> None:
        found = _findings(self._node, pipeline, intake, geometry, self._clock)
        outputs = self._outputs.world
        wants_place = outputs.place_is_wanted or pipeline.settings.world.ground
        if self._outputs.pose_is_wanted or wants_place or outputs.fix_is_wanted:
            found += _about_poses(pipeline)
        world = about_world(pipeline.localization, wants_place, outputs.fix_is_wanted)
        found += [finding for finding in world if finding.level > Level.OK]
        values = _figures(pipeline, intake, geometry)
        statuses = [self._status("tracker", found, values)]
        for camera in Camera:
            name = camera.name.lower()
            own = {key: value for key, value in values.items() if key.startswith(name)}
            about = [finding for finding in found if finding.camera == camera]
            statuses.append(self._status(f"{name} camera", about, own))
        changes = {name: json.dumps(value) for name, value in pipeline.settings.changes().items()}
        statuses += [self._status("world", world, {}), self._status("settings", [], changes)]
        self._publish(statuses)
        self._log(found)

    def _status(self, part: str, found: list[Finding], values: dict[str, str]) -> DiagnosticStatus:
        name = self._node.get_fully_qualified_name()
        return DiagnosticStatus(
            level=bytes([max((finding.level for finding in found), default=Level.OK)]),
            name=f"{name.lstrip('/')}: {part}",
            message="; ".join(map(str, found)) or "OK",
            hardware_id=name,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )

    def _publish(self, statuses: list[DiagnosticStatus]) -> None:
        message = DiagnosticArray(status=statuses)
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _log(self, found: list[Finding]) -> None:
        current = {finding.key: finding for finding in found}
        self._seen = Counter({key: self._seen[key] + 1 for key in current})
        for key, finding in current.items():
            if self._seen[key] == LOG_AFTER and finding.level > Level.OK:
                self._node.get_logger().warning(str(finding))


def _findings(
    node: Node, pipeline: Pipeline, intake: Intake, geometry: GeometryInputs, clock: NodeClock
) -> list[Finding]:
    if intake.synchronizer and intake.synchronizer.unpaired > FEW_FRAMES:
        problem = f"images come, but sync: {pipeline.settings.sync} finds no pairs among them"
        return [Finding(Level.ERROR, None, problem, "use sync: nearest")]
    tracker = pipeline.tracker
    now = clock.now()
    found = findings(pipeline.pairer, intake.decoders, tracker.health, tracker.registration, now)
    for camera, source in zip(Camera, intake.inputs):
        if source.missed > source.lost:  # a low rate is then our own doing, and not the network's
            found = [f for f in found if f.camera != camera or LOST_FRAMES_FIX not in f.fix]
        found += about_losses(source, camera, max(intake.decoders[camera].decoded / 4, FEW_FRAMES))
        if not pipeline.pairer.traffic[camera].newest:
            found += about_video(node, node.resolve_topic_name(IMAGE_TOPICS[camera]), camera)
    others = intake.failure, *pipeline.geometry_problems, geometry.depth_problem, clock.problem
    found += about_candidates(pipeline.candidates)
    return found + [Finding(Level.WARN, None, problem) for problem in others if problem]


def _about_poses(pipeline: Pipeline) -> list[Finding]:
    if not pipeline.can_range:
        problem = "the target's position has a subscriber, but nothing gives a range"
        fix = "set target_height or world.ground, or remap depth/image"
        return [Finding(Level.WARN, None, problem, fix)]
    is_unchecked = not (pipeline.settings.frame_id or pipeline.localization.was_joined)
    if is_unchecked and re.fullmatch(r"(?!.*optical).*link", pipeline.frame_id):
        problem = f"poses are z-forward, but {pipeline.frame_id} is named like an x-forward frame"
        return [Finding(Level.WARN, None, problem, "set frame_id to the camera's optical frame")]
    return []


def _figures(pipeline: Pipeline, intake: Intake, geometry: GeometryInputs) -> dict[str, str]:
    values = figures(pipeline.pairer, intake.decoders)
    for camera, source in zip(Camera, intake.inputs):
        name = camera.name.lower()
        values[f"{name} topic"] = ", ".join(source.topics)
        values[f"{name} CameraInfo topic"] = geometry.heard_on.get(camera, "")
        values[f"{name} frames lost on the way"] = str(source.lost)
        values[f"{name} frames missed while held up"] = str(source.missed)
        values[f"{name} health"] = pipeline.tracker.health[camera].name
    values["frames skipped undecoded"] = str(intake.skipped)
    if intake.latencies:
        values["latency median (ms)"] = f"{1e3 * np.median(intake.latencies):.1f}"
        values["latency worst (ms)"] = f"{1e3 * max(intake.latencies):.1f}"
    values["candidate messages"] = str(pipeline.candidates.heard)
    values["candidate messages dropped"] = str(pipeline.candidates.dropped)
    values["targets"] = str(len(pipeline.tracker.tracks))
    return values
