"""What the tracking layer asks of an algorithm.

A window is one camera's 8-bit (height, width, channels) picture, warped so that the target spans
BOX x BOX cells. Channel 0 is brightness. A camera with nothing to show gives None.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

BOX = 16

Floats = NDArray[np.float32]
Numbers = NDArray[Any]  # the published trackers need double precision
Window = NDArray[np.uint8]
Windows = Sequence["Window | None"]
Step = Callable[[], None]


def present(windows: Windows) -> dict[int, Window]:
    """The windows that there are, by camera."""
    return {camera: window for camera, window in enumerate(windows) if window is not None}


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

    def learn(self, windows: Windows, weights: Sequence[float]) -> list[Step]:
        """Begin to learn from windows that have the target in their centre.

        Returns the rest of the work, in order, so that later frames can share it.
        """

    def forget(self, camera: int) -> None:
        """Make that camera's next update its first."""


class PublishedAlgorithm(Protocol):
    """A tracker as its paper has it, which needs nothing around it but windows.

    These windows are the camera's plain levels. The box lies in the centre, `size` pixels large,
    with `margin` more on each side.
    """

    size: tuple[int, int]  # width, height
    margin: int
    confidence: float  # in the last box, from 0 to 1; a half is the paper's own threshold
    camera_weights: Numbers

    @property
    def patch_weights(self) -> Floats | None:
        """How much each part of the box belongs to the target, if the algorithm knows."""

    def search(self, windows: Windows) -> tuple[int, int]:
        """The best box's shift from the centre, in window pixels across and down."""

    def best_scale(self, windows_at: Callable[[float], Windows]) -> float:
        """What to multiply the box's size by. `windows_at` cuts the box at any such factor."""

    def learn(self, windows: Windows) -> None:
        """Learn from windows that have the target in their centre."""
