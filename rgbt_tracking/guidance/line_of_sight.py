"""Filters the direction to the target, with the gimbal's and the base's turns taken out."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.guidance.angles import wrapped
from rgbt_tracking.locating.bearing import Bearing

DELAYS = np.arange(-15, 31) / 100  # s by which a stamp may trail the exposure
DELAY_MEMORY = 10.0  # s
DELAY_DOUBT = math.radians(10) ** 2  # rad^2 of evidence for each s^2 away from the stamps
DOUBTS = DELAY_DOUBT * DELAYS**2
FIRST_SPREAD = np.diag([1.0, 60.0, 200.0]) ** 2  # of angle, rate, acceleration, in units of noise
SETTLE = 1.0  # s for which a target keeps up an acceleration
JUMP = math.radians(8)  # a larger surprise is a new box, not a movement


def aim_at(bearing: Bearing, gimbal: ArrayLike) -> NDArray[np.float64]:
    """The pan and tilt that centre what a camera sees at `bearing`, for each of its own."""
    (right, down, forward), (pan, tilt) = bearing.point_at(1.0), np.transpose(gimbal)
    cos, sin = np.cos(tilt), np.sin(tilt)
    ahead, up = down * sin + forward * cos, forward * sin - down * cos
    return np.array([pan + np.arctan2(-right, ahead), np.arctan2(up, np.hypot(right, ahead))]).T


class LineOfSight:
    """A Kalman filter on both angles, which also finds how late the images' stamps are.

    Many drivers stamp a frame when it arrives. The gimbal's own turns then leak into the target's
    path, and feed-forward makes them ring. So one filter runs for each of `DELAYS`, and the one
    that has been least surprised is believed.
    """

    def __init__(self) -> None:
        self.stamp: float | None = None
        self._states = np.zeros((len(DELAYS), 3, 2))  # angle, rate, acceleration; pan, tilt
        self._spread = FIRST_SPREAD
        self._surprises = np.zeros(len(DELAYS))
        self.likeliest = int(DOUBTS.argmin())  # the index of the delay that is believed

    @property
    def delay(self) -> float:
        return float(DELAYS[self.likeliest])

    def forget_target(self) -> None:
        self.stamp = None

    def update(self, stamp: float, aims: NDArray[np.float64], agility: float) -> None:
        """`aims` are the two angles to the target, had the image been taken at each of `DELAYS`."""
        step, self.stamp = None if self.stamp is None else stamp - self.stamp, stamp
        if step is None:
            self._states[:], self._spread = 0, FIRST_SPREAD
            self._states[:, 0] = aims
            return
        motion = _motion(step)
        self._states = motion @ self._states
        surprise = wrapped(aims - self._states[:, 0])
        squares = (surprise**2 * (math.cos(aims[self.likeliest, 1]) ** 2, 1)).sum(axis=1)
        if squares.min() > JUMP**2:
            self._states[:, 0] += surprise
            return
        jerk = np.array([step**2 / 6, step / 2, 1])
        spread = motion @ self._spread @ motion.T + jerk[:, None] * jerk * (agility**6 * step / 30)
        gains = spread[0] / (spread[0, 0] + 1)
        self._spread = spread - gains[:, None] * spread[0]
        self._states += gains[:, None] * surprise[:, None]
        self._surprises = self._surprises * math.exp(-step / DELAY_MEMORY) + squares
        self.likeliest = int((self._surprises + DOUBTS).argmin())

    def at(self, stamp: float) -> NDArray[np.float64]:
        """Angle, rate and acceleration in rows; pan and tilt in columns."""
        assert self.stamp is not None
        return np.asarray(_motion(stamp - self.stamp + self.delay) @ self._states[self.likeliest])


def _motion(step: float) -> NDArray[np.float64]:
    kept = math.exp(-step / SETTLE)
    rate = SETTLE * (1 - kept)
    return np.array([[1, step, SETTLE * (step - rate)], [0, 1, rate], [0, 0, kept]])
