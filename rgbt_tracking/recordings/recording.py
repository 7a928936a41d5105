"""The interface that bags and clips share, and the events that they yield."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.settings import S
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.link import Transform


@dataclass(frozen=True)
class Selection:
    """Which part of a recording to read. An empty topic is found by the bag's reader."""

    camera: Camera | None = None  # only this one; for a lone video, which one it is
    start: float = 0.0  # seconds into the recording
    rate: float | None = None  # frames a second of videos and folders, in place of their own
    color_topic: str = ""
    thermal_topic: str = ""
    depth_topic: str = ""
    fix_topic: str = ""
    detections: str = ""  # a bag's topic, or a clip's file
    classes: str = ""  # of a `Detection2DArray` topic's, separated by commas
    end: float = math.inf  # seconds into the recording

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise InputError("--end must come after --start")
        if self.classes and not self.detections:
            raise InputError("--classes chooses among a detector's boxes, so give --detections too")

    @property
    def camera_topics(self) -> dict[Camera, str]:
        """Each camera that is to be read, with its topic."""
        topics = zip(Camera, (self.color_topic, self.thermal_topic))
        return {camera: topic for camera, topic in topics if self.camera in (None, camera)}


@dataclass(frozen=True)
class Info:
    """A `CameraInfo`, with ROS 2's field names."""

    camera: Camera
    message: Any
    received: float
    image_topic: str = ""


@dataclass(frozen=True)
class Depth:
    """A depth image aligned to the colour camera: uint16 millimetres or float metres."""

    image: Image
    stamp_ns: int
    received: float


@dataclass(frozen=True)
class Detected:
    """A detector's boxes on the image with this stamp, as x, y, width, height and score."""

    rows: Sequence[Sequence[float]]
    stamp_ns: int
    received: float
    camera: Camera = Camera.COLOR  # whose pixels and clock; COLOR stands for the tracks' camera


@dataclass(frozen=True)
class Transforms:
    """A message of `/tf`, or of `/tf_static`."""

    transforms: Sequence[Transform]
    is_static: bool
    received: float


@dataclass(frozen=True)
class Located:
    """The robot's own fix."""

    fix: Fix
    received: float


Event = Frame | Info | Depth | Detected | Transforms | Located


class Recording(ABC):
    """A source of frames and other events, in the order that they were received."""

    path: Path
    files: list[Path]  # everything that is read, which no output may replace
    cameras: tuple[Camera, ...]
    rate: float  # frames a second of the faster camera
    frame_count: int  # of both cameras together; an estimate for a bag read from midway
    decoders: tuple[Decoder, ...] = ()  # of a bag's cameras: they count its bad frames
    has_detections = False

    def __str__(self) -> str:
        return str(self.path)

    @abstractmethod
    def events(self) -> Iterator[Event]:
        """Stream the recording in the order it was received. Each call starts again."""

    def fit(self, settings: S) -> S:
        """No colour image will come to a thermal recording, so its tracks keep its own pixels."""
        if Camera.COLOR in self.cameras:
            return settings
        return settings.updated({"registration.image_sizes": ()})

    def frames(self) -> Iterator[Frame]:
        return (event for event in self.events() if isinstance(event, Frame))
