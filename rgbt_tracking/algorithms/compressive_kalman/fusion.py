"""The time-space fusion of the cameras' features (equations 4 to 12)."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Floats


def feature_likelihoods(change: Floats, slope: float) -> Floats:
    """Equation 5, from each standardised feature's change since the last lesson."""
    return np.exp(-slope * np.minimum(change**2, 1))


def spatial_coefficients(likelihoods: Floats, weights: Floats) -> Floats:
    """The diagonal of C_S (equation 6), shape (cameras, features), scaled by camera weights."""
    weighted = likelihoods * weights[:, None]
    return np.asarray(weighted / weighted.sum(axis=0))


class TemporalFilter:
    """The Kalman filter on C_T.

    H is I (x) v_S and the noises are isotropic, so all rows of C_T share one small covariance.
    """

    def __init__(self, cameras: int, settings: CompressiveKalmanSettings) -> None:
        self._settings = settings
        self.coefficients = np.tile(np.eye(settings.features, dtype=np.float32), cameras)
        self._identity = np.eye(cameras * settings.features, dtype=np.float32)
        self.covariance = settings.initial_variance * self._identity

    def update(self, spatial: Floats, measured: Floats) -> None:
        """Move C_T so that it maps the columns of `spatial` (v_S) to those of `measured` (v_F)."""
        predicted = self.covariance + self._settings.process_noise * self._identity
        cross = predicted @ spatial
        innovation_covariance = spatial.T @ cross
        innovation_covariance.flat[:: spatial.shape[1] + 1] += self._settings.measurement_noise
        gain = cv2.invert(innovation_covariance, flags=cv2.DECOMP_CHOLESKY)[1] @ cross.T
        self.coefficients = self.coefficients + (measured - self.coefficients @ spatial) @ gain
        self.covariance = predicted - cross @ gain
        self.covariance = (self.covariance + self.covariance.T) / 2
