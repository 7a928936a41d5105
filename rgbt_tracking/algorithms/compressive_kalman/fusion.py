"""The time-space fusion of the cameras' features (equations 4 to 12)."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import DTypeLike

from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Floats


def feature_likelihoods(change: Floats, slope: float) -> Floats:
    """Equation 5, from rho: each feature's normalised change since the last update."""
    return np.exp(-slope * np.minimum(change * change, 1))


def spatial_coefficients(likelihoods: Floats, weights: Floats) -> Floats:
    """The diagonal of C_S (equation 6), from likelihoods of shape (cameras, features)."""
    weighted = likelihoods * weights[:, None]
    return np.ravel(weighted / weighted.sum(axis=0))


class TemporalFilter:
    """The Kalman filter on C_T.

    H is I (x) v_S and the noises are isotropic, so all rows of C_T share one small covariance.
    """

    def __init__(
        self, cameras: int, settings: CompressiveKalmanSettings, dtype: DTypeLike = np.float32
    ) -> None:
        self._settings = settings
        self.coefficients = np.tile(np.eye(settings.features, dtype=dtype), cameras)
        size = cameras * settings.features
        self.covariance = settings.initial_variance * np.eye(size, dtype=dtype)

    def update(self, spatial: Floats, measured: Floats) -> None:
        """Move C_T so that it maps the columns of `spatial` (v_S) to those of `measured` (v_F)."""
        self.covariance.flat[:: len(spatial) + 1] += self._settings.process_noise
        cross = self.covariance @ spatial
        doubt = spatial.T @ cross
        doubt.flat[:: len(doubt) + 1] += self._settings.measurement_noise
        gain = cv2.invert(doubt, flags=cv2.DECOMP_CHOLESKY)[1] @ cross.T
        self.coefficients += (measured - self.coefficients @ spatial) @ gain
        covariance = self.covariance - cross @ gain
        self.covariance = (covariance + covariance.T) / 2  # rounding must not build up
