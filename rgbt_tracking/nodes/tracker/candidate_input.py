"""The optional topic with a detector's boxes."""

from __future__ import annotations

from rclpy.node import Node

from rgbt_tracking.acquisition.detections import candidate_rows
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.qos import BEST_EFFORT, subscribe
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.frame import stamp_ns_of


class CandidateInput:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._pipeline = node, pipeline
        self._subscription = subscribe(node, CandidateArray, "candidates", self._take, BEST_EFFORT)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _take(self, message: CandidateArray) -> None:
        rows = candidate_rows(message.candidates)
        self._pipeline.add_candidates(rows, stamp_ns_of(message.header.stamp))
