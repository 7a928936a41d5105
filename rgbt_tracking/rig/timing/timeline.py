"""A sender's stamps as elapsed time, with the forward steps of its clock taken out."""

from __future__ import annotations

import itertools
import statistics
from collections import deque

SMALLEST_STEP_NS = 500 * 10**6  # less is left in, as a short gap
SAME_STEP_NS = 250 * 10**6  # two senders that step this alike share one clock
DRIFT = 0.1  # of a wait, by which the pace may be wrong
REMEMBERED = 60  # messages


class Timeline:
    """Tells a step from an outage by the arrivals: in an outage, they have a gap as well.

    A stamp is compared with many earlier ones, since the messages that were queued before an
    outage may arrive together with the first one after it.
    """

    def __init__(self) -> None:
        self.stepped_ns = 0  # how far the stamps are ahead of this timeline
        self._earlier_ns = 0  # the same, before the last step
        self._divide_ns: int | None = None  # a stamp that the last step passed over
        self._recent: deque[tuple[int, float]] = deque(maxlen=REMEMBERED)

    def time_of(self, stamp_ns: int) -> int:
        """Also for a stamp from before the last step."""
        is_earlier = self._divide_ns is not None and stamp_ns < self._divide_ns
        return stamp_ns - (self._earlier_ns if is_earlier else self.stepped_ns)

    def follow(self, stamp_ns: int, received: float, partner: Timeline | None = None) -> int:
        """Take the next message. Returns how far the clock has just stepped: usually 0."""
        owed_ns = partner.stepped_ns - self.stepped_ns if partner else 0
        if step_ns := self._step(self.time_of(stamp_ns), received, owed_ns):
            self._earlier_ns, self._divide_ns = self.stepped_ns, stamp_ns - step_ns // 2
            self.stepped_ns += step_ns
        self._recent.append((self.time_of(stamp_ns), received))
        return step_ns

    def _step(self, time_ns: int, received: float, owed_ns: int) -> int:
        """`owed_ns` is how much further the partner has stepped."""
        recent = self._recent
        if len(recent) < 3 or (gap_ns := time_ns - recent[-1][0]) < SMALLEST_STEP_NS:
            return 0
        period_ns = statistics.median_low(b[0] - a[0] for a, b in itertools.pairwise(recent))
        wait = statistics.median_low(b[1] - a[1] for a, b in itertools.pairwise(recent))
        if period_ns <= 0 or wait <= 0:
            return 0
        pace = period_ns / wait  # a recording may be played at any speed
        excess_ns = min(time_ns - then - pace * (received - came) for then, came in recent)
        if excess_ns < SMALLEST_STEP_NS:
            return 0
        waited_ns = pace * (received - recent[-1][1])
        if owed_ns > 0 and abs(gap_ns - waited_ns - owed_ns) < SAME_STEP_NS + DRIFT * waited_ns:
            return owed_ns
        if waited_ns > max(SMALLEST_STEP_NS, 2 * period_ns):
            return 0  # across an outage, the pace is not known well enough
        return int(gap_ns - max(round(waited_ns / period_ns), 1) * period_ns)
