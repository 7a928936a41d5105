"""The signatures that the target has had, and those of things that are known not to be it."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

STORED_LOOKS = 8
DISTRACTORS = 24
# Where boxes beside the target are sampled, in box widths and heights.
SURROUNDINGS = 1.2, -1.2, 1j, -1j, 2.5, -2.5
REFERENCE_TIME = 2.0  # seconds over which the reference is averaged, and between stored looks
_FIRST, _REFERENCE, _STORED = 0, 1, 2
_AROUND = _STORED + STORED_LOOKS
_OTHERS = _AROUND + len(SURROUNDINGS)


class GalleryCues(NamedTuple):
    """Hellinger distances from a signature: 0 for the same, and 1 for nothing in common."""

    to_oldest: float = 0.0  # the first look, or the oldest stored one if that is closer
    to_stored: float = 0.0  # the closest look
    to_surroundings: float = 0.0  # the closest box beside the target
    to_distractor: float = 0.0  # the closest one; 1 if there is none
    usual: float = 0.0  # the target's own distance from the reference
    strangeness: float = 0.0  # in the camera that objects most: how far beyond twice the usual


def blended(mean: Floats, signature: Floats, rate: float) -> Floats:
    """A running mean of unit rows. A row of zeros, on either side, leaves the other."""
    mixed = mean + np.float32(rate) * (signature - mean) + np.float32(1e-6) * (mean + signature)
    return np.asarray(mixed / np.sqrt(np.einsum("ij,ij->i", mixed, mixed) + 1e-30)[:, None])


def distances(products: Floats, shares: Floats) -> Floats:
    """From the dot products in each camera, shape (cameras, ...), over the cameras that know."""
    flat = products.reshape(len(products), -1)
    similarity = (shares @ flat) / (shares @ np.sign(flat) + 1e-9)
    return np.asarray(np.sqrt(np.abs(1 - similarity)).reshape(products.shape[1:]))


class Gallery:
    def __init__(self, signature: Floats) -> None:
        cameras, bins = signature.shape
        self._entries = np.zeros((cameras, _OTHERS + DISTRACTORS, bins), np.float32)
        self._entries[:, :_AROUND] = signature[:, None]
        self._slots: dict[int, int] = {}  # by tracklet, the oldest first
        self._usual = np.full(cameras, 0.25, np.float32)
        self._beside = 0
        self._age = 0.0
        self._stored = 0

    def compare(self, signatures: Floats, shares: Floats) -> list[GalleryCues]:
        """`signatures` has the shape (cameras, count, bins)."""
        products = signatures @ self._entries.transpose(0, 2, 1)
        apart, own = distances(products, shares), products[:, :, :_AROUND].max(axis=2)
        # While both cameras count, one may object alone: equally warm people differ in colour.
        counts = (own > 0) & (shares[:, None] > 0.32)
        excess = np.where(counts, np.sqrt(np.abs(1 - own)) - 2 * self._usual[:, None], -1).max(
            axis=0
        )
        usual = float(shares @ self._usual)
        return [
            GalleryCues(
                min(row[_FIRST], row[_STORED + self._stored % STORED_LOOKS]),
                min(row[:_AROUND]),
                min(row[_AROUND:_OTHERS]),
                min(row[_OTHERS:]),
                usual,
                worst,
            )
            for row, worst in zip(apart.tolist(), excess.tolist())
        ]

    def learn(self, signature: Floats, elapsed: float) -> None:
        """Take a signature that is surely the target's."""
        entries = self._entries
        for camera, row in enumerate(signature):
            if not entries[camera, _FIRST, -1]:
                entries[camera, :_AROUND] = row  # a camera that came late
        self._age += elapsed
        rate = elapsed / min(self._age + REFERENCE_TIME / 4, REFERENCE_TIME)
        own = np.einsum("ij,ij->i", entries[:, _REFERENCE], signature)
        self._usual += np.sign(own) * rate * (np.sqrt(np.abs(1 - own)) - self._usual)
        entries[:, _REFERENCE] = reference = blended(entries[:, _REFERENCE], signature, rate)
        if self._age > (self._stored + 0.5) * REFERENCE_TIME:
            entries[:, _STORED + self._stored % STORED_LOOKS] = reference
            self._stored += 1

    def renew(self, camera: int, row: Floats) -> None:
        """That camera's signatures no longer hold, as after the lights were switched."""
        self._entries[camera, :_AROUND], self._entries[camera, _AROUND:] = row, 0

    def note_surroundings(self, signatures: Floats) -> None:
        for signature in signatures:
            self._entries[:, _AROUND + self._beside % len(SURROUNDINGS)] = signature
            self._beside += 1

    def note_distractor(self, tracklet: int, signature: Floats) -> None:
        slots = self._slots
        if tracklet not in slots and len(slots) == DISTRACTORS:
            del slots[next(iter(slots))]
        unused = (slot for slot in itertools.count(_OTHERS) if slot not in slots.values())
        free = slots.pop(tracklet, None) or next(unused)
        slots[tracklet], self._entries[:, free] = free, signature

    def acquit(self, tracklet: int) -> None:
        """That distractor has turned out to be the target."""
        if slot := self._slots.pop(tracklet, None):
            self._entries[:, slot] = 0
