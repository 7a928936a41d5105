"""What the tracker publishes for each report."""

from __future__ import annotations

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from rgbt_tracking.display.overlay import draw_overlay
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.image_output import ImageOutput
from rgbt_tracking.nodes.messages import make_message
from rgbt_tracking.nodes.qos import advertise
from rgbt_tracking.nodes.tracker.markers import markers
from rgbt_tracking.nodes.tracker.world_outputs import WorldOutputs
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.track_messages import track_array


class Outputs:
    def __init__(self, node: Node) -> None:
        self._tracks = advertise(node, TrackArray, "tracks")
        self._pose = advertise(node, PoseStamped, "target/pose")
        self.world = WorldOutputs(node)
        self._markers = advertise(node, MarkerArray, "target/markers")
        self._overlays = [ImageOutput(node, "debug/image", packed) for packed in (False, True)]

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
        if any(overlay.wanted for overlay in self._overlays):
            tracker = pipeline.tracker
            weights = tracker.patch_weights(report.primary_id) if report.primary_id else None
            picture = draw_overlay(
                report.pair,
                report.tracks,
                tracker.registration,
                report.health,
                weights,
                report.primary_id,
            )
            for overlay in self._overlays:
                overlay.publish(picture, report.stamp_ns, report.frame_id)
