"""ROS 2 and ROS 1 bags, streamed in the order that they were received."""

from __future__ import annotations

import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from rgbt_tracking.acquisition.detections import (
    DETECTION_TYPES,
    DetectionSettings,
    candidate_rows,
    wanted_detections,
)
from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.recordings.bags.clock_steps import without_clock_steps
from rgbt_tracking.recordings.bags.parts import Parts
from rgbt_tracking.recordings.bags.topics import fix_topic, transform_topics
from rgbt_tracking.recordings.recording import (
    Depth,
    Detected,
    Event,
    Info,
    Located,
    Recording,
    Selection,
    Transforms,
)
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.decoding.transports import (
    VIDEO_TYPES,
    depth_of,
    republish_command,
    video_codec,
)
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.choice import camera_topics, depth_topic, named_topic, passed_over
from rgbt_tracking.rig.naming.topics import CANDIDATE_TOPICS, info_topics, listed_topic
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import ThermalSettings
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.transforms import transforms_of

if TYPE_CHECKING:
    from rgbt_tracking.recordings.bags.video_stream import VideoStream

_IMAGES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
# They are weighed with the rest, or a camera that is recorded only so would go unnoticed.
_UNREAD = {
    "theora_image_transport/msg/Packet": "Theora video",
    "foxglove_msgs/msg/CompressedImage": "Foxglove's own images",
    "foxglove_msgs/msg/RawImage": "Foxglove's own images",
}
PICTURE_TYPES = (*_IMAGES, *VIDEO_TYPES, *_UNREAD)
_INFO = "sensor_msgs/msg/CameraInfo"
_TF, _FIX = "tf2_msgs/msg/TFMessage", "sensor_msgs/msg/NavSatFix"
_CANDIDATES = "rgbt_tracking/msg/CandidateArray"
_THERMAL_CANDIDATES = "/" + CANDIDATE_TOPICS[Camera.THERMAL]
_LONGEST_GROUP_NS = 10 * 10**9  # from a video's key frame to its next

log = logging.getLogger(__name__)


