"""The optional topics with a detector's boxes, on either camera's image."""

from __future__ import annotations

from rclpy.node import Node

from rgbt_tracking.acquisition.detections import candidate_rows
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.topics.polling import polled, waiting
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.topics import CANDIDATE_TOPICS
from rgbt_tracking.rig.pair import Camera


class CandidateInput:
    """Reads a detector's boxes along with the images, so that they keep their order."""

    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._pipeline = node, pipeline
        self._subscriptions = [
            polled(node, CandidateArray, topic, BEST_EFFORT) for topic in CANDIDATE_TOPICS
        ]

    def read(self) -> None:
        for camera, subscription in zip(Camera, self._subscriptions):
            for message in waiting(subscription):
                rows = candidate_rows(message.candidates)
                self._pipeline.add_candidates(rows, stamp_ns_of(message.header.stamp), camera)

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
