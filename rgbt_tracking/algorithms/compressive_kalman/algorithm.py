"""Compressive Kalman for any number of cameras."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.bayes import NaiveBayes
from rgbt_tracking.algorithms.compressive_kalman.features import RectangleFeatures
from rgbt_tracking.algorithms.compressive_kalman.fusion import TemporalFilter, feature_likelihoods, spatial_coefficients
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Floats, Scores, Windows

NEG = 12
FLOOR = 1.0

class CompressiveKalman:
    patch_weights = None

    def __init__(self, cameras: int, settings: CompressiveKalmanSettings) -> None:
        self._settings = settings
        self._features = {}
        shape = (cameras, settings.features)
        self._origin = np.zeros(shape, np.float32)
        self._gain = np.zeros(shape, np.float32)
        self._target = np.zeros(shape, np.float32)
        self._last = np.zeros(shape, np.float32)
        self._likelihoods = np.ones(shape, np.float32)
        self._temporal = TemporalFilter(cameras, settings)
        self._bayes = None
        self.camera_priors = [1.0] * cameras
        self._random = np.random.RandomState(settings.seed)

    def score(self, windows: Windows, weights: Sequence[float]) -> Scores:
        raw = {c: self._features[c].measure(w) for c, w in enumerate(windows) if w is not None}
        m, *grid = next(iter(raw.values())).shape
        joint = np.zeros((len(windows), m, grid[0] * grid[1]), np.float32)
        by = [None] * len(windows)
        for c, f in raw.items():
            joint[c] = (f.reshape(m, -1) - self._origin[c, :, None]) * self._gain[c, :, None]
            t = self._target[c]
            d = ((joint[c] - t[:, None])**2).sum(0) / (t @ t + m)
            by[c] = (1 - np.sqrt(d)).reshape(grid)
        s = spatial_coefficients(self._likelihoods, np.float32(weights))
        fused = (self._temporal.coefficients * s.ravel()) @ joint.reshape(-1, joint.shape[2])
        H = self._bayes.log_ratios(fused).sum(0)
        top, bottom = self._bayes.log_ratios(self._bayes.means.T).sum(0)
        return Scores(((H - bottom) / (top - bottom + 1e-3)).reshape(grid), by)

    def learn(self, windows: Windows, weights: Sequence[float]) -> None:
        st = self._settings
        m = st.features
        joint = None
        w = np.zeros(len(windows), np.float32)
        for c, window in enumerate(windows):
            if window is None: continue
            w[c] = weights[c] + 1e-6
            first = c not in self._features
            if first: self._features[c] = RectangleFeatures(m, window.shape[2], st.seed)
            f = self._features[c].measure(window, 2)
            _, R, C = f.shape
            f = f.reshape(m, -1)
            if joint is None: joint = np.zeros((len(windows), m, R*C), np.float32)
            mid = R*C//2
            rate = 1 if first else 1 - st.memory
            self._origin[c] += rate * (f.mean(1) - self._origin[c])
            g = 1 / (f.std(1) + FLOOR)
            if first: self._gain[c] = g * np.where(f[:, mid] < self._origin[c], -1, 1)
            else: self._gain[c] += rate * (g * np.sign(self._gain[c]) - self._gain[c])
            joint[c] = (f - self._origin[c, :, None]) * self._gain[c, :, None]
            t = joint[c, :, mid]
            if not first: self._likelihoods[c] = feature_likelihoods(t - self._last[c], st.likelihood_slope)
            self._last[c] = t
            self._target[c] += rate * (t - self._target[c])
        s = spatial_coefficients(self._likelihoods, w)
        vs = (joint * s[..., None]).reshape(-1, R*C)
        y, x = np.divmod(np.arange(R*C), C)
        far = np.flatnonzero(np.hypot(y - R//2, x - C//2) >= 2)
        if st.kalman_filter and self._bayes is not None:
            pick = np.r_[[mid]*4, self._random.choice(far, NEG)]
            self._temporal.update(vs[:, pick], self._bayes.means[[0]*4 + [1]*NEG].T)
        fused = self._temporal.coefficients @ vs
        means = np.array([fused[:, mid], fused[:, far].mean(1)])
        var = np.array([np.zeros(m, np.float32), fused[:, far].var(1)])
        if self._bayes is None: self._bayes = NaiveBayes(means, var)
        else: self._bayes.update(means, var, st.memory)
