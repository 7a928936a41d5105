"""How far the thermal camera's clock is ahead of the colour camera's."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import dataclass
from enum import Enum

import numpy as np

from rgbt_tracking.rig.geometry.mapping import Matrix
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.timing.movement import Movement
from rgbt_tracking.rig.timing.stream import Timed
from rgbt_tracking.settings import Settings, setting

LONGEST_DELIVERY_NS = 10**9  # stamps further apart than this on arrival are on different clocks
CANDIDATES = np.arange(-66, 67) / 60  # s from the anchor
NEAR = 0.15  # s by which two cameras' delivery times commonly differ
DOUBTFUL = 0.2  # s of skew
NEGLIGIBLE = 0.05  # s
SPOT_CHECK, SPOT_CHECK_PERIOD = 4.0, 20.0  # s: all the attention that an unsuspected clock gets
FEWEST_CHANGES = 3
CHECK_EVERY = 5  # thermal changes, where a check is dear or there is no hurry
SIGNIFICANT = 3.0  # standard errors


@dataclass(frozen=True)
class ClockSettings(Settings):
    offset: float = setting(
        0.0,
        "How far the thermal stamps are known to be ahead of the colour stamps.",
        unit="s",
        low=-4e9,
        high=4e9,
    )
    measure: bool = setting(True, "Measure the offset, starting from `offset`, and correct it.")


class Basis(Enum):
    """What the offset in use rests on."""

    STAMPS = "stamps"
    ARRIVAL = "arrival times"
    MOTION = "motion"


class Clock:
    """Trusts the stamps until arrival times or shared movement prove them wrong.

    Arrival times alone can't tell a sub-second offset from late delivery. Movement alone can't
    tell it from misalignment, which also puts a moving thing in one place at two times. So a
    correction has to explain the movement better than a shift of the view would.
    """

    def __init__(self, settings: ClockSettings, registration: Registration | None) -> None:
        self._measure = settings.measure
        self._registration = registration
        self._given_ns = round(settings.offset * 1e9)
        self._previous: Timed | None = None
        self._origin_ns: int | None = None
        self._confirmed = False
        self._comparisons = self._doubts = 0
        self._skews: deque[tuple[int, int]] = deque(maxlen=9)
        self._anchor_at(self._given_ns, Basis.STAMPS)

    @property
    def offset(self) -> float:
        return self.offset_ns / 1e9

    @property
    def in_doubt(self) -> bool:
        """Whether the arrivals contradict the stamps, and movement has yet to say who is right."""
        untested = self.basis == Basis.STAMPS and not self._confirmed
        return untested and bool(self._skews) and abs(self._skew) > DOUBTFUL

    @property
    def _unsuspected(self) -> bool:
        return self.basis == Basis.STAMPS and abs(self._skew) < NEAR

    @property
    def _skew(self) -> float:
        """From the anchor, and by arrival order alone, which a replay reproduces exactly."""
        return (statistics.median_low(rough for rough, _ in self._skews) - self._anchor_ns) / 1e9

    def observe(self, timed: Timed, unstamped: bool) -> None:
        previous, self._previous = self._previous, timed
        camera = timed.frame.camera
        if self._measure and previous and previous.frame.camera != camera:
            self._compare_arrivals(previous, timed, unstamped)
        if not self._skews:
            return
        if self._origin_ns is None:
            self._origin_ns = timed.time_ns - (self._anchor_ns if camera == Camera.THERMAL else 0)
        time_ns = timed.time_ns - self._origin_ns - self._anchor_ns * (camera == Camera.THERMAL)
        time = time_ns / 1e9
        if self._unsuspected and abs(time) % SPOT_CHECK_PERIOD > SPOT_CHECK:
            return
        if self._movement.add(camera, time, timed.frame.image) and camera == Camera.THERMAL:
            self._compare_movement()

    def _anchor_at(self, anchor_ns: int, basis: Basis) -> None:
        """Start again from this offset. Movement is searched for a second either side of it."""
        self._anchor_ns = self.offset_ns = anchor_ns
        self._anchor_basis = self.basis = basis
        self._movement = Movement(self._registration)

    def _compare_arrivals(self, previous: Timed, timed: Timed, unstamped: bool) -> None:
        """The skew is the offset that there would be if both cameras delivered equally fast."""
        sign = 1 if timed.frame.camera == Camera.THERMAL else -1
        apart_ns = timed.time_ns - previous.time_ns
        waited_ns = round((timed.frame.received - previous.frame.received) * 1e9)
        self._skews.append((sign * apart_ns, sign * (apart_ns - waited_ns)))
        skew_ns = statistics.median_low(exact for _, exact in self._skews)
        tolerance_ns = NEGLIGIBLE * 1e9 if unstamped else LONGEST_DELIVERY_NS
        if self._anchor_basis == Basis.ARRIVAL and abs(skew_ns - self._given_ns) < tolerance_ns / 2:
            self._anchor_at(self._given_ns, Basis.STAMPS)
        elif abs(skew_ns - self._anchor_ns) > tolerance_ns:
            self._anchor_at(skew_ns, Basis.ARRIVAL)

    def _audit(self) -> None:
        """Withdraw a correction that later movement shows to have been misalignment."""
        corrected = (self.offset_ns - self._anchor_ns) / 1e9
        own, rival = (self._movement.likeness_by_shift(offset) for offset in (corrected, 0.0))
        if rival.max() - rival.std() > own.max():
            self.offset_ns, self.basis = self._anchor_ns, self._anchor_basis

    def _compare_movement(self) -> None:
        self._comparisons += 1
        if self.basis == Basis.MOTION and self._comparisons % (2 * CHECK_EVERY) == 0:
            self._audit()
        if self._unsuspected and self._comparisons % CHECK_EVERY:
            return
        likeness = self._movement.likeness(CANDIDATES)
        counts = np.isfinite(likeness).sum(axis=0)
        # Padding the count favours the offsets that more changes speak for.
        best = int(np.argmax(np.nansum(likeness, axis=0) / (counts + FEWEST_CHANGES)))
        found, current = float(CANDIDATES[best]), (self.offset_ns - self._anchor_ns) / 1e9
        if self.in_doubt:
            self._confirmed = _stands_out(likeness, 0.0, self._skew)
        if abs(found - current) < NEGLIGIBLE / 2:
            return
        if abs(found) <= NEGLIGIBLE:
            if _stands_out(likeness, found, current):
                self.offset_ns, self.basis = self._anchor_ns, self._anchor_basis
            return
        refining = self.basis == Basis.MOTION and abs(found - current) < NEAR
        if _stands_out(likeness, found, 0.0 if refining else current):
            self._consider(found, current, refining, len(likeness))

    def _consider(self, found: float, current: float, refining: bool, changes: int) -> None:
        """Adopt the offset that movement favours, unless something else explains it."""
        arrivals_agree = abs(found - self._skew) < NEAR and not self._unsuspected
        if not arrivals_agree and changes < 5 * FEWEST_CHANGES:
            return
        self._doubts += 1
        if self._doubts > CHECK_EVERY and self._doubts % CHECK_EVERY:
            return
        if refining or self._beats_misalignment(found, current, arrivals_agree):
            self.offset_ns, self.basis = self._anchor_ns + round(found * 1e9), Basis.MOTION
            self._doubts = 0

    def _beats_misalignment(self, found: float, current: float, arrivals_agree: bool) -> bool:
        """Whether `found` explains the movement better than any shift of the view does.

        Steady movement fits both, and then the arrivals decide.
        """
        own = float(self._movement.likeness_by_shift(found)[0, 0])
        rivals = self._movement.likeness_by_shift(current)
        if arrivals_agree:
            return bool(1.2 * own > rivals.max() - 2 * rivals.std())
        return bool(own > 1.4 * rivals.max())


def _stands_out(likeness: Matrix, offset: float, rival: float) -> bool:
    """Whether the changes are significantly more alike at `offset` than at `rival` (Welch's t)."""
    columns = (likeness[:, np.abs(CANDIDATES - at).argmin()] for at in (offset, rival))
    first, second = (column[np.isfinite(column)] for column in columns)
    if min(len(first), len(second)) < FEWEST_CHANGES:
        return False
    error = np.sqrt(first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second))
    return bool(first.mean() - max(second.mean(), 0) > SIGNIFICANT * error)
