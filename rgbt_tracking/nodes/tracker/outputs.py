"""What the tracker publishes for each report."""

from __future__ import annotations

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.messages import make_message
from rgbt_tracking.nodes.topics.qos import advertise
from rgbt_tracking.nodes.tracker.debug_image import DebugImage
from rgbt_tracking.nodes.tracker.markers import markers
from rgbt_tracking.nodes.tracker.world_outputs import WorldOutputs
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.track_messages import track_array


class Outputs:
    def __init__(self, node: Node, clock: NodeClock) -> None:
        self._tracks = advertise(node, TrackArray, "tracks")
        self._pose = advertise(node, PoseStamped, "target/pose")
        self.world = WorldOutputs(node)
        self._markers = advertise(node, MarkerArray, "target/markers")
        self.debug = DebugImage(node, clock)

    @property
    def pose_is_wanted(self) -> bool:
        return bool(self._pose.get_subscription_count())

    def publish(self, report: Report, pipeline: Pipeline) -> None:
        """What controllers wait for goes first."""
        message = track_array(report, make_message)
        self._tracks.publish(message)
        for track in message.tracks:
            if track.id == report.primary_id and track.bearing_valid and track.range_valid:
                pose = PoseStamped(header=message.header)
                pose.pose.position = track.position
                self._pose.publish(pose)
        self.world.publish(report, pipeline.settings.world.target_frame)
        if self._markers.get_subscription_count():
            self._markers.publish(markers(message))
        self.debug.publish(report, pipeline)
