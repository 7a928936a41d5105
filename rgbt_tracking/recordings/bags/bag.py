"""ROS 2 and ROS 1 bags, streamed in the order that they were received."""

from __future__ import annotations

import itertools
import logging
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rgbt_tracking.acquisition.detections import (
    DETECTION_TYPES,
    DetectionSettings,
    candidate_rows,
    wanted_detections,
)
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.candidates import CANDIDATE_TOPICS
from rgbt_tracking.recordings.bags.storage import BagFile, Unpacker
from rgbt_tracking.recordings.bags.topics import (
    camera_topics,
    depth_topic,
    fix_topic,
    info_topics,
    named_topic,
    transform_topics,
)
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
from rgbt_tracking.rig.decoding import Decoder
from rgbt_tracking.rig.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import ThermalSettings
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.transforms import transforms_of

_IMAGE, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_INFO = "sensor_msgs/msg/CameraInfo"
_TF, _FIX = "tf2_msgs/msg/TFMessage", "sensor_msgs/msg/NavSatFix"
_CANDIDATES = "rgbt_tracking/msg/CandidateArray"
_THERMAL_CANDIDATES = "/" + CANDIDATE_TOPICS[Camera.THERMAL]
_SPLIT_OVERLAP_NS = 10**9

log = logging.getLogger(__name__)


class Bag(Recording):
    def __init__(
        self, path: Path, files: list[Path], thermal: ThermalSettings | None, selection: Selection
    ) -> None:
        self.path, self._thermal = path, thermal
        self.files = [*files, files[0].with_name("metadata.yaml")]
        self._parts = _parts_of(path, files)
        counts = self._counts(_IMAGE, _COMPRESSED)
        if not counts:
            raise InputError(f"{path} holds no Image or CompressedImage messages")
        self.topics = camera_topics(counts, self._first_message, selection)
        self.cameras = tuple(self.topics)
        self._infos = {
            topic: camera
            for camera, topic in info_topics(self.topics).items()
            if topic in self._counts(_INFO)
        }
        self._wanted = DetectionSettings(classes=selection.classes)
        self._detections = self._detection_topics(selection.detections)
        self.has_detections = bool(self._detections)
        self._tf = transform_topics(self.topics[self.cameras[0]], self._counts(_TF))
        self._fix = fix_topic(selection.fix_topic, self._counts(_FIX))
        raw = self._counts(_IMAGE).keys() - self.topics.values()
        self._depth = depth_topic(self.topics.get(Camera.COLOR, ""), raw)
        if selection.depth_topic:
            self._depth = named_topic(selection.depth_topic, self._counts(_IMAGE))

        first_ns = self._parts[0].start_ns
        seconds = max((self._parts[-1].end_ns - first_ns) / 1e9, 1e-9)
        if selection.start >= seconds:
            raise InputError(f"{path} ends after {seconds:.2f} s, before --start")
        self._start_ns = first_ns + round(selection.start * 1e9)
        frames = [counts[topic] for topic in self.topics.values()]
        self.rate = min(max((max(frames) - 1) / seconds, 1.0), 240.0)
        self.frame_count = round(sum(frames) * (1 - selection.start / seconds))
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
        decoders = {self.topics[decoder.camera]: decoder for decoder in self.decoders}
        topics = {*decoders, *self._infos, *self._detections, *self._tf}
        topics |= {*filter(None, [self._depth, self._fix])}
        for topic, time_ns, message in itertools.chain(
            self._latched(), self._messages(topics, self._start_ns)
        ):
            received = time_ns / 1e9
            if message is None:
                log.warning("skipped a damaged message on %s", topic)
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
                    yield Depth(raw_pixels(message), stamp_ns_of(message.header.stamp), received)
                except InputError as error:
                    log.warning("skipped a depth image: %s", error)

    def _latched(self) -> Iterator[tuple[str, int, Any]]:
        """What may have been published only once, before the start."""
        if self._start_ns > self._parts[0].start_ns:
            for topic in sorted(self._infos):
                yield topic, self._start_ns, self._first_message(topic)
            static = [topic for topic, is_static in self._tf.items() if is_static]
            for topic, time_ns, message in self._messages(static, 0):
                if time_ns < self._start_ns:
                    yield topic, self._start_ns, message

    def _detection_topics(self, named: str) -> dict[str, Camera]:
        """The one that is named, else each camera's only `CandidateArray`, as the tracker had."""
        topics = self._counts(_CANDIDATES, *(DETECTION_TYPES if named else ()))
        listing = ", ".join(sorted(topics)) or "none"
        chosen = ["/" + named.strip("/")] if named else list(topics)
        if named and chosen[0] not in topics:
            raise InputError(f"there are no detections on {named}; topics with some: {listing}")
        cameras = {topic: Camera(topic.endswith(_THERMAL_CANDIDATES)) for topic in chosen}
        if len(set(cameras.values())) < len(cameras):
            log.warning("using no candidates; choose with --detections from %s", listing)
            return {}
        for part in self._parts:
            for kind in {kind for name, kind, _ in part.connections if name in cameras}:
                part.learn_type(kind)
        return cameras

    def _rows(self, message: Any) -> list[tuple[float, ...]]:
        if hasattr(message, "candidates"):
            return candidate_rows(message.candidates)
        return candidate_rows(wanted_detections(message.detections, self._wanted))

    def _messages(self, topics: Collection[str], start_ns: int) -> Iterator[tuple[str, int, Any]]:
        for part in self._parts:
            held = any(topic in topics and count for topic, _, count in part.connections)
            if held and part.end_ns >= start_ns:
                try:
                    yield from part.messages(topics, start_ns)
                except InputError as error:
                    log.warning("the rest of %s", error)

    def _first_message(self, topic: str) -> Any:
        return next((message for _, _, message in self._messages([topic], 0) if message), None)

    def _counts(self, *kinds: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for part in self._parts:
            for topic, kind, count in part.connections:
                if kind in kinds and count:
                    counts[topic] += count
        return counts


def _parts_of(path: Path, files: list[Path]) -> list[BagFile]:
    """The files that can be read and hold camera topics, in order of time."""
    unpacker, parts, failures = Unpacker(), [], []
    for file in files:
        if file.suffix == ".zstd" and file.with_suffix("") in files:
            continue  # `ros2 bag play` leaves an unpacked copy behind
        try:
            parts.append(BagFile(file, unpacker))
        except InputError as error:
            failures.append(error)
    if not parts:
        raise failures[0]
    for failure in failures:
        log.warning("%s", failure)
    for part in parts:
        if part.cut_short:
            log.warning("%s was cut short; reading what is whole", part.path)
    kinds = _IMAGE, _COMPRESSED, _INFO
    parts = [part for part in parts if any(n and kind in kinds for _, kind, n in part.connections)]
    parts.sort(key=lambda part: part.start_ns)
    for first, second in itertools.pairwise(parts):
        if first.end_ns - second.start_ns > _SPLIT_OVERLAP_NS:
            names = f"{first.path.name} and {second.path.name}"
            raise InputError(f"{path}: {names} overlap in time, so they are two bags; name one")
    return parts
