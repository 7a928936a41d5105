"""What the two cameras show at one moment."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

Image = NDArray[Any]
Size = tuple[int, int]  # width, height


class Camera(IntEnum):
    COLOR = 0
    THERMAL = 1


@dataclass(frozen=True)
class Pair:
    """Each camera's image for the moment `stamp`, in seconds; None for a silent camera.

    `color` is 8-bit BGR or grey. `thermal` is at its native depth, in any unit. A lag is how many
    seconds before `stamp` that image was taken. Images are never written to.
    """

    color: Image | None
    thermal: Image | None
    stamp: float
    color_lag: float = 0.0
    thermal_lag: float = 0.0

    @property
    def images(self) -> tuple[Image | None, Image | None]:
        """Indexed by `Camera`."""
        return self.color, self.thermal

    @property
    def lags(self) -> tuple[float, float]:
        """Indexed by `Camera`."""
        return self.color_lag, self.thermal_lag


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]
