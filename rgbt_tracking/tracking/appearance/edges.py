"""Where the target's colour or heat ends on each side of its box."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats

MARGIN = BOX // 2  # cells around the box in a crop
SIDE = BOX + 2 * MARGIN

_CELLS = np.arange(SIDE)
_INSIDE = (abs(_CELLS - (SIDE - 1) / 2) < 6) / 12
_OUTSIDE = (abs(_CELLS - (SIDE - 1) / 2) > 10) / 12
_MOVES = np.arange(-4, 7)  # of an edge, outward, in cells
# Column k sums a profile over the cells that one edge's kth move encloses, less the edge's level,
# which is halfway from the surroundings' likelihood to the target's.
_ENCLOSED = np.hstack(
    [_CELLS[:, None] >= MARGIN - _MOVES, _CELLS[:, None] < MARGIN + BOX + _MOVES]
).astype(float)
_ENCLOSED -= np.outer((_INSIDE + _OUTSIDE) / 2, _ENCLOSED.sum(axis=0))


def edge_offsets(likelihood: Floats) -> Floats:
    """How far the left, right, top and bottom edge should move out, in boxes.

    They are smaller where the likelihood hardly tells the target from its surroundings.
    """
    inner = slice(MARGIN, -MARGIN)
    bands = np.array([likelihood[inner], likelihood.T[inner]]).reshape(2, 4, -1, SIDE).mean(axis=2)
    profiles = bands.max(axis=1)  # so that a head or a leg holds the edge out
    contrast = np.maximum(profiles @ (_INSIDE - _OUTSIDE), 0)[:, None]
    gains = (profiles @ _ENCLOSED / (contrast + 0.1)).reshape(2, 2, -1)
    odds = np.exp(1.2 * (gains - gains.max(axis=2, keepdims=True)) - _MOVES**2 / 18)
    return np.ravel(odds @ _MOVES / odds.sum(axis=2) * np.tanh(3 * contrast) / BOX)
