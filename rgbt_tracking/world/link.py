"""One edge of the TF tree, through time."""

from __future__ import annotations

import bisect
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from rgbt_tracking.world.pose import Pose
from rgbt_tracking.world.quaternions import (
    Quaternion,
    angle_of,
    inverse,
    matrix_of,
    product,
    scaled,
)

KEPT_NS = 10 * 10**9  # as in tf2
MOST_KEPT = 4000
MOST_LATE_NS = 10**9  # a transform that is older than the newest by more begins a new time


class Transform(NamedTuple):
    """A `geometry_msgs/TransformStamped`. The quaternion is x, y, z, w."""

    parent: str
    child: str
    stamp_ns: int
    translation: tuple[float, float, float]
    quaternion: Quaternion


class Link:
    """The recent transforms between one parent frame and one child.

    Adding is cheap, as most transforms are never looked at.
    """

    def __init__(self, first: Transform, is_static: bool) -> None:
        self.parent, self.child, self.is_static = first.parent, first.child, is_static
        self._stamps = deque([first.stamp_ns])
        self._samples = deque([first])
        self._fixed = _pose(first) if is_static else None

    @property
    def newest_ns(self) -> int:
        return self._stamps[-1]

    def continues_with(self, transform: Transform) -> bool:
        is_recent = transform.stamp_ns > self.newest_ns - MOST_LATE_NS
        return not self.is_static and transform.parent == self.parent and is_recent

    def add(self, transform: Transform) -> None:
        stamps, stamp = self._stamps, transform.stamp_ns
        index = len(stamps) if stamp > stamps[-1] else bisect.bisect_left(stamps, stamp)
        if index < len(stamps) and stamps[index] == stamp:
            return
        stamps.insert(index, stamp)
        self._samples.insert(index, transform)
        while stamps[0] < stamps[-1] - KEPT_NS or len(stamps) > MOST_KEPT:
            stamps.popleft()
            self._samples.popleft()

    def miss(self, stamp_ns: int) -> float:
        """How many seconds the nearest transform lies before this stamp; negative if after."""
        if self.is_static:
            return 0.0
        after = bisect.bisect_left(self._stamps, stamp_ns)
        around = (i for i in (after - 1, after) if 0 <= i < len(self._stamps))
        return min((stamp_ns - self._stamps[i] for i in around), key=abs) / 1e9

    def at(self, stamp_ns: int) -> Pose:
        """Interpolated as tf2 does, or carried on from the newest at its recent rate."""
        if self._fixed:
            return self._fixed
        stamps = self._stamps
        after = min(bisect.bisect_left(stamps, stamp_ns), len(stamps) - 1)
        if after == 0 or stamps[after] == stamp_ns:
            return _pose(self._samples[after])
        # A rate from a span shorter than the way ahead would magnify the noise.
        ahead_ns = max(stamp_ns - stamps[after], 0)
        before = max(bisect.bisect_left(stamps, stamps[after] - ahead_ns) - 1, 0)
        old, new = self._samples[before], self._samples[after]
        share = min((stamp_ns - old.stamp_ns) / (new.stamp_ns - old.stamp_ns), 2.0)
        turn = product(inverse(old.quaternion), new.quaternion)
        travel = np.subtract(new.translation, old.translation)
        guessed = max(share - 1, 0.0)
        return Pose(
            matrix_of(product(old.quaternion, scaled(turn, share))),
            old.translation + share * travel,
            guessed * angle_of(turn),
            guessed * math.hypot(*travel),
        )


def _pose(transform: Transform) -> Pose:
    return Pose(matrix_of(transform.quaternion), np.array(transform.translation, np.float64))
