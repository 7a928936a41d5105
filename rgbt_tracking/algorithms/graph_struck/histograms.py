"""Colour and gradient histograms of every patch in a window.

A pixel's votes for 8 bins are the 8 bytes of one uint64, so one look-up bins a pixel and one
addition sums all bins. A pixel casts 15 votes at most, so a patch's 16 never overflow a byte.
Levels vary slowly, so the mean of a cell's four pixels votes for them all.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.algorithms.interpolation import STRIDE

BINS = 8
GRID = BOX // STRIDE  # patches along the box's side
VOTES = 15
FULL_BIN = (16 * VOTES) ** 0.5  # a feature's largest value
STRONG_EDGE = 32.0  # grey levels across two pixels
EDGE_GAIN = 2.5  # of a gradient bin against a level bin


def _packed_votes(position: NDArray[np.float64], votes: NDArray[np.float64]) -> NDArray[np.uint64]:
    """Split votes between the two bins on either side of a position, which wraps at BINS."""
    lower = np.floor(position)
    upper_votes = np.rint(votes * (position - lower))
    table = np.zeros((position.size, BINS), np.uint8)
    rows = np.arange(position.size)
    table[rows, lower.astype(int) % BINS] = np.rint(votes) - upper_votes
    table[rows, (lower.astype(int) + 1) % BINS] = upper_votes
    return table.view(np.uint64).ravel()


def _level_votes() -> NDArray[np.uint64]:
    position = np.clip((np.arange(256) + 0.5) * BINS / 256 - 0.5, 0, BINS - 1)
    return _packed_votes(position, np.full(256, 4.0 * VOTES))


def _gradient_votes() -> NDArray[np.uint64]:
    """Indexed by 256 * (dy + 128) + (dx + 128)."""
    dy, dx = np.mgrid[-128:128, -128:128].reshape(2, -1)
    strength = np.minimum(np.hypot(dx, dy) / STRONG_EDGE, 1)
    return _packed_votes(np.arctan2(dy, dx) * BINS / np.pi, VOTES * strength)


_LEVEL_VOTES = _level_votes()
_GRADIENT_VOTES = _gradient_votes()


def histogram_lattice(window: Window) -> Floats:
    """Shape (rows, columns, features): the window in patches of 4 x 4 pixels.

    Features are square roots of votes, so a dot product is a Bhattacharyya coefficient.
    """
    height, width, channels = window.shape
    padded = cv2.copyMakeBorder(cv2.extractChannel(window, 0), 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
    dx = cv2.addWeighted(padded[1:-1, 2:], 1, padded[1:-1, :-2], -1, 128)
    dy = cv2.addWeighted(padded[2:, 1:-1], 1, padded[:-2, 1:-1], -1, 128)
    gradients = _GRADIENT_VOTES.take(np.asarray(cv2.merge([dx, dy])).view("<u2")[..., 0])
    votes = np.empty((channels + 1, height // 2, width // 2), np.uint64)
    rows = gradients[::2] + gradients[1::2]
    np.add(rows[:, ::2], rows[:, 1::2], out=votes[0])
    cells = np.atleast_3d(np.asarray(cv2.resize(window, (width // 2, height // 2)), np.uint8))
    _LEVEL_VOTES.take(cells.transpose(2, 0, 1), out=votes[1:], mode="clip")
    rows = votes[:, ::2] + votes[:, 1::2]
    patches = np.empty((height // 4, width // 4, channels + 1), np.uint64)
    np.add(rows[..., ::2], rows[..., 1::2], out=patches.transpose(2, 0, 1))
    shares = patches.view(np.uint8).astype(np.float32)
    return np.sqrt(shares, out=shares)


def feature_gains(features: int) -> Floats:
    """What a lattice's features are multiplied by; it is cheaper to scale the filters."""
    return np.where(np.arange(features) < BINS, EDGE_GAIN, 1).astype(np.float32)


def patches_at(
    lattice: Floats, row: int, column: int, ring: int = 0, steps: tuple[int, int] = (1, 1)
) -> Floats:
    """Shape (patches, features): the box at a lattice cell, with `ring` more patches all round.

    Where the lattice has overlapping patches, `steps` lead to the next one across and down.
    """
    (across, down), last = steps, GRID + ring
    block = lattice[
        row - ring * down : row + last * down : down,
        column - ring * across : column + last * across : across,
    ]
    return block.reshape(-1, lattice.shape[2])


def correlate(lattice: Floats, patch_filters: Floats, steps: tuple[int, int] = (1, 1)) -> Floats:
    """The dot product of every box's patches with `patch_filters`, shape (patches, features)."""
    rows, columns, features = lattice.shape
    responses = patch_filters @ lattice.reshape(-1, features).T
    (across, down), item = steps, responses.itemsize
    plane, line = rows * columns * item, columns * item
    # Whole lattice rows are summed, as one long run is faster than many short ones.
    length, reach = (rows - (GRID - 1) * down) * columns, (GRID - 1) * across
    strides = (GRID * plane + down * line, plane + across * item, item)
    shifted = np.ndarray((GRID, GRID, length - reach), responses.dtype, responses, 0, strides)
    sums = np.empty(length, responses.dtype)
    shifted.sum(axis=(0, 1), out=sums[: length - reach])
    return sums.reshape(-1, columns)[:, : columns - reach]
