"""What the two cameras show at one moment."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.rig.geometry.attitude import Attitude

Image = NDArray[Any]
Size = tuple[int, int]  # width, height


class Camera(IntEnum):
    COLOR = 0
    THERMAL = 1


CAMERA_NAMES = "colour", "thermal"  # in prose, by `Camera`


@dataclass(frozen=True)
class Pair:
    """Each camera's image for the moment `stamp`, in seconds; None for a silent camera.

    `color` is 8-bit BGR or grey. `thermal` is at its native depth, in any unit. A lag is how many
    seconds before `stamp` that image was taken. Images are never written to.

    `detections` are a detector's boxes in track pixels, as rows of x, y, width, height and score;
    None means that it did not run. If they come late, `detected_in` is the pair that they are of.
    """

    color: Image | None
    thermal: Image | None
    stamp: float
    color_lag: float = 0.0
    thermal_lag: float = 0.0
    detections: ArrayLike | None = None
    detected_in: Pair | None = None
    attitude: Attitude | None = None  # at `stamp`, where TF gives it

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
