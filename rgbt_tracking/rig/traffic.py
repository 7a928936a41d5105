"""What has come from one camera, for diagnostics."""

from __future__ import annotations

from collections import deque

from rgbt_tracking.rig.frame import Frame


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
        """Recent frames per second; 0 until two have come."""
        span = self._arrivals[-1] - self._arrivals[0] if self._arrivals else 0.0
        return (len(self._arrivals) - 1) / span if span > 0 else 0.0
