"""One camera's features, and what they are like on the target and on the background."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.bayes import Gaussians
from rgbt_tracking.algorithms.compressive_kalman.features import RectangleFeatures
from rgbt_tracking.algorithms.compressive_kalman.fusion import feature_likelihoods
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Floats, Window

FIRST_SHARE = 0.25  # of the target's mean stays the first frame's, against drift
NOISE = 6.0  # window levels; a feature that varies less isn't amplified


@lru_cache(maxsize=64)
def _class_shares(rows: int, columns: int) -> Floats:
    """Shape (boxes, 2). The central box is the target; those clear of it are the background."""
    y, x = np.mgrid[:rows, :columns].reshape(2, -1)
    distance = np.hypot(y - rows // 2, x - columns // 2)
    members = np.column_stack([distance == 0, distance >= 2])
    return np.asarray(members / members.sum(axis=0), np.float32)


class CameraFeatures:
    """Features come out standardised: the background is 0 +- 1, and the first target positive.

    Two cameras' features can then be added without one drowning or cancelling the other.
    """

    def __init__(self, window: Window, settings: CompressiveKalmanSettings) -> None:
        self._settings = settings
        self._features = RectangleFeatures(settings.features, window.shape[2], settings.seed)
        self._raw = _statistics(self._features.measure(window))
        self._first_target = self._last_target = self._raw.means[0]
        self._signs = np.copysign(np.float32(1), self._raw.means[0] - self._raw.means[1])
        self._restandardise(self._raw)

    def measure(self, window: Window) -> Floats:
        """Shape (features, rows, columns)."""
        return self._standardised(self._features.measure(window))

    def learn(self, window: Window) -> Floats:
        """Update the statistics, and return the window's features."""
        raw = self._features.measure(window)
        seen = _statistics(raw)
        self._raw = self._raw.updated(seen, self._settings.memory)
        self._restandardise(seen)
        return self._standardised(raw)

    def nearness(self, features: Floats) -> Floats:
        """For each column of `features`: 1 at the target's mean, and about 0 on background."""
        target = self.classes.means[0]
        misses = features - target[:, None]
        return np.asarray(1 - np.sqrt(np.einsum("ij,ij->j", misses, misses) / self._usual_miss))

    def _restandardise(self, seen: Gaussians) -> None:
        recent, variances = self._raw
        means = np.array([recent[0] + FIRST_SHARE * (self._first_target - recent[0]), recent[1]])
        self._gain = gain = self._signs / (np.sqrt(variances[1]) + NOISE)
        self.classes = Gaussians((means - means[1]) * gain, variances * (gain * gain))
        target = self.classes.means[0]
        self._usual_miss = float(target @ target + self.classes.variances[1].sum()) + 1
        change = (seen.means[0] - self._last_target) * gain
        self.likelihoods = feature_likelihoods(change, self._settings.likelihood_slope)
        self._last_target = seen.means[0]

    def _standardised(self, raw: Floats) -> Floats:
        return np.asarray((raw - self._raw.means[1, :, None, None]) * self._gain[:, None, None])


def _statistics(features: Floats) -> Gaussians:
    shares = _class_shares(*features.shape[1:]).T
    columns = features.reshape(len(features), -1).T
    means = shares @ columns
    return Gaussians(means, np.maximum(shares @ (columns * columns) - means * means, 0))
