"""When `initial_box` starts: on the first pair, and on each replay of it."""

from __future__ import annotations

MAX_MISS = 0.25  # s; a replay's first frames may be dropped
JITTER = 1e-3  # s


class InitialTarget:
    def __init__(self, track_id: int = 0) -> None:
        self.track_id = track_id
        self._began: float | None = None
        self._waiting = True

    def due(self, stamp: float, jumped_back: bool) -> bool:
        """Whether to start it on this pair."""
        if self._began is None:
            self._began = stamp
        elif jumped_back:
            self._waiting = True
        if not self._waiting or stamp < self._began - JITTER:
            return False
        self._waiting = False
        return stamp <= self._began + MAX_MISS
