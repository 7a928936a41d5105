"""Which of a detector's boxes start a target, and which re-anchor one."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rgbt_tracking.box import Box, overlap
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MOST_TARGETS

SAME_OBJECT = 0.2  # IoU
BOXES_KEPT = 120


@dataclass(frozen=True)
class DetectionSettings(Settings):
    classes: str = setting("", "The class ids to follow, separated by commas. Empty is all.")
    min_score: float = setting(0.5, "Weaker detections are ignored.", low=0.0, high=1.0)
    scale: float = setting(
        1.0, "Image pixels for each of the detector's, if it works resized.", low=0.01, high=100.0
    )
    padding: tuple[float, ...] = setting(
        (), "The margins that the detector adds left and above, in its pixels.", unit="px", length=2
    )
    max_targets: int = setting(
        8, "Start no target while this many are running.", low=0, high=MOST_TARGETS
    )
    reanchor_below: float = setting(
        0.6,
        "Re-anchor a target whose overlap (IoU) with its detection is under this. 0 is never.",
        low=0.0,
        high=1.0,
    )
    give_up_after: float = setting(
        3.0,
        "Stop a target that a detection started once it has been lost, or has doubled another, "
        "for this long.",
        unit="s",
        low=0.0,
        high=3600.0,
    )


@dataclass(frozen=True)
class Detection:
    box: Box
    label: str
    score: float


@dataclass
class Followed:
    """What is known of one running target."""

    state: State = State.TRACKING
    label: str = ""
    started_here: bool = False
    useful_at: float | None = None
    boxes: deque[tuple[float, Box]] = field(default_factory=lambda: deque(maxlen=BOXES_KEPT))

    def box_at(self, stamp: float) -> Box:
        """Stamp 0 is the newest."""
        if not stamp:
            return self.boxes[-1][1]
        return min(reversed(self.boxes), key=lambda entry: abs(entry[0] - stamp))[1]


class DetectionMatcher:
    """Stamps are the images'; `now` is seconds on a steady clock."""

    def __init__(self, settings: DetectionSettings | None = None) -> None:
        self.settings = settings or DetectionSettings()
        self.targets: dict[int, Followed] = {}

    def observe(self, stamp: float, tracks: Sequence[tuple[int, State, Box]], now: float) -> None:
        """Take every running target's id, state and box."""
        self.targets = {
            track_id: self.targets.get(track_id) or Followed() for track_id, _, _ in tracks
        }
        elders: list[Box] = []
        for track_id, state, box in sorted(tracks):
            target = self.targets[track_id]
            target.state = state
            target.boxes.append((stamp, box))
            doubled = bool(elders) and overlap(box, elders).max() > 0.7
            if target.useful_at is None or not (state == State.LOST or doubled):
                target.useful_at = now
            elders += [box] if state == State.TRACKING else []

    def in_image(self, box: Box) -> Box:
        """From the detector's pixels."""
        (left, top), scale = self.settings.padding or (0.0, 0.0), self.settings.scale
        return Box(*(scale * side for side in (box.x - left, box.y - top, box.width, box.height)))

    def wanted(self, label: str, score: float) -> bool:
        classes = {name.strip().casefold() for name in self.settings.classes.split(",")} - {""}
        return score >= self.settings.min_score and (not classes or label.casefold() in classes)

    def requests(
        self, stamp: float, detections: Sequence[Detection]
    ) -> list[tuple[int, Detection]]:
        """Each detection to start on, with the id that it re-anchors or 0."""
        usable = [
            each for each in detections if np.isfinite(each.box).all() and min(each.box[2:]) > 0
        ]
        usable.sort(key=lambda detection: -detection.score)
        ids = list(self.targets)
        tracked = np.reshape([self.targets[each].box_at(stamp) for each in ids], (1, -1, 4))
        overlaps = overlap(np.reshape([each.box for each in usable], (-1, 1, 4)), tracked)
        touching = overlaps > SAME_OBJECT
        anchors: list[tuple[int, Detection]] = []
        starts: list[Detection] = []
        for row, detection in enumerate(usable):
            columns = np.flatnonzero(touching[row])
            if not len(columns):
                has_room = len(ids) + len(starts) < self.settings.max_targets
                if has_room and all(overlap(detection.box, s.box) <= SAME_OBJECT for s in starts):
                    starts.append(detection)
            # In a crowd, a re-anchor could hand an id to the neighbour.
            elif len(columns) == 1 and touching[:, columns[0]].sum() == 1:
                track_id = ids[columns[0]]
                if self._has_slipped(self.targets[track_id], detection, overlaps[row, columns[0]]):
                    anchors.append((track_id, detection))
        return anchors + [(0, detection) for detection in starts]

    def abandoned(self, now: float) -> list[int]:
        """The targets to stop. An operator's are never among them."""
        return [
            track_id
            for track_id, target in self.targets.items()
            if target.started_here and now - (target.useful_at or 0) > self.settings.give_up_after
        ]

    def _has_slipped(self, target: Followed, detection: Detection, agreement: float) -> bool:
        if not self.settings.reanchor_below or target.label not in ("", detection.label):
            return False
        # What covers a coasting target's box is most likely its occluder.
        return target.state == State.LOST or (
            target.state == State.TRACKING and agreement < self.settings.reanchor_below
        )
