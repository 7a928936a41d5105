"""Logs what has happened to the targets, and why, for an operator."""

from __future__ import annotations

from collections import deque

from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.tracking.track import Health, State

MOST_UNREAD = 200


class EventLog:
    """Collects lines for the operator: each start, stop, loss and return."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=MOST_UNREAD)
        self._lost: set[int] = set()

    def note(self, line: str) -> None:
        self._lines.append(line)

    def follow(self, report: Report) -> None:
        """Note each loss and return. Coasting comes and goes too often to be news."""
        self._lost &= {track.id for track in report.tracks}
        for track in report.tracks:
            if track.state == State.LOST and track.id not in self._lost:
                self._lost.add(track.id)
                self.note(f"Target {track.id} is lost: {_cause(report.health)}")
            elif track.state == State.TRACKING and track.id in self._lost:
                self._lost.remove(track.id)
                self.note(
                    f"Target {track.id} is back: seen again with confidence {track.confidence:.2f}"
                )

    def take(self) -> list[str]:
        """The lines since the last call."""
        return [self._lines.popleft() for _ in range(len(self._lines))]


def _cause(health: tuple[Health, Health]) -> str:
    if Health.OK in health:
        return "it is out of sight, or can't be told from something else"
    if set(health) == {Health.ABSENT}:
        return "both cameras are silent"
    return f"the colour camera is {health[0].name}, and the thermal {health[1].name}"
