"""Which of a detector's boxes start a target, and when such a target is given up."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from rgbt_tracking.acquisition.detections import Detection, DetectionSettings
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.tracking.track import State

SAME_OBJECT, DOUBLE = 0.2, 0.7  # IoU
BOXES_KEPT = 120


@dataclass
class Followed:
    """What is known of one running target."""

    label: str = ""
    started_here: bool = False
    useful_at: float | None = None
    boxes: deque[tuple[float, Box]] = field(default_factory=lambda: deque(maxlen=BOXES_KEPT))

    def box_at(self, stamp: float) -> Box:
        """Stamp 0 is the newest."""
        if not stamp:
            return self.boxes[-1][1]
        return min(reversed(self.boxes), key=lambda entry: abs(entry[0] - stamp))[1]


class Starter:
    """Starts targets from a detector's boxes, and stops those that stay lost.

    Never moves a running target: which box is whose is the tracker's decision. Stamps are the
    images'; `now` is seconds on the node's clock.
    """

    def __init__(self, settings: DetectionSettings | None = None) -> None:
        self.settings = settings or DetectionSettings()
        self.targets: dict[int, Followed] = {}
        self._observed = 0.0

    def observe(
        self, stamp: float, tracks: Sequence[tuple[int, State, Box]], primary_id: int, now: float
    ) -> None:
        """Take every running target's id, state and box."""
        self.targets = {
            track_id: self.targets.get(track_id) or Followed() for track_id, _, _ in tracks
        }
        elders: list[Box] = []
        for track_id, state, box in sorted(tracks, key=lambda t: (t[0] != primary_id, t[0])):
            target = self.targets[track_id]
            target.boxes.append((stamp, box))
            doubled = bool(elders) and overlap(box, elders).max() > DOUBLE
            is_useful = track_id == primary_id or not (state == State.LOST or doubled)
            if target.useful_at is None or is_useful:
                target.useful_at = now
            elders += [box] if state == State.TRACKING else []
        self._observed = now

    def starts(self, stamp: float, detections: Sequence[Detection]) -> list[Detection]:
        """The strongest detections that are no running target, while there is room."""
        taken = [target.box_at(stamp) for target in self.targets.values()]
        starts = []
        for detection in sorted(detections, key=lambda each: -each.score):
            if len(taken) >= self.settings.max_targets or detection.score < self.settings.min_score:
                break
            if all(overlap(detection.box, box) <= SAME_OBJECT for box in taken):
                starts.append(detection)
                taken.append(detection.box)
        return starts

    def thermal_starts(self, detections: Sequence[Detection]) -> list[Detection]:
        """Only a first target: thermal boxes can't be compared with the running targets' here."""
        return [] if self.targets else self.starts(0.0, detections)[:1]

    def abandoned(self) -> list[int]:
        """The targets to stop. Neither the primary nor an operator's is ever among them."""
        patience = self.settings.give_up_after
        return [
            track_id
            for track_id, target in self.targets.items()
            if target.started_here and self._observed - (target.useful_at or 0) > patience
        ]
