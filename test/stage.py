"""Small scripted scenes with ground truth, for tests of the tracking layer."""

from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from rgbt_tracking import Box, State, Tracker
from rgbt_tracking.box import overlap

RATE = 30
RED, GREEN, BLUE, GREY = (40, 40, 210), (50, 180, 50), (200, 90, 30), (70, 70, 70)
both_algorithms = pytest.mark.parametrize("algorithm", ["graph_struck", "compressive_kalman"])


def texture(size, channels, seed, grain=8):
    """Smooth clutter of zero mean and about unit spread."""
    shape = (size[1] // grain + 2, size[0] // grain + 2, channels)
    coarse = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC).reshape(size[1], size[0], -1)


@dataclass
class Figure:
    """A patterned oval. Figures of one seed differ in nothing but colour."""

    box: Box
    color: tuple = RED
    heat: float = 30400
    seed: int = 7
    parallax: float = 0

    def draw(self, color, thermal):
        pattern = texture((32, 32), 1, self.seed)
        oval = cv2.circle(np.zeros((32, 32), np.float32), (16, 16), 17, 1.0, -1)
        sprites = (self.color + 22 * pattern, self.heat + 70 * pattern)
        for image, sprite, shift in zip((color, thermal), sprites, (0, self.parallax)):
            x, y, width, height = self.box
            margin = 2 + max(width, height) / 32
            left, top = max(int(x + shift - margin), 0), max(int(y - margin), 0)
            right, bottom = int(x + shift + width + margin), int(y + height + margin)
            region = image[top : max(bottom, 0), left : max(right, 0)]
            if not region.size:
                continue
            place = np.array([[width / 32, 0, x + shift - left], [0, height / 32, y - top]])
            place[:, 2] += (place.diagonal() - 1) / 2
            layers = np.dstack([sprite * oval[..., None], oval]).astype(np.float32)
            layers = cv2.warpAffine(layers, place, region.shape[1::-1])
            region *= 1 - layers[..., -1:]
            region += layers[..., :-1]


class Stage:
    """A cluttered backdrop: BGR colour, and thermal in hundredths of a kelvin."""

    def __init__(self, size=(320, 240), seed=0, noise=1.0, grain=8):
        self.size = size
        self._color = (
            120 + 22 * texture(size, 1, seed, grain) + 7 * texture(size, 3, seed + 1, grain)
        )
        self._thermal = 29600 + 80 * texture(size, 1, seed + 2, 2 * grain)
        self._random = np.random.default_rng(seed)
        noise = noise * self._random.normal(size=(size[1] + 64, size[0], 4)).astype("f4")
        noise = np.hstack([noise, noise])  # each frame takes a window of it, which wraps around
        self._noises = 2 * noise[..., :3], 5 * noise[..., 3:]

    def show(self, *figures, wall=None):
        """Later figures stand in front, and the backdrop's columns `wall` in front of all."""
        color, thermal = self._color.copy(), self._thermal.copy()
        for figure in figures:
            figure.draw(color, thermal)
        if wall:
            color[:, wall], thermal[:, wall] = self._color[:, wall], self._thermal[:, wall]
        width, height = self.size
        top, left = self._random.integers(64), width - self._random.integers(width)
        for image, noise in zip((color, thermal), self._noises):
            image += noise[top : top + height, left : left + width]
        return color.clip(0, 255, out=color).astype(np.uint8), thermal[..., 0].astype(np.uint16)


def walk(frame, start=(30, 100), step=(1.5, 0), size=(26, 44)):
    return Box(start[0] + step[0] * frame, start[1] + step[1] * frame, *size)


def follow(algorithm, frames, box, settings=None):
    """A track for each (colour, thermal) frame."""
    tracker = Tracker(algorithm, settings)
    return [
        tracker.update(*images, index / RATE) if index else tracker.start(*images, box)
        for index, images in enumerate(frames)
    ]


def holds(track, box, least=0.5):
    return track.state is State.TRACKING and overlap(track.box, box) > least


def wrongly_tracking(tracks, boxes):
    """The frames that claim to track while the box is off the target, or there is none."""
    return [
        frame
        for frame, (track, box) in enumerate(zip(tracks, boxes))
        if track.state is State.TRACKING and (box is None or overlap(track.box, box) < 0.2)
    ]


def teach(algorithm, windows, weights):
    for step in algorithm.learn(windows, weights):
        step()
