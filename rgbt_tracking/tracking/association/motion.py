"""A target's motion against the background, in real time. Points are x + iy in track pixels."""

from __future__ import annotations

import math

from rgbt_tracking.rig.pair import Size
from rgbt_tracking.tracking.region import side

VELOCITY_TIME = 0.4  # seconds over which velocity is averaged
COAST_DECAY = 3.0  # seconds in which an unseen target's velocity fades
FIRST_SURPRISE = 0.3  # target sides
SURPRISE_RATE = 0.1
LEAST_DOUBT = 0.15  # target sides
DOUBT_GROWTH = 1.1  # target sides for each second unseen
JUMP = 2.0  # target sides; the path to a sighting further off says nothing about velocity


class Motion:
    def __init__(self, center: complex, follows_velocity: bool = True) -> None:
        self.center = center
        self.velocity = 0j
        self.unseen = 0.0  # seconds since the last correction
        self._camera_velocity = 0j
        self._follows_velocity = follows_velocity
        self._age = 0.0
        self._surprise = FIRST_SURPRISE  # the prediction's usual error

    @property
    def image_velocity(self) -> complex:
        return self.velocity + self._camera_velocity

    @property
    def doubt(self) -> float:
        """How far from the prediction the target may well be, in its own sides."""
        return LEAST_DOUBT + 2 * self._surprise + DOUBT_GROWTH * self.unseen

    def predict(self, elapsed: float, camera_shift: complex, frame: Size) -> None:
        if self.unseen:
            self.velocity *= math.exp(-elapsed / COAST_DECAY)
        self.unseen += elapsed
        self._age += elapsed
        gain = _gain(elapsed, min(VELOCITY_TIME, self._age))
        self._camera_velocity += gain * (camera_shift / elapsed - self._camera_velocity)
        moved = self.center + camera_shift + self._follows_velocity * self.velocity * elapsed
        self.center = complex(min(max(moved.real, 0), frame[0]), min(max(moved.imag, 0), frame[1]))

    def correct(self, center: complex, size: complex, staleness: float = 0.0) -> None:
        """Take a sighting from images that were `staleness` seconds old."""
        error = center - self.center
        surprise = abs(error) / side(size)
        if surprise > JUMP:
            self.velocity, self._age, self._surprise = 0j, 0.0, FIRST_SURPRISE
        else:
            missed = error if self._follows_velocity else error - self.velocity * self.unseen
            # A stale image is read through the velocity, so a quick gain would feed on itself.
            smoothing = min(VELOCITY_TIME, self._age) + 2 * abs(staleness)
            self.velocity += _gain(self.unseen, smoothing) * missed / self.unseen
            self._surprise += SURPRISE_RATE * (min(surprise, 1) - self._surprise)
        self.center, self.unseen = center, 0.0


def _gain(elapsed: float, smoothing: float) -> float:
    return 1 - math.exp(-elapsed / smoothing)
