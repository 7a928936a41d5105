"""The last pairs, so that a target can start on the frame that someone saw."""

from __future__ import annotations

import bisect
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.settings import Settings, setting

# Pairs past each age are kept at least this far apart, so that the memory lasts longer. In seconds.
THINNING = ((0.0, 0.028), (0.6, 0.056))
MAX_AHEAD = 0.25  # s; a detector may see a frame before we do
MAX_MISS = 0.05  # s from a stamp to the pair that stands in for its image
SAME_MOMENT = 0.002  # s


@dataclass(frozen=True)
class HistorySettings(Settings):
    seconds: float = setting(
        1.2,
        "How old the frame of a start request or of a detector's boxes may be.",
        unit="s",
        low=0.0,
        high=30.0,
    )
    megabytes: float = setting(
        140.0, "The most memory that those frames may take.", unit="MB", low=0.0, high=4000.0
    )


class History:
    """A buffer of the last pairs, limited in time and in memory.

    Always holds the newest pair, whatever the limits.
    """

    def __init__(self, settings: HistorySettings) -> None:
        self.settings = settings
        self.pairs: deque[Pair] = deque()

    def append(self, pair: Pair) -> None:
        pairs = self.pairs
        pairs.append(pair)
        for age, spacing in THINNING:
            index = bisect.bisect_left(pairs, pair.stamp - age, key=lambda each: each.stamp) - 1
            if index > 0 and pairs[index].stamp - pairs[index - 1].stamp < spacing:
                del pairs[index]
        while len(pairs) > 1 and (
            pair.stamp - pairs[0].stamp > self.settings.seconds
            or self.nbytes > self.settings.megabytes * 1e6
        ):
            pairs.popleft()

    @property
    def nbytes(self) -> int:
        """A slow camera's image is in several pairs, and counts once."""
        images = (image for pair in self.pairs for image in (pair.color, pair.thermal))
        return sum({id(image): image.nbytes for image in images if image is not None}.values())

    def since(self, camera: Camera, stamp: float | None) -> list[Pair]:
        """The pairs from the moment of `camera`'s image at `stamp` (None: its newest) until now."""
        if not self.pairs:
            raise InputError("no image has arrived yet")
        pairs = list(self.pairs)
        if stamp is None:
            stamp = taken_at(pairs[-1], camera)
        else:
            self._check_covers(camera, stamp)
        return [self._with_hindsight(pair) for pair in pairs[self._index(camera, stamp) :]]

    def showing(self, camera: Camera, stamp: float) -> Pair | None:
        """The pair at the moment of `camera`'s image at `stamp`; None if it is not held."""
        if self._miss(camera, stamp) > MAX_MISS:
            return None
        return self._with_hindsight(self.pairs[self._index(camera, stamp)])

    def stamp_before(self, camera: Camera, seconds: float) -> float:
        """Of the image that was the newest so long ago, or else of the oldest."""
        wanted = taken_at(self.pairs[-1], camera) - seconds
        return taken_at(_nearest(self.pairs, camera, wanted), camera)

    def _index(self, camera: Camera, stamp: float) -> int:
        taken = taken_at(_nearest(self.pairs, camera, stamp), camera)
        return min(enumerate(self.pairs), key=lambda each: abs(each[1].stamp - taken))[0]

    def _miss(self, camera: Camera, stamp: float) -> float:
        return abs(taken_at(_nearest(self.pairs, camera, stamp), camera) - stamp)

    def _with_hindsight(self, pair: Pair) -> Pair:
        """A camera that delivers late was paired with stale images; its right ones have come."""
        images, lags = list(pair.images), list(pair.lags)
        for camera in Camera:
            if images[camera] is not None and lags[camera]:
                showing = [each for each in self.pairs if each.images[camera] is not None]
                best = _nearest(showing, camera, pair.stamp)
                images[camera], lags[camera] = (
                    best.images[camera],
                    pair.stamp - taken_at(best, camera),
                )
        return Pair(images[0], images[1], pair.stamp, lags[0], lags[1], attitude=pair.attitude)

    def _check_covers(self, camera: Camera, stamp: float) -> None:
        oldest, newest = self.pairs[0], self.pairs[-1]
        age, span = newest.stamp - stamp, newest.stamp - oldest.stamp
        if age < -MAX_AHEAD:
            raise InputError(f"the stamp is {-age:.2f} s ahead of the newest image")
        if stamp < min(oldest.stamp, taken_at(oldest, camera)) - MAX_MISS:
            raise InputError(
                f"the stamp is {age:.2f} s old, and the history holds {span:.2f} s "
                "(see history.seconds and history.megabytes)"
            )
        if age > 0 and self._miss(camera, stamp) > MAX_AHEAD:
            raise InputError(f"the stamp is {age:.2f} s old, and no image came around then")


def taken_at(pair: Pair, camera: Camera) -> float:
    return pair.stamp - pair.lags[camera]


def _nearest(pairs: Sequence[Pair], camera: Camera, stamp: float) -> Pair:
    return min(pairs, key=lambda pair: abs(taken_at(pair, camera) - stamp))
