"""`detections_node`: between the tracker and a detector, both ways."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

from rclpy.node import Node

from rgbt_tracking.acquisition.detections import (
    Detection,
    DetectionSettings,
    candidate_rows,
    wanted_detections,
)
from rgbt_tracking.acquisition.starter import Starter
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.msg import CandidateArray, Track, TrackArray
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.topics.detector_input import DetectorInput
from rgbt_tracking.nodes.topics.messages import box_message, candidate_array
from rgbt_tracking.nodes.topics.qos import RELIABLE
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.topics import CANDIDATE_TOPICS
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.srv import StartTrack, StopTrack
from rgbt_tracking.tracking.track import State

try:
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose
except ImportError as error:
    raise InputError("vision_msgs is missing: apt install ros-$ROS_DISTRO-vision-msgs") from error

PATIENCE = 2.0  # s for an answer, and for the new target to show in `tracks`


class DetectionsNode(Node):
    """Passes a detector's boxes to the tracker, and publishes the tracks as detections."""

    def __init__(self) -> None:
        super().__init__("detections_node")
        self._starter = Starter()
        parameters = Parameters(self, DetectionSettings(), self._configure, strict=True)
        self._configure(parameters.settings)
        self._time = NodeClock(self)
        self._calls: list[Any] = []
        self._answered: dict[int, str] = {}  # each new target's class
        self._asked = 0.0
        self._heard_tracks = False
        self._start = self.create_client(StartTrack, "offer_track")
        self._stop = self.create_client(StopTrack, "stop_track")
        self._candidates = [
            self.create_publisher(CandidateArray, topic, RELIABLE) for topic in CANDIDATE_TOPICS
        ]
        self._output = self.create_publisher(Detection2DArray, "tracks/detections", RELIABLE)
        self.create_subscription(TrackArray, "tracks", self._on_tracks, RELIABLE)
        color, thermal = (
            DetectorInput(self, topic, partial(self._on_detections, camera)).topic
            for camera, topic in zip(Camera, ("detections", "thermal/detections"))
        )
        self.get_logger().info(f"Ready: reading {color} and {thermal}")

    def _configure(self, settings: DetectionSettings) -> None:
        self._starter.settings = settings

    def _on_tracks(self, message: TrackArray) -> None:
        self._heard_tracks = True
        tracks = [
            (each.id, State(each.state), Box.from_message(each.box)) for each in message.tracks
        ]
        stamp = stamp_ns_of(message.header.stamp) / 1e9
        self._starter.observe(stamp, tracks, message.primary_id, self._time.now())
        for track_id in self._answered.keys() & self._starter.targets.keys():
            target = self._starter.targets[track_id]
            target.label, target.started_here = self._answered.pop(track_id), True
        for track_id in self._starter.abandoned():
            self._starter.targets[track_id].started_here = False
            self.get_logger().info(f"Giving up target {track_id}: it is lost, or doubles another")
            self._stop.call_async(StopTrack.Request(id=track_id))
        if self._output.get_subscription_count():
            shown = [track for track in message.tracks if track.state != Track.LOST]
            detections = [self._as_detection(track, message.header) for track in shown]
            self._output.publish(Detection2DArray(header=message.header, detections=detections))

    def _as_detection(self, track: Track, header: Any) -> Detection2D:
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id = self._starter.targets[track.id].label
        result.hypothesis.score, result.pose.pose.position = track.confidence, track.position
        detection = Detection2D(header=header, id=str(track.id), results=[result])
        box, bbox = Box.from_message(track.box), detection.bbox
        bbox.center.position.x, bbox.center.position.y = box.center
        bbox.size_x, bbox.size_y = box.width, box.height
        return detection

    def _on_detections(self, camera: Camera, message: Any) -> None:
        wanted = wanted_detections(message.detections, self._starter.settings, camera)
        self._candidates[camera].publish(candidate_array(candidate_rows(wanted), message.header))
        if self._heard_tracks and self._start.service_is_ready() and not self._waiting():
            self._offer(wanted, camera, message.header.stamp)

    def _offer(self, wanted: list[Detection], camera: Camera, stamp: Any) -> None:
        if camera == Camera.THERMAL:
            starts = self._starter.thermal_starts(wanted)
        else:
            starts = self._starter.starts(stamp_ns_of(stamp) / 1e9, wanted)
        for detection in starts:
            request = StartTrack.Request(stamp=stamp, camera=int(camera))
            request.box = box_message(detection.box)
            call = self._start.call_async(request)
            call.add_done_callback(partial(self._on_answer, detection.label))
            self._calls.append(call)
            self._asked = time.monotonic()

    def _waiting(self) -> bool:
        """Until a request shows in `tracks`, its object would be started a second time."""
        if time.monotonic() - self._asked > PATIENCE:
            for call in self._calls:
                self._start.remove_pending_request(call)
            self._calls, self._answered = [], {}
        return bool(self._calls or self._answered)

    def _on_answer(self, label: str, call: Any) -> None:
        if call not in self._calls:
            return
        self._calls.remove(call)
        answer = call.result()
        if answer.success:
            self._answered[answer.id] = label
        else:
            self.get_logger().warning(
                f"A detection was refused: {answer.message}", throttle_duration_sec=5.0
            )
