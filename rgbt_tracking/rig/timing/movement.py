"""Where and when each camera sees movement, and how well the two agree at each time offset."""

from __future__ import annotations

from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.rig.geometry.mapping import Matrix, scaling, warped
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Image, size_of

MAP_SIZE = (48, 36)
SAMPLED_SIZE = (96, 72)
SPACING = (0.06, 0.09)  # s between the frames that are looked at, by camera
BASELINE = 0.09  # s, at least, between two frames that are compared
LONGEST_BASELINE = 0.5
MEMORY = 4.0  # s
SLOTS = (64, 40)


class Changes:
    """One camera's recent maps of what changed, in a ring. Each has unit length."""

    def __init__(self, slots: int) -> None:
        self.maps = np.zeros((slots, MAP_SIZE[0] * MAP_SIZE[1]), np.float32)
        self.times = np.full(slots, -np.inf)
        self.count = 0
        self.views: deque[tuple[float, Image]] = deque(maxlen=3)
        self._usual = np.zeros(self.maps.shape[1], np.float32)

    def add(self, time: float, view: Image) -> int | None:
        """The slot that this view's change went to; None if it has none."""
        earlier = [seen for seen in self.views if BASELINE <= time - seen[0] <= LONGEST_BASELINE]
        self.views.append((time, view))
        if not earlier:
            return None
        then, before = earlier[-1]
        change = cv2.subtract(view, before)
        change = cv2.absdiff(change, cv2.blur(change, (5, 5)))  # a gain step is no movement
        amount = cv2.norm(change, cv2.NORM_L1)
        if not 0 < amount < np.inf:
            return None
        pattern = np.sqrt(change.ravel() / np.float32(amount))
        self.count += 1
        # What always flickers, such as leaves and edges, says nothing about time.
        self._usual += (pattern - self._usual) / min(self.count, len(self.times))
        pattern -= self._usual
        length = cv2.norm(pattern)
        if length < 1e-4:
            return None
        slot = self.count % len(self.times)
        np.divide(pattern, length, out=self.maps[slot])
        self.times[slot] = (time + then) / 2
        return slot


class Movement:
    """Compares the two cameras' movement at each time offset.

    Times are in seconds, and an offset is a thermal time minus a colour time.
    """

    def __init__(self, registration: Registration | None) -> None:
        self._registration = registration
        self._changes = (Changes(SLOTS[0]), Changes(SLOTS[1]))
        self._likeness = np.zeros(SLOTS, np.float32)

    def add(self, camera: Camera, time: float, image: Image) -> bool:
        """Whether the frame brought new evidence."""
        own, other = self._changes[camera], self._changes[1 - camera]
        if own.views and time - own.views[-1][0] < SPACING[camera]:
            return False
        slot = own.add(time, self._view(camera, image))
        if slot is not None:
            likeness = self._likeness if camera == Camera.COLOR else self._likeness.T
            likeness[slot] = other.maps @ own.maps[slot]
        return slot is not None

    def likeness(self, offsets: Matrix) -> Matrix:
        """For each recent thermal change, how like the colour's it is at each offset, or NaN."""
        color, thermal = self._recent()
        if len(color) < 2:
            return np.empty((0, len(offsets)))
        wanted = self._changes[1].times[thermal, None] - offsets
        position = np.interp(wanted, self._changes[0].times[color], np.arange(len(color)), -1, -1)
        before = position.astype(int).clip(0, len(color) - 2)
        table = self._likeness[color][:, thermal]
        column = np.arange(len(thermal))[:, None]
        first, second = table[before, column], table[before + 1, column]
        return np.where(position < 0, np.nan, first + (second - first) * (position - before))

    def likeness_by_shift(self, offset: float) -> Image:
        """The mean likeness at this offset for every shift of the view; [0, 0] is no shift."""
        color, thermal = self._changes
        _, recent = self._recent()
        apart = np.abs(thermal.times[recent, None] - offset - color.times)
        nearest = zip(apart.argmin(axis=1), recent, apart.min(axis=1))
        slots = [(first, second) for first, second, gap in nearest if gap < SPACING[0]]
        slots = slots[:: len(slots) // 16 + 1]
        total = np.zeros(MAP_SIZE[::-1], np.float32)
        for first, second in slots:
            spectra = [
                cv2.dft(m.reshape(total.shape)) for m in (color.maps[first], thermal.maps[second])
            ]
            total += cv2.mulSpectrums(spectra[0], spectra[1], 0, conjB=True) / len(slots)
        return cv2.idft(total, flags=cv2.DFT_SCALE)

    def _recent(self) -> list[NDArray[np.intp]]:
        """Each camera's slots that are still remembered, oldest first."""
        orders = [(np.argsort(changes.times), changes.times) for changes in self._changes]
        return [order[times[order] > times[order[-1]] - MEMORY] for order, times in orders]

    def _view(self, camera: Camera, image: Image) -> Image:
        """What the thermal camera sees of the image, small. Its cost ignores the image's size."""
        registration = self._registration
        if (
            camera == Camera.COLOR
            and registration
            and registration.calibrated
            and registration.thermal_size
            and registration.color_size == size_of(image)
        ):
            matrix = scaling(registration.thermal_size, SAMPLED_SIZE) @ registration.matrix
            small = warped(image, matrix, SAMPLED_SIZE, flags=cv2.INTER_NEAREST)
        else:
            small = cv2.resize(image, SAMPLED_SIZE, interpolation=cv2.INTER_NEAREST)
        if small.ndim == 3:
            small = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        values = small.astype(np.float32)
        if small.dtype.kind == "f":
            values[~(np.abs(values) < 1e30)] = 0
        return cv2.resize(values, MAP_SIZE, interpolation=cv2.INTER_AREA)
