"""When a robot may drive after the primary, and where to."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.pose import Vector

WALKING = 0.4  # m/s; a slower target's direction is noise
LONGEST_GAP = 0.35  # s between sightings that confirm each other


@dataclass(frozen=True)
class FollowSettings(Settings):
    action: str = setting(
        "auto",
        "Which of Nav2's actions is used. `auto` takes `follow_object` where it is served.",
        choices=("auto", "follow_object", "navigate_to_pose"),
    )
    behavior_tree: str = setting(
        "",
        "The tree for `navigate_to_pose`, as a path on Nav2's machine. Empty finds Nav2's "
        "`follow_point.xml` on this one.",
    )
    timeout: float = setting(
        1.0,
        "Cancel once the target has had no position for this long, unless it is lost sooner.",
        unit="s",
        low=0.1,
        high=10.0,
    )
    min_confidence: float = setting(
        0.85,
        "A sighting of less confidence leads nobody: the box may be sliding onto a passer-by.",
        low=0.0,
        high=1.0,
    )
    confirm_time: float = setting(
        0.3,
        "How long the target must be in sight before the robot sets off, or sets off again.",
        unit="s",
        low=0.0,
        high=10.0,
    )


class Goal(NamedTuple):
    """Where the target is, in the world. `heading` is the way that it last walked, about z."""

    stamp_ns: int
    frame_id: str
    point: Vector
    heading: float


class Following:
    """Follows the primary and nothing else, so only a request can change whom it follows.

    `now` is seconds on the node's clock.
    """

    def __init__(self, settings: FollowSettings | None = None) -> None:
        self.settings = settings or FollowSettings()
        self.target_id = 0
        self._state, self._confidence = State.LOST, 0.0
        self._goal: Goal | None = None
        self._first_seen = self._seen = -math.inf
        self._is_confirmed = False
        self._dismissal = ""

    @property
    def _is_sure(self) -> bool:
        return self._state == State.TRACKING and self._confidence >= self.settings.min_confidence

    def observe_primary(self, target_id: int, state: State, confidence: float) -> None:
        """Having no primary counts as LOST."""
        if target_id != self.target_id:
            self._dismissal, self._goal = "", None
        if target_id != self.target_id or state == State.LOST:
            self._is_confirmed, self._seen = False, -math.inf
        self.target_id, self._state, self._confidence = target_id, state, confidence

    def observe_place(
        self, stamp_ns: int, frame_id: str, point: Vector, velocity: Vector, now: float
    ) -> None:
        """Take a sighting of the primary in the world."""
        is_new = self._goal is None or stamp_ns != self._goal.stamp_ns
        if not (is_new and self._is_sure and math.isfinite(sum(point + velocity))):
            return
        if now - self._seen > self.settings.timeout:
            self._is_confirmed = False
        if now - self._seen > LONGEST_GAP:
            self._first_seen = now
        self._is_confirmed |= now - self._first_seen >= self.settings.confirm_time
        heading = self._goal.heading if self._goal else 0.0
        if math.hypot(*velocity[:2]) > WALKING:
            heading = math.atan2(velocity[1], velocity[0])
        self._goal, self._seen = Goal(stamp_ns, frame_id, point, heading), now

    def dismiss(self, reason: str) -> None:
        """Stay still until there is a new primary."""
        self._dismissal = f"{reason}; call lock_on to follow again"

    def goal(self, now: float) -> Goal | None:
        """None while the robot is to stand."""
        return None if self.hindrance(now) else self._goal

    def hindrance(self, now: float) -> str:
        """Why the robot is to stand; empty if it may drive."""
        if not self.target_id:
            return "there is no primary"
        if self._dismissal:
            return self._dismissal
        if self._state == State.LOST:
            return f"target {self.target_id} is lost"
        if now - self._seen > self.settings.timeout:
            lack = "has no position in the world" if self._is_sure else "is in doubt"
            return f"target {self.target_id} {lack}"
        return "" if self._is_confirmed else f"target {self.target_id} has only just been seen"
