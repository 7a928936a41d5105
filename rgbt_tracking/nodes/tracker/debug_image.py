"""`debug/image`, and where clicks on it land."""

from __future__ import annotations

import math

import cv2
from rclpy.node import Node

from rgbt_tracking.display.layout import OVERLAY_SIZE, Inset, clicked_pixel
from rgbt_tracking.display.overlay import draw_overlay, insets_of
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.image_output import ImageOutput
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.rig.pair import Camera


class DebugImage:
    """Publishes the overlay, and maps clicks on it to camera pixels."""

    def __init__(self, node: Node, clock: NodeClock) -> None:
        self._clock = clock
        self._outputs = [ImageOutput(node, "debug/image", packed) for packed in (False, True)]
        self._sent = -math.inf  # when the last picture was due
        self._insets: list[Inset] = []

    def publish(self, report: Report, pipeline: Pipeline) -> None:
        settings, tracker = pipeline.settings.debug, pipeline.tracker
        if not (any(each.wanted for each in self._outputs) and self._is_due(settings.rate)):
            return
        weights = tracker.patch_weights(report.primary_id) if report.primary_id else None
        picture = draw_overlay(report, tracker.registration, weights)
        self._insets = insets_of(report, tracker.registration)
        if settings.width != OVERLAY_SIZE[0]:
            size = settings.width, round(OVERLAY_SIZE[1] * settings.width / OVERLAY_SIZE[0])
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        for output in self._outputs:
            output.publish(picture, report.stamp_ns, report.frame_id, settings.jpeg_quality)

    def clicked(self, pipeline: Pipeline, x: float, y: float) -> tuple[Camera, float, float] | None:
        """The camera and the point of its image that this pixel shows."""
        zoom = OVERLAY_SIZE[0] / pipeline.settings.debug.width
        x, y = ((each + 0.5) * zoom - 0.5 for each in (x, y))
        return clicked_pixel(pipeline.tracker.registration, x, y, self._insets)

    def _is_due(self, rate: float) -> bool:
        now, period = self._clock.now(), 1 / rate if rate else 0.0
        if now < self._sent + period:
            return False
        self._sent = max(self._sent + period, now - period / 2)  # waiting for a frame costs no rate
        return True
