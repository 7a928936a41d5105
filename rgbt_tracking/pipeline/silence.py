"""When no frames come from either camera, and what consumers are told meanwhile."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence

from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.rig.pair import Pair
from rgbt_tracking.rig.timing.traffic import Traffic
from rgbt_tracking.tracking.track import Health, State, Track

REPEAT = 0.2  # s between reports while the silence lasts


class Silence:
    """Times a silence of both cameras, and paces the reports of it.

    `now` is on the clock of `Frame.received`.
    """

    def __init__(self, traffic: Sequence[Traffic]) -> None:
        self._traffic = traffic
        self._announced = -math.inf

    def since_last_frame(self, now: float) -> float:
        frames = filter(None, (traffic.newest for traffic in self._traffic))
        return now - max((frame.received for frame in frames), default=-math.inf)

    def duration(self, now: float) -> float:
        """For how many seconds both cameras have been silent; 0 while one is heard."""
        silent = all(traffic.is_silent(now) for traffic in self._traffic)
        return self.since_last_frame(now) if silent else 0.0

    def announce(self, now: float) -> bool:
        """Whether it is time to say so, or to say it again."""
        if now - self._announced < REPEAT:
            return False
        self._announced = now
        return True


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
