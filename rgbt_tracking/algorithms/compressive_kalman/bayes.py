"""The naive Bayes classifier (equation 2) and its update."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

# Features are standardised. The positives of one frame are nearly equal, and say little about how
# much the target will change by the next.
VARIANCE_FLOOR = 0.3
CLIP = 2.0


class NaiveBayes:
    """A Gaussian for each feature and class. Row 0 is the target's, and row 1 the background's."""

    def __init__(self, means: Floats, variances: Floats) -> None:
        self.means, self.variances = means, variances

    def update(self, means: Floats, variances: Floats, memory: float | Floats) -> None:
        change = means - self.means
        self.variances = memory * self.variances + (1 - memory) * (variances + memory * change**2)
        self.means = self.means + (1 - memory) * change

    def log_ratios(self, features: Floats) -> Floats:
        """Equation 2's terms, shape (features, samples)."""
        variances = (self.variances + np.float32(VARIANCE_FLOOR))[..., None]
        distances = (features - self.means[..., None]) ** 2 / variances
        return 0.5 * (distances[1] - distances[0] + np.log(variances[1] / variances[0]))
