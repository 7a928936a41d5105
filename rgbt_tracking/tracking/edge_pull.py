"""Draws a box toward its target's edges. The gradient template follows size well, but drifts."""

from __future__ import annotations

import math

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.region import Region, resized

EDGE_PULL = 0.22  # toward where the colour or heat ends, at each update
FIRST_LOOSENESS = 0.5  # the share of the first box's slack that is kept, as what the user meant
ASPECT_PULL = 0.03  # toward the first box's shape, which would else drift away within minutes


class EdgePull:
    """The offsets are `edge_offsets`."""

    def __init__(self, first: Box, first_offsets: Floats) -> None:
        self._first, self._first_offsets = first, first_offsets
        self._off_center = 0j  # from the box to where its edges put the target, in boxes

    def resize(self, motion: Motion, offsets: Floats, mode: str) -> None:
        pulls = EDGE_PULL * (offsets - FIRST_LOOSENESS * self._first_offsets)
        left, right, top, bottom = pulls.tolist()
        self._off_center = complex(right - left, bottom - top) / 2
        drift = math.log(motion.width / motion.height * self._first.height / self._first.width)
        wider, taller = left + right, 0.7 * (top + bottom)
        scale, aspect = (wider + taller) / 2, (wider - taller) / 2 - ASPECT_PULL * drift
        motion.width, motion.height = resized(motion.width, motion.height, scale, aspect, mode)

    def take_shift(self, box: Box) -> complex:
        """The move waits for the next update, as the models undo one that they haven't learned."""
        shift, self._off_center = Region.around(box, 0).offset(self._off_center), 0j
        return shift
