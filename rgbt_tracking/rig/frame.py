"""One camera's image, as it arrived."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rgbt_tracking.rig.pair import Camera, Image


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera's image, with its stamp and its time of arrival.

    `image` is as in `Pair`. `stamp_ns` is on the camera's own clock. `received` is the arrival time
    in seconds, on any clock that both cameras' frames share. `encoding` is what the message called
    its pixels; a file's frames have none.
    """

    camera: Camera
    image: Image
    stamp_ns: int
    received: float
    frame_id: str = ""
    encoding: str = ""


def stamp_ns_of(stamp: Any) -> int:
    """A `builtin_interfaces/Time` in nanoseconds."""
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)
