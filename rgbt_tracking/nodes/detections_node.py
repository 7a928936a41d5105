"""`detections_node`: between the tracker and vision_msgs, both ways."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

from rclpy.node import Node

from rgbt_tracking.acquisition.detections import Detection, DetectionMatcher, DetectionSettings
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.parameters import Parameters
from rgbt_tracking.nodes.qos import BEST_EFFORT, RELIABLE
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.srv import StartTrack, StopTrack
from rgbt_tracking.tracking.track import State

try:
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose
except ImportError as error:
    raise InputError("vision_msgs is missing: apt install ros-$ROS_DISTRO-vision-msgs") from error

PATIENCE = 2.0  # s for an answer, and for the new target to show in `tracks`


class DetectionsNode(Node):
    def __init__(self) -> None:
        super().__init__("detections_node")
        self._matcher = DetectionMatcher()
        self._matcher.settings = Parameters(self, DetectionSettings(), self._configure).settings
        self._calls: list[Any] = []
        self._answered: dict[int, tuple[str, bool]] = {}  # by id: the class, and whether it is new
        self._asked = 0.0
        self._heard_tracks = False
        self._start = self.create_client(StartTrack, "start_track")
        self._stop = self.create_client(StopTrack, "stop_track")
        self._output = self.create_publisher(Detection2DArray, "tracks/detections", RELIABLE)
        self.create_subscription(TrackArray, "tracks", self._on_tracks, RELIABLE)
        self.create_subscription(Detection2DArray, "detections", self._on_detections, BEST_EFFORT)

    def _configure(self, settings: DetectionSettings) -> None:
        self._matcher.settings = settings

    def _on_tracks(self, message: TrackArray) -> None:
        now, self._heard_tracks = time.monotonic(), True
        tracks = [
            (
                each.id,
                State(each.state),
                Box(each.box.x, each.box.y, each.box.width, each.box.height),
            )
            for each in message.tracks
        ]
        self._matcher.observe(stamp_ns_of(message.header.stamp) / 1e9, tracks, now)
        for track_id in self._answered.keys() & self._matcher.targets.keys():
            target = self._matcher.targets[track_id]
            target.label, is_new = self._answered.pop(track_id)
            target.started_here |= is_new
        for track_id in self._matcher.abandoned(now):
            self._matcher.targets[track_id].started_here = False
            self._stop.call_async(StopTrack.Request(id=track_id))
        if self._output.get_subscription_count():
            shown = [track for track in message.tracks if track.state != Track.LOST]
            detections = [self._as_detection(track, message.header) for track in shown]
            self._output.publish(Detection2DArray(header=message.header, detections=detections))

    def _as_detection(self, track: Track, header: Any) -> Detection2D:
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id = self._matcher.targets[track.id].label
        result.hypothesis.score, result.pose.pose.position = track.confidence, track.position
        detection = Detection2D(header=header, id=str(track.id), results=[result])
        box, bbox = track.box, detection.bbox
        bbox.center.position.x, bbox.size_x = box.x + box.width / 2, box.width
        bbox.center.position.y, bbox.size_y = box.y + box.height / 2, box.height
        return detection

    def _on_detections(self, message: Detection2DArray) -> None:
        if not (self._heard_tracks and self._start.service_is_ready()) or self._waiting():
            return
        wanted = [found for each in message.detections if (found := self._wanted(each))]
        stamp = message.header.stamp
        for track_id, detection in self._matcher.requests(stamp_ns_of(stamp) / 1e9, wanted):
            request = StartTrack.Request(stamp=stamp, id=track_id)
            request.box.x, request.box.y, request.box.width, request.box.height = detection.box
            call = self._start.call_async(request)
            call.add_done_callback(partial(self._on_answer, detection.label, not track_id))
            self._calls.append(call)
            self._asked = time.monotonic()

    def _waiting(self) -> bool:
        """Until a request shows in `tracks`, its object would be started a second time."""
        if time.monotonic() - self._asked > PATIENCE:
            for call in self._calls:
                self._start.remove_pending_request(call)
            self._calls, self._answered = [], {}
        return bool(self._calls or self._answered)

    def _wanted(self, message: Detection2D) -> Detection | None:
        """A detection counts as its likeliest class; one without any is taken on trust."""
        guesses = [(each.hypothesis.score, each.hypothesis.class_id) for each in message.results]
        score, label = max(guesses, default=(1.0, ""))
        center, bbox = message.bbox.center.position, message.bbox
        box = self._matcher.in_image(Box.around(center.x, center.y, bbox.size_x, bbox.size_y))
        return Detection(box, label, score) if self._matcher.wanted(label, score) else None

    def _on_answer(self, label: str, is_new: bool, call: Any) -> None:
        if call not in self._calls:
            return
        self._calls.remove(call)
        answer = call.result()
        if answer.success:
            self._answered[answer.id] = label, is_new
        else:
            self.get_logger().warning(
                f"A detection was refused: {answer.message}", throttle_duration_sec=5.0
            )
