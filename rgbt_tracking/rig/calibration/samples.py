"""A few moments spread over a recording of any length."""

from __future__ import annotations

import dataclasses
import math
from collections import deque
from dataclasses import dataclass

import cv2

from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image, Size, size_of
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.rig.timing.pairing import Pairer

MOST_SAMPLES = 40
LONGEST_SIDE = 1024
WAIT = 1.2  # s that a thermal frame waits for the colour frame of its moment
MOST_WAITING = 200


@dataclass(frozen=True)
class Sample:
    """A thermal picture, and the colour picture nearest to it by stamp and by arrival."""

    thermal: Image
    color: Image
    color_by_arrival: Image


class Sampler:
    """Keeps a few moments, spread over a recording.

    Pictures are 8-bit grey, and may be smaller than `sizes`, the cameras' own.
    """

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self.sizes: dict[Camera, Size] = {}
        self._pairer = Pairer()
        self._colors: deque[Frame] = deque(maxlen=MOST_WAITING)
        self._thermals: deque[Frame] = deque(maxlen=MOST_WAITING)
        self._count = 0
        self._stride = 1

    def add(self, frame: Frame) -> None:
        if self.sizes.setdefault(frame.camera, size_of(frame.image)) != size_of(frame.image):
            return
        while self._thermals and self._thermals[0].received < frame.received - WAIT:
            self._take(self._thermals.popleft())
        if frame.camera == Camera.COLOR:
            frame = dataclasses.replace(frame, image=_small_grey(frame.image))
            self._colors.append(frame)
            while self._colors[0].received < frame.received - 2 * WAIT:
                self._colors.popleft()
        else:
            self._thermals.append(frame)
        self._pairer.add(frame)

    def finish(self) -> None:
        while self._thermals:
            self._take(self._thermals.popleft())

    def _take(self, thermal: Frame) -> None:
        if not self._colors:
            return
        arrived = min(self._colors, key=lambda color: abs(color.received - thermal.received))
        if abs(arrived.received - thermal.received) > WAIT:
            return
        self._count += 1
        if (self._count - 1) % self._stride:
            return
        stamp_ns = thermal.stamp_ns - self._pairer.clock.offset_ns
        stamped = min(self._colors, key=lambda color: abs(color.stamp_ns - stamp_ns))
        picture = _small_grey(readable(thermal.image))
        self.samples.append(Sample(picture, stamped.image, arrived.image))
        if len(self.samples) > MOST_SAMPLES:
            self.samples, self._stride = self.samples[::2], self._stride * 2


def _small_grey(image: Image) -> Image:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
    factor = math.ceil(max(grey.shape) / LONGEST_SIDE)
    width, height = (max(1, side // factor) for side in size_of(grey))
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA) if factor > 1 else grey
