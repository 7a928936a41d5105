"""What has come from one camera, and whether it has fallen silent."""

from __future__ import annotations

import itertools
import statistics
from collections import deque

from rgbt_tracking.rig.frame import Frame

PAUSE = 1.0  # s
TIMEOUT = 0.35  # s
PERIODS = 2.5  # a slow camera is not silent between its frames


class Traffic:
    """Counts one camera's frames, and tells its rate and whether it is silent."""

    def __init__(self) -> None:
        self.frames = 0
        self.out_of_order = 0
        self.newest: Frame | None = None
        self._arrivals: deque[float] = deque(maxlen=60)

    def count(self, frame: Frame) -> None:
        self.frames += 1
        self.newest = frame
        self._arrivals.append(frame.received)

    def is_silent(self, now: float) -> bool:
        """`now` is on the clock of `Frame.received`. A camera that was never heard is silent."""
        if not self._arrivals:
            return True
        gaps = self._gaps()[-5:]
        period = statistics.median_low(gaps) if len(gaps) > 1 else 0.0
        return now - self._arrivals[-1] >= max(TIMEOUT, PERIODS * period)

    @property
    def rate(self) -> float:
        """Recent frames per second; 0 until two have come. One pause doesn't lower it."""
        gaps = sorted(self._gaps())
        if len(gaps) > 1 and gaps[-1] > max(PAUSE, 2 * gaps[-2]):
            gaps.pop()
        return len(gaps) / sum(gaps) if sum(gaps) > 0 else 0.0

    def _gaps(self) -> list[float]:
        return [later - earlier for earlier, later in itertools.pairwise(self._arrivals)]