class Bag(Recording):
    """Reads a ROS 2 or ROS 1 bag as a recording.

    `images_only` reads the cameras and their CameraInfo, at the receive times as recorded.
    """

    def __init__(
        self,
        path: Path,
        files: list[Path],
        thermal: ThermalSettings | None,
        selection: Selection,
        images_only: bool = False,
    ) -> None:
        self.path, self._thermal, self._images_only = path, thermal, images_only
        self.files = [*files, files[0].with_name("metadata.yaml")]
        self._parts = parts = Parts(path, files, (*PICTURE_TYPES, _INFO), quiet=images_only)
        counts = parts.counts(*PICTURE_TYPES)
        if not counts:
            raise InputError(f"{path} holds no images and no video")
        self.topics = camera_topics(counts, self._first_picture, selection.camera_topics)
        self.cameras = tuple(self.topics)
        self._codecs = {topic: self._codec(topic) for topic in self.topics.values()}
        self._infos = {
            topic: camera
            for camera, topic in info_topics(self.topics).items()
            if topic in parts.counts(_INFO)
        }
        self._wanted = DetectionSettings(classes=selection.classes)
        self._detections: dict[str, Camera] = {}
        self._tf: dict[str, bool] = {}
        self._fix = self._depth = ""
        if not images_only:
            self._choose_others(selection, counts)

        self._start_ns, self._end_ns = parts.span_ns(selection.start, selection.end)
        frames = [counts[topic] for topic in self.topics.values()]
        self.rate = parts.rate(max(frames))
        self.frame_count = parts.count_between(sum(frames), selection.start, selection.end)
        self.decoders = tuple(Decoder(camera, thermal) for camera in self.cameras)

    def __str__(self) -> str:
        chosen = [f"{camera.name.lower()} {topic}" for camera, topic in self.topics.items()]
        others = {
            "depth": self._depth,
            "detections": " and ".join(self._detections),
            "fix": self._fix,
        }
        chosen += [f"{name} {topic}" for name, topic in others.items() if topic]
        return f"{self.path} ({', '.join(chosen)})"

    def events(self) -> Iterator[Event]:
        self.decoders = tuple(Decoder(camera, self._thermal) for camera in self.cameras)
        return self._events() if self._images_only else without_clock_steps(self._events())

    def _choose_others(self, selection: Selection, pictures: Counter[str]) -> None:
        counts = self._parts.counts
        self._detections = self._detection_topics(selection.detections)
        self.has_detections = bool(self._detections)
        self._tf = transform_topics(self.topics[self.cameras[0]], counts(_TF))
        self._fix = fix_topic(selection.fix_topic, counts(_FIX))
        self._depth = depth_topic(self.topics.get(Camera.COLOR, ""), counts(*_IMAGES))
        if selection.depth_topic:
            self._depth = named_topic(selection.depth_topic, counts(*_IMAGES))
        if others := passed_over(pictures, [*self.topics.values(), self._depth]):
            hint = "to use one, name it with --color-topic, --thermal-topic or --depth-topic"
            log.warning("passing over %s; %s", ", ".join(others), hint)

    def _events(self) -> Iterator[Event]:
        decoders = {self.topics[decoder.camera]: decoder for decoder in self.decoders}
        videos = {t: self._video(t, d) for t, d in decoders.items() if self._codecs[t]}
        topics = {*decoders, *self._infos, *self._detections, *self._tf}
        topics |= {*filter(None, [self._depth, self._fix])}
        received, depth_problems = 0.0, set()
        for topic, time_ns, message in itertools.chain(
            self._latched(), self._parts.messages(topics, self._start_ns, self._end_ns)
        ):
            received = time_ns / 1e9
            if topic in videos:
                yield from videos[topic].add(message, received)
            elif topic in decoders:
                if frame := decoders[topic].decode(message, received):
                    yield frame
            elif topic in self._infos:
                yield Info(self._infos[topic], message, received, self.topics[self._infos[topic]])
            elif topic in self._detections:
                stamp_ns = stamp_ns_of(message.header.stamp)
                yield Detected(self._rows(message), stamp_ns, received, self._detections[topic])
            elif topic in self._tf:
                yield Transforms(transforms_of(message), self._tf[topic], received)
            elif topic == self._fix:
                yield Located(Fix.from_message(message), received)
            else:
                try:
                    yield Depth(depth_of(message), stamp_ns_of(message.header.stamp), received)
                except InputError as error:
                    if str(error) not in depth_problems:
                        log.warning("skipping depth images on %s: %s", topic, error)
                    depth_problems.add(str(error))
        for video in videos.values():
            yield from video.finish(received)

    def _first_picture(self, topic: str) -> Any:
        if topic in self._parts.counts(*_UNREAD):
            return SimpleNamespace(encoding="bgr8", step=0)
        return self._parts.first_message(topic)

    def _codec(self, topic: str) -> str:
        """FFmpeg's name for the topic's video codec; empty for a topic of single images."""
        for kind, name in _UNREAD.items():
            if topic in self._parts.counts(kind):
                fix = "record it as sensor_msgs images"
                if plugin := VIDEO_TYPES.get(kind):
                    fix = f"record it again through: {republish_command(topic, plugin)}"
                raise InputError(f"{topic} holds {name}, which can't be read; {fix}")
        first = self._parts.first_message(topic)
        if first is None or hasattr(first, "step"):
            return ""
        label = first.format if hasattr(first, "format") else first.encoding
        codec = video_codec(label, first.data)
        if not codec and topic in self._parts.counts(*VIDEO_TYPES):
            codec = "mjpeg" if "jpeg" in label else ""
            if not codec:
                raise InputError(f"{topic} holds {label!r} video, which can't be read")
        return codec

    def _video(self, topic: str, decoder: Decoder) -> VideoStream:
        with from_pip("av", f"the video on {topic}"):
            from rgbt_tracking.recordings.bags.video_stream import VideoStream
        video = VideoStream(self._codecs[topic], decoder)
        lead_in_ns = max(self._start_ns - _LONGEST_GROUP_NS, 0)
        if lead_in_ns > self._parts.start_ns:
            video.learn_parameters(self._parts.first_message(topic))
        for _, _, message in self._parts.messages([topic], lead_in_ns, self._start_ns):
            video.skip(message)
        return video

    def _latched(self) -> Iterator[tuple[str, int, Any]]:
        """What may have been published only once, before the start."""
        if self._start_ns > self._parts.start_ns:
            for topic in sorted(self._infos):
                if info := self._parts.first_message(topic):
                    yield topic, self._start_ns, info
            static = [topic for topic, is_static in self._tf.items() if is_static]
            for topic, _, message in self._parts.messages(static, 0, self._start_ns):
                yield topic, self._start_ns, message

    def _detection_topics(self, named: str) -> dict[str, Camera]:
        """The one that is named, else each camera's only `CandidateArray`, as the tracker had."""
        topics = self._parts.counts(_CANDIDATES, *(DETECTION_TYPES if named else ()))
        chosen = [listed_topic(named, topics, "detections")] if named else sorted(topics)
        cameras = {topic: Camera(topic.endswith(_THERMAL_CANDIDATES)) for topic in chosen}
        if len(set(cameras.values())) < len(cameras):
            log.warning("using no candidates; choose with --detections from %s", ", ".join(chosen))
            return {}
        return cameras

    def _rows(self, message: Any) -> list[tuple[float, ...]]:
        if hasattr(message, "candidates"):
            return candidate_rows(message.candidates)
        return candidate_rows(wanted_detections(message.detections, self._wanted))
