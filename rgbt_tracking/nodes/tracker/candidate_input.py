"""The optional topics with a detector's boxes, on either camera's image."""

from __future__ import annotations

from functools import partial

from rclpy.node import Node

from rgbt_tracking.acquisition.detections import candidate_rows
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.qos import BEST_EFFORT, subscribe
from rgbt_tracking.pipeline.candidates import CANDIDATE_TOPICS
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera


class CandidateInput:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._pipeline = node, pipeline
        self._subscriptions = [
            subscribe(node, CandidateArray, topic, partial(self._take, camera), BEST_EFFORT)
            for camera, topic in zip(Camera, CANDIDATE_TOPICS)
        ]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _take(self, camera: Camera, message: CandidateArray) -> None:
        rows = candidate_rows(message.candidates)
        self._pipeline.add_candidates(rows, stamp_ns_of(message.header.stamp), camera)
