"""Holds back an implausible measurement until it has lasted."""

from __future__ import annotations

JUMP_HELD = 3.0  # s after which a level that has lasted is believed


class JumpHold:
    """Remembers when one target's measurements jumped."""

    def __init__(self) -> None:
        self._jumped: float | None = None

    def judged_at(self, stamp: float) -> float:
        """The time to judge a measurement by. Waiting does not turn a jump into a movement."""
        return stamp if self._jumped is None else self._jumped

    def holds(self, stamp: float) -> bool:
        """Notes an implausible measurement, and says whether it is too soon to believe it."""
        self._jumped = self.judged_at(stamp)
        return stamp - self._jumped < JUMP_HELD

    def release(self) -> None:
        self._jumped = None
