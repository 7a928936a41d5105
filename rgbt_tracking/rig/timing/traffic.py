"""What has come from one camera, for diagnostics."""

from __future__ import annotations

import itertools
from collections import deque

from rgbt_tracking.rig.frame import Frame

PAUSE = 1.0  # s


class Traffic:
    def __init__(self) -> None:
        self.frames = 0
        self.out_of_order = 0
        self.newest: Frame | None = None
        self._arrivals: deque[float] = deque(maxlen=60)

    def count(self, frame: Frame) -> None:
        self.frames += 1
        self.newest = frame
        self._arrivals.append(frame.received)

    @property
    def rate(self) -> float:
        """Recent frames per second; 0 until two have come. One pause doesn't lower it."""
        gaps = sorted(later - earlier for earlier, later in itertools.pairwise(self._arrivals))
        if len(gaps) > 1 and gaps[-1] > max(PAUSE, 2 * gaps[-2]):
            gaps.pop()
        return len(gaps) / sum(gaps) if sum(gaps) > 0 else 0.0
