"""Extrapolates a hidden target's path in the world from its last sightings."""

from __future__ import annotations

from collections import deque

import numpy as np

from rgbt_tracking.world.pose import Array

MEMORY = 0.8  # s; an occluder drags the last few boxes
SHORTEST = 0.2  # s of sightings that give a velocity


class Trajectory:
    """A straight line through its places, or where it has no range, through its directions."""

    def __init__(self) -> None:
        self._sightings: deque[tuple[float, Array, Array, float | None]] = deque()

    def __bool__(self) -> bool:
        return bool(self._sightings)

    def add(self, stamp: float, origin: Array, direction: Array, distance: float | None) -> None:
        self._sightings.append((stamp, origin, direction, distance))
        while self._sightings[0][0] < stamp - MEMORY:
            self._sightings.popleft()

    def directions(self, stamps: Array, origins: Array) -> Array:
        """Toward the target at each stamp, from each origin."""
        path = [(t, origin + far * way) for t, origin, way, far in self._sightings if far]
        if len(path) <= len(self._sightings) / 2:
            path, origins = [(t, way) for t, _, way, _ in self._sightings], np.zeros(3)
        times, points = (np.array(column) for column in zip(*path))
        if np.ptp(times) < SHORTEST:
            return np.broadcast_to(points[-1] - origins, (len(stamps), 3))
        velocity, place = np.polyfit(times - times[-1], points, 1)
        return np.asarray(place + np.outer(stamps - times[-1], velocity) - origins)
