"""What the tracking layer asks of an algorithm.

A window is one camera's 8-bit (height, width, channels) picture, warped so that the target spans
BOX x BOX cells. Channel 0 is brightness. A camera with nothing to show gives None.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

BOX = 16

Floats = NDArray[np.float32]
Window = NDArray[np.uint8]
Windows = Sequence["Window | None"]


class Scores(NamedTuple):
    """Entry (row, column) scores the box whose corner is that cell of the window.

    The target as it was learned scores about 1 more than the background.
    """

    fused: Floats
    by_camera: list[Floats | None]


class Algorithm(Protocol):
    detail: int  # window pixels along a cell's side
    precision: float  # from 0 to 1: how far its peak is trusted over a finer fit nearby

    @property
    def camera_priors(self) -> Sequence[float]:
        """The paper's own weight for each camera."""

    @property
    def patch_weights(self) -> Floats | None:
        """How much each part of the box belongs to the target, if the algorithm knows."""

    def score(self, windows: Windows, weights: Sequence[float]) -> Scores:
        """Score every box in the windows. `weights` sum to 1 over the cameras that have one."""

    def learn(self, windows: Windows, weights: Sequence[float]) -> None:
        """Learn from windows that have the target in their centre."""

    def forget(self, camera: int) -> None:
        """Make that camera's next update its first."""
