"""The naive Bayes classifier (equation 2) and its update."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats


class Gaussians(NamedTuple):
    """One for each class and feature. Row 0 is the target's, and row 1 the background's."""

    means: Floats
    variances: Floats

    def updated(self, seen: Gaussians, memory: float) -> Gaussians:
        change = seen.means - self.means
        return Gaussians(
            self.means + (1 - memory) * change,
            memory * self.variances + (1 - memory) * (seen.variances + memory * change**2),
        )

    def log_ratios(self, features: Floats) -> Floats:
        """H, for each column of `features`."""
        precisions = 1 / self.variances
        pulls = self.means * precisions
        constants = (self.means * pulls + np.log(self.variances)).sum(axis=1)
        squares = (precisions[1] - precisions[0]) @ (features * features)
        linear = (pulls[0] - pulls[1]) @ features
        return np.asarray(linear + 0.5 * (squares + (constants[1] - constants[0])))
