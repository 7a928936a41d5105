"""Whether an axis turns the camera the way that the settings say."""

from __future__ import annotations

import math
from collections import deque
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.guidance.angles import wrapped

DELAYS = np.arange(-3, 7) / 20  # s by which a stamp may trail the exposure
AS_STAMPED = DELAYS.tolist().index(0)
TRIAL_TRAVEL = 0.1  # rad; how far an axis may go before the images have confirmed it
TRIAL_GAIN = 10.0  # 1/s; how it slows toward the end of that travel
TRIAL_WAIT = 0.5  # s at that end, after which the images have had their say
CONFIRMATION = 0.25  # s; a target that sets off suddenly can mimic a wrong turn for less
STRAY = math.radians(2)  # of movement that no command asked for
LEAST_ASKED = 0.1  # of the travel; commands that ask for less did not cause it
COASTING = 0.05  # s of the rate that an axis is taken over with, which count as asked for
WINDOWS = np.array([0.45, 0.75, 1.2])  # s of sightings that are judged together
STEADY = 0.6  # s; over longer, a target's path may bend
FEWEST_SIGHTINGS = 5
SUSPECT = math.radians(8)  # of error, at which an axis that has passed is checked again
LEAST_TRAVEL = math.radians(2)
NOISE = math.radians(0.05)
CLEAR = 1.5  # the log of the ratio of the two explanations' misfits, summed over the windows


class Fault(Enum):
    REVERSED = auto()  # the picture moves the wrong way
    DISOBEYS = auto()  # the joint moves as it was not commanded to
    NO_EFFECT = auto()  # the picture does not move


class DirectionTrial:
    """Limits one axis to a few degrees until its own motion is seen to shrink the error.

    The error is the target's angle less the camera's. Of the two ways that the camera may have
    turned, the true one leaves the target a smooth path. While the axis keeps a steady rate both
    do, but stopping at the limit tells them apart.
    """

    def __init__(self) -> None:
        self.passed = False
        self.fault: Fault | None = None
        self._sightings: deque[tuple[float, float, NDArray[np.float64]]] = deque()
        self._origin: float | None = None
        self._arrived: float | None = None
        self._wrong_since: float | None = None
        self._commanded = (0.0, 0.0)  # the last rate, and when
        self._asked = [0.0, 0.0]  # rad of travel, down and up

    def pause(self) -> None:
        """Someone else may move the axis now, and the next target may be another."""
        self._sightings.clear()
        self._origin = self._arrived = self._wrong_since = None

    def observe(self, stamp: float, error: float, angles: NDArray[np.float64]) -> None:
        """Take the pointing error in an image, and the joint's angle at each of `DELAYS` before."""
        sightings = self._sightings
        sightings.append((stamp, error, angles))
        while len(sightings) > 2 * FEWEST_SIGHTINGS and sightings[0][0] < stamp - WINDOWS[-1]:
            sightings.popleft()
        if len(sightings) < FEWEST_SIGHTINGS or (self.passed and abs(error) < SUSPECT):
            return
        if self._arrived is None and not (self._wrong_since or self._has_turned()):
            return  # there is nothing to judge, which for a tilt may go on for minutes
        stamps, errors, turns = (np.array(column) for column in zip(*sightings))
        turns = np.unwrap(turns, axis=0)
        firsts = np.minimum(stamps.searchsorted(stamp - WINDOWS), len(stamps) - FEWEST_SIGHTINGS)
        odds = sum(_log_odds(stamps[i:], errors[i:], turns[i:]) for i in firsts)
        is_wrong = odds < -CLEAR and abs(error) > np.abs(errors).min() + LEAST_TRAVEL
        if is_wrong or odds > 0:
            self._wrong_since = (self._wrong_since or stamp) if is_wrong else None
        if self.passed:
            if is_wrong:  # a mistake of either kind costs only another trial
                self.passed = False
                self.pause()
        elif odds > CLEAR:
            self.passed = True
        elif self._wrong_since:
            if stamp - self._wrong_since > CONFIRMATION:
                self.fault = Fault.REVERSED
        elif odds > -CLEAR / 3 and self._arrived is not None and stamp - self._arrived > TRIAL_WAIT:
            if np.ptp(errors) < min(np.ptp(turns, axis=0).min(), abs(error)) / 4:
                self.fault = Fault.NO_EFFECT
            self._origin = self._arrived = None  # undecided, so it gets as far again

    def limited(self, rate: float, angle: float, turning: float, stamp: float) -> float:
        """The part of this rate that may be commanded, to a joint now `turning` at that rate."""
        if self.passed:
            return rate
        if self._origin is None:
            self._origin = angle
            self._commanded, self._asked = (0.0, stamp), [0.0, 0.0]
            self._asked[turning > 0] = abs(turning) * COASTING
        travel = wrapped(angle - self._origin)
        last, since = self._commanded
        self._asked[last > 0] += abs(last) * (stamp - since)
        if abs(travel) > STRAY and self._asked[travel > 0] < LEAST_ASKED * abs(travel):
            self.fault = Fault.DISOBEYS
        if self._arrived is None and abs(travel) > 0.9 * TRIAL_TRAVEL:
            self._arrived = stamp
        up, down = (max(TRIAL_GAIN * (TRIAL_TRAVEL - way * travel), 0.0) for way in (1, -1))
        self._commanded = min(max(rate, -down), up), stamp
        return self._commanded[0]

    def _has_turned(self) -> bool:
        angles = [each[0] for _, _, each in self._sightings]
        return bool(max(angles) - min(angles) >= LEAST_TRAVEL)


def _log_odds(
    stamps: NDArray[np.float64], errors: NDArray[np.float64], turns: NDArray[np.float64]
) -> float:
    """Positive where the camera turned with the joint, and negative where against it."""
    if np.ptp(turns, axis=0).min() < LEAST_TRAVEL:
        return 0.0
    right, wrong = (_misfit(stamps, errors[:, None] + sign * turns) for sign in (1, -1))
    return math.log(wrong / right)


def _misfit(stamps: NDArray[np.float64], paths: NDArray[np.float64]) -> float:
    """The RMS distance from a smooth path, of the column that is nearest to one."""
    powers = np.vander(stamps - stamps.mean(), 3 if np.ptp(stamps) > STEADY else 2)
    residuals = paths - powers @ np.linalg.lstsq(powers, paths, rcond=None)[0]
    return math.hypot(float(residuals.std(axis=0).min()), NOISE)
