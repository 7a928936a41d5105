"""A detector's output, as boxes on a camera's image."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.tracking.tracker import MOST_TARGETS

DETECTION_TYPES = "vision_msgs/msg/Detection2DArray", "yolo_msgs/msg/DetectionArray"


@dataclass(frozen=True)
class DetectionSettings(Settings):
    classes: str = setting("", "The classes to follow, separated by commas. Empty is all.")
    min_score: float = setting(0.5, "A weaker detection starts no target.", low=0.0, high=1.0)
    min_candidate_score: float = setting(
        0.3, "Below this and `min_score`, a detection is no candidate either.", low=0.0, high=1.0
    )
    scale: float = setting(
        1.0, "Image pixels for each of the detector's, if it works resized.", low=0.01, high=100.0
    )
    padding: tuple[float, ...] = setting(
        (), "The margins that the detector adds left and above, in its pixels.", unit="px", length=2
    )
    thermal_scale: float = setting(1.0, "`scale`, for `thermal/detections`.", low=0.01, high=100.0)
    thermal_padding: tuple[float, ...] = setting(
        (), "`padding`, for `thermal/detections`.", unit="px", length=2
    )
    max_targets: int = setting(
        8, "Start no target while this many are running.", low=0, high=MOST_TARGETS
    )
    give_up_after: float = setting(
        3.0,
        "Stop a target that a detection started once it has been lost, or has doubled another, "
        "for this long. The primary is never given up.",
        unit="s",
        low=0.0,
        high=3600.0,
    )

    def wants(self, label: str, score: float) -> bool:
        classes = {name.strip().casefold() for name in self.classes.split(",")} - {""}
        is_strong = score >= min(self.min_score, self.min_candidate_score)
        return is_strong and (not classes or label.casefold() in classes)

    def in_image(self, box: Box, camera: Camera = Camera.COLOR) -> Box:
        """From the detector's pixels."""
        left, top = (self.padding, self.thermal_padding)[camera] or (0.0, 0.0)
        scale = (self.scale, self.thermal_scale)[camera]
        return Box(*(scale * side for side in (box.x - left, box.y - top, box.width, box.height)))


@dataclass(frozen=True)
class Detection:
    box: Box
    label: str
    score: float


def wanted_detections(
    messages: Iterable[Any], settings: DetectionSettings, camera: Camera = Camera.COLOR
) -> list[Detection]:
    """From the `detections` of either of `DETECTION_TYPES`."""
    found = []
    for message in messages:
        score, label, size = _yolo(message) if hasattr(message, "class_name") else _vision(message)
        center = message.bbox.center.position
        box = settings.in_image(Box.around(center.x, center.y, *size), camera)
        if settings.wants(label, score) and np.isfinite(box).all() and min(box[2:]) > 0:
            found.append(Detection(box, label, score))
    return found


def _vision(message: Any) -> tuple[float, str, tuple[float, float]]:
    """It is of its likeliest class; with none, it is trusted."""
    guesses = [(each.hypothesis.score, each.hypothesis.class_id) for each in message.results]
    score, label = max(guesses, default=(1.0, ""))
    return score, label, (message.bbox.size_x, message.bbox.size_y)


def _yolo(message: Any) -> tuple[float, str, tuple[float, float]]:
    return message.score, message.class_name, (message.bbox.size.x, message.bbox.size.y)


def candidate_rows(candidates: Iterable[Any]) -> list[tuple[float, ...]]:
    """`Candidate` messages or `Detection`s, as x, y, width, height and score."""
    return [(*Box.from_message(each.box), each.score) for each in candidates]
