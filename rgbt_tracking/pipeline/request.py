"""How an operator or a detector picks a target."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Camera, Size

_HINT = "for 0-1 coordinates, set `normalized` in a start_track request"


class Origin(Enum):
    """Who asks for a start. The values begin a line in the log."""

    REQUEST = "A request"
    CLICK = "A click"
    LOCK_ON = "lock_on"
    DETECTOR = "The detector"
    INITIAL_BOX = "initial_box"
    NEW_ALGORITHM = "The change of algorithm"


@dataclass(frozen=True)
class StartRequest:
    """A box, or a point that grows into a box around the object under it."""

    box: Box | None = None
    point: tuple[float, float] | None = None
    camera: Camera = Camera.COLOR  # whose pixels and clock
    normalized: bool = False  # coordinates run from 0 to 1 across the image
    stamp_ns: int = 0  # of the frame that was seen; 0 is the newest
    track_id: int = 0  # a running target to re-anchor; 0 starts a new one
    primary: bool = False
    origin: Origin = Origin.REQUEST

    def in_pixels(self, size: Size) -> Box | tuple[float, float]:
        """The box or the point, in an image of this size."""
        across, down = size if self.normalized else (1, 1)
        if self.box is not None and self.point is None:
            x, y, width, height = self.box
            if self.normalized and max(abs(x), abs(y), width, height) > 2:
                raise InputError(f"the box {_listed(self.box)} is not in 0-1 coordinates")
            if not self.normalized and min(width, height) > 0 and max(self.box) <= 1:
                raise InputError(f"the box {_listed(self.box)} is within one pixel; {_HINT}")
            return Box(x * across, y * down, width * across, height * down)
        if self.point is None or self.box is not None:
            raise InputError("a start request takes either a box or a point")
        x, y = self.point[0] * across, self.point[1] * down
        if not (math.isfinite(x + y) and 0 <= x <= size[0] and 0 <= y <= size[1]):
            extent = "0-1 range" if self.normalized else f"{size[0]}x{size[1]} image"
            raise InputError(f"the point {_listed(self.point)} is outside the {extent}")
        if not self.normalized and 0 < max(x, y) <= 1:
            raise InputError(f"the point {_listed(self.point)} is in the corner pixel; {_HINT}")
        return x, y


def _listed(numbers: tuple[float, ...]) -> str:
    return ",".join(f"{number:g}" for number in numbers)
