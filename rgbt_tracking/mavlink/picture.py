"""What the tracker says of a frame, and which frame the pilot was looking at."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from rgbt_tracking.box import Box
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.rig.pair import Size
from rgbt_tracking.tracking.track import State

MOST_STAMPS = 2000
LIVE = 0.5  # s since the last new frame


class Picture(NamedTuple):
    """The tracker's result for one frame.

    The state, the box and what follows them are the primary's. Having none counts as LOST.
    """

    stamp_ns: int = 0
    frame_id: str = ""
    size: Size = (0, 0)
    is_healthy: bool = False
    ids: tuple[int, ...] = ()
    primary_id: int = 0
    state: State = State.LOST
    box: Box | None = None
    bearing: Bearing | None = None
    distance: float | None = None


class Lookback:
    """Finds the stamp of the frame that was current a given time ago."""

    def __init__(self) -> None:
        self._stamps: deque[int] = deque(maxlen=MOST_STAMPS)
        self._advanced = -math.inf

    def add(self, picture: Picture, now: float) -> None:
        stamps = self._stamps
        if not picture.is_healthy or (stamps and picture.stamp_ns < stamps[-1]):
            stamps.clear()
        elif not stamps or picture.stamp_ns > stamps[-1]:
            stamps.append(picture.stamp_ns)
            self._advanced = now

    def stamp_before(self, seconds: float, now: float) -> int:
        """Of the frame that was the newest so long ago.

        It is 0 unless the cameras are live, since the tracker checks the freshness only of a
        request that names no frame.
        """
        waited = now - self._advanced
        if not self._stamps or waited > LIVE:
            return 0
        wanted = self._stamps[-1] - (seconds - waited) * 1e9
        return min(self._stamps, key=lambda stamp: abs(stamp - wanted))
