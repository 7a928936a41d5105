"""One camera's recent frames, on a time line that only rises."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import dataclass

from rgbt_tracking.rig.frame import Frame

HISTORY_FRAMES = 128
HISTORY_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Timed:
    """A frame and its time on its own camera's timeline, or by arrival if it is `unstamped`."""

    frame: Frame
    time_ns: int
    unstamped: bool = False


class Stream:
    def __init__(self) -> None:
        self.frames: deque[Timed] = deque()
        self.period_ns: float | None = None
        self.unstamped = False
        self.full = False
        self.quiet_ns = 0.0  # how long the other camera has run since this one was last heard
        self.gaps: deque[int] = deque(maxlen=15)

    @property
    def newest(self) -> Timed:
        return self.frames[-1]

    def timed(self, frame: Frame, time_ns: int) -> Timed:
        """A stamp that has never advanced is no clock, so arrival times stand in for it."""
        if not self.frames or frame.stamp_ns != self.newest.frame.stamp_ns:
            return Timed(frame, time_ns)
        if self.gaps and not self.unstamped and frame.stamp_ns:
            return Timed(frame, time_ns)
        waited_ns = round((frame.received - self.newest.frame.received) * 1e9)
        return Timed(frame, self.newest.time_ns + max(waited_ns, 10**5), unstamped=True)

    def append(self, timed: Timed) -> float:
        """Returns how long this frame shows the camera to have run; a pause doesn't count."""
        ran_ns = 0.0
        if self.frames:
            self.gaps.append(timed.time_ns - self.newest.time_ns)
            self.period_ns = statistics.median_low(self.gaps)
            ran_ns = min(self.gaps[-1], 2 * self.period_ns)
        self.frames.append(timed)
        self.unstamped = timed.unstamped
        self.quiet_ns = 0.0
        room = min(HISTORY_FRAMES, max(2, HISTORY_BYTES // timed.frame.image.nbytes))
        while len(self.frames) > room:
            self.frames.popleft()
        self.full = len(self.frames) == room
        return ran_ns

    def nearest(self, time_ns: int) -> Timed:
        """Also forgets the frames before it, which no later moment can want."""
        frames = self.frames
        while len(frames) > 1 and frames[1].time_ns - time_ns < time_ns - frames[0].time_ns:
            frames.popleft()
        return frames[0]
