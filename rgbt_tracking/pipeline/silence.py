"""Noticing that no frames come, which the frames themselves can't tell."""

from __future__ import annotations

import dataclasses
import itertools
import math
import statistics
from collections import deque
from collections.abc import Sequence

from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Pair
from rgbt_tracking.tracking.track import Health, State, Track

TIMEOUT = 0.35  # s
PERIODS = 2.5  # a slow camera is not silent between its frames
REPEAT = 0.2  # s between reports while the silence lasts


class Silence:
    def __init__(self) -> None:
        self._arrivals: tuple[deque[float], ...] = (deque(maxlen=6), deque(maxlen=6))
        self._announced = -math.inf

    def hear(self, frame: Frame) -> None:
        self._arrivals[frame.camera].append(frame.received)

    def of_both(self, now: float) -> bool:
        return not any(_alive(times, now) for times in self._arrivals)

    def announce(self, now: float) -> bool:
        """Whether it is time to say so, or to say it again."""
        if now - self._announced < REPEAT:
            return False
        self._announced = now
        return True


def _alive(arrivals: deque[float], now: float) -> bool:
    if not arrivals:
        return False
    gaps = [later - earlier for earlier, later in itertools.pairwise(arrivals)]
    period = statistics.median_low(gaps) if len(gaps) > 1 else 0.0
    return now - arrivals[-1] < max(TIMEOUT, PERIODS * period)


def blind_report(last: Report, tracks: Sequence[Track], primary_id: int) -> Report:
    """Every target as lost. The tracker is not told, so a paused bag carries on where it was.

    Nothing newer than `last` is known, so the stamp rises by no more than it must.
    """
    lost = (
        Track(track.id, track.stamp, State.LOST, track.box, 0.0, 0.5, 0.5, (0.0, 0.0))
        for track in tracks
    )
    return dataclasses.replace(
        last,
        stamp_ns=last.stamp_ns + 1,
        pair=Pair(None, None, last.pair.stamp),
        primary_id=primary_id,
        health=(Health.ABSENT, Health.ABSENT),
        targets=tuple(LocatedTrack(track) for track in lost),
    )
