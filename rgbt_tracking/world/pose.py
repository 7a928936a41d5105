"""Where one frame lies in another."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Vector = tuple[float, float, float]

# Columns: the optical axes (right, down, forward) in a body frame (forward, left, up).
OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


@dataclass(frozen=True, eq=False)
class Pose:
    """Takes a point from the child frame to the parent: `rotation @ point + origin`.

    The guesses are how much of the pose was extrapolated, in radians and in metres.
    """

    rotation: Array = field(default_factory=lambda: np.eye(3))
    origin: Array = field(default_factory=lambda: np.zeros(3))
    guessed_turn: float = 0.0
    guessed_travel: float = 0.0

    def __matmul__(self, child: Pose) -> Pose:
        return Pose(
            self.rotation @ child.rotation,
            self.apply(child.origin),
            self.guessed_turn + child.guessed_turn,
            self.guessed_travel + child.guessed_travel,
        )

    def apply(self, point: ArrayLike) -> Array:
        return np.asarray(self.rotation @ np.asarray(point, np.float64) + self.origin)

    def inverse(self) -> Pose:
        back = self.rotation.T
        return Pose(back, -back @ self.origin, self.guessed_turn, self.guessed_travel)
