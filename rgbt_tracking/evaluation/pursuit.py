"""Judges a simulated robot's run: whom did it follow, and did it resume after the loss?"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from rgbt_tracking.guidance.following import Goal
from rgbt_tracking.recordings.simulation.crowd import HIDDEN, SECONDS
from rgbt_tracking.recordings.simulation.robot import EPOCH_NS, RATE, Robot

NEAR = 0.5  # m; a goal this close to the person is theirs, whoever else is closer
MOST_WRONG = 0.3  # s
ENDING = 3.0  # s


@dataclass
class Pursuit:
    """Each frame's time, and whom the robot then drove after: 0 is the person, None nobody."""

    frames: list[tuple[float, int | None]] = field(default_factory=list)
    trail: list[complex] = field(default_factory=list)  # where the robot was, as x + iy

    def note(self, robot: Robot, goal: Goal | None) -> None:
        followed = None
        if goal:
            then, place = (goal.stamp_ns - EPOCH_NS) / 1e9, complex(*goal.point[:2])
            misses = [abs(person.at(then) - place) for person in robot.people]
            followed = 0 if misses[0] < NEAR else misses.index(min(misses))
        self.frames.append((robot.seconds, followed))
        self.trail.append(robot.place)

    @property
    def metres(self) -> float:
        return sum(abs(end - start) for start, end in itertools.pairwise(self.trail))

    @property
    def right_seconds(self) -> float:
        return sum(followed == 0 for _, followed in self.frames) / RATE

    @property
    def wrong_seconds(self) -> float:
        return sum(bool(followed) for _, followed in self.frames) / RATE

    @property
    def stopped(self) -> bool:
        """Whether the goal was canceled once the person was hidden."""
        return any(followed is None for seconds, followed in self.frames if seconds > HIDDEN)

    @property
    def resumed(self) -> bool:
        """Whether it followed the person for most of the run's ending."""
        ending = [followed == 0 for seconds, followed in self.frames if seconds > SECONDS - ENDING]
        return sum(ending) > len(ending) / 2

    @property
    def succeeded(self) -> bool:
        return self.resumed and self.wrong_seconds <= MOST_WRONG
