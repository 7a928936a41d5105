"""Estimates a target's velocity in the world, and how far it could have moved."""

from __future__ import annotations

import math

import numpy as np

from rgbt_tracking.rig.geometry.attitude import Cone
from rgbt_tracking.world.camera_pose import Position
from rgbt_tracking.world.pose import Array

AGILITY = 0.2  # of the top speed, by which the velocity wanders in a second
SIGMAS = 3.0
SLACK = 0.5  # m; a box slides this far over a person
SHORTEST = 0.3  # s of travel that are always allowed, so that a fast target can show its speed
FORGET_AFTER = 2.0  # s unseen, after which the old velocity says nothing


class MotionFilter:
    """A constant-velocity Kalman filter, of which only the velocity is reported.

    A pose's error and a range's last for many frames, so a filtered position would claim more
    precision than it has.
    """

    def __init__(self, stamp: float, position: Position, speed: float) -> None:
        self.stamp, self.last = stamp, position
        self._state = np.concatenate([position.point, np.zeros(3)])
        self._spread = np.diag([0, 0, 0, *[(speed / 2) ** 2] * 3])
        self._spread[:3, :3] = position.covariance

    @property
    def velocity(self) -> Array:
        return self._state[3:]

    @property
    def velocity_covariance(self) -> Array:
        return self._spread[3:, 3:]

    def reaches(self, stamp: float, position: Position, speed: float) -> bool:
        """Whether it could be there by then, gaining `speed` on its own, allowing for errors."""
        way = position.point - self.last.point
        length = math.hypot(*way)
        beyond = length - self._reach(stamp, speed)
        spread = float(way @ (position.covariance + self.last.covariance) @ way)
        return beyond <= 0 or bool(beyond * length <= SIGMAS * math.sqrt(max(spread, 0.0)))

    def seen_from(self, origin: Array, stamp: float, speed: float) -> Cone | None:
        """The directions in which it could be by then; None if it could be in any."""
        way = self.last.point - origin
        distance, reach = math.hypot(*way), self._reach(stamp, speed)
        aside = np.trace(self.last.covariance) - way @ self.last.covariance @ way / distance**2
        reach += SIGMAS * math.sqrt(max(float(aside), 0.0))
        return Cone(way / distance, math.asin(reach / distance)) if reach < distance else None

    def _reach(self, stamp: float, speed: float) -> float:
        return SLACK + (speed + math.hypot(*self.velocity)) * max(abs(stamp - self.stamp), SHORTEST)

    def continued(self, stamp: float, position: Position, speed: float) -> MotionFilter:
        """A new filter, with this sighting added."""
        motion, step = MotionFilter(stamp, position, speed), stamp - self.stamp
        if not 0 < step <= FORGET_AFTER:
            return motion
        transition = np.kron([[1, step], [0, 1]], np.eye(3))
        wander = np.kron([[step**3 / 3, step**2 / 2], [step**2 / 2, step]], np.eye(3))
        state = transition @ self._state
        spread = transition @ self._spread @ transition.T + (AGILITY * speed) ** 2 * wander
        gain = np.linalg.solve(spread[:3, :3] + position.covariance, spread[:3]).T
        motion._state = state + gain @ (position.point - state[:3])
        spread -= gain @ spread[:3]
        motion._spread = (spread + spread.T) / 2
        return motion
