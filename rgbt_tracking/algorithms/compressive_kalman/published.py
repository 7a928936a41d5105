"""Compressive Kalman as its paper has it. docs/algorithms.md lists the repair and the choices."""

from __future__ import annotations

import math
from collections.abc import Callable

import cv2
import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.bayes import Gaussians
from rgbt_tracking.algorithms.compressive_kalman.fusion import (
    TemporalFilter,
    feature_likelihoods,
    spatial_coefficients,
)
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Numbers, Window, Windows, present
from rgbt_tracking.algorithms.sampling import first_best, shifts_within
from rgbt_tracking.box import Box

POSITIVE_RADIUS = 4  # alpha, in pixels
NEGATIVE_RADII = (8, 30)  # varsigma and beta
SEARCH_RADIUS = 20  # gamma
NEGATIVES = 50
MOST_RECTANGLES = 4
LEAST_VARIANCE = 1e-6  # a feature can be the same on all samples

SHIFTS = shifts_within(NEGATIVE_RADII[1])
_DISTANCES = np.sqrt((SHIFTS * SHIFTS).sum(axis=1))
CANDIDATES = SHIFTS[_DISTANCES < SEARCH_RADIUS]
POSITIVES = SHIFTS[_DISTANCES < POSITIVE_RADIUS]
BACKGROUND = SHIFTS[(NEGATIVE_RADII[0] < _DISTANCES) & (NEGATIVE_RADII[1] > _DISTANCES)]


class PublishedCompressiveKalman:
    """Algorithms 1 and 2. One random matrix R serves all cameras."""

    margin = NEGATIVE_RADII[1]
    patch_weights = None

    def __init__(
        self, box: Box, cameras: int, settings: CompressiveKalmanSettings, weighs_cameras: bool
    ) -> None:
        self._settings = settings
        self._slope = settings.likelihood_slope if weighs_cameras else 0.0
        self._random = random = np.random.RandomState(settings.seed)
        self.size = width, height = round(box.width), round(box.height)
        shape = (settings.features, MOST_RECTANGLES)
        counts = random.randint(2, MOST_RECTANGLES + 1, (settings.features, 1))
        left, top = random.randint(width, size=shape), random.randint(height, size=shape)
        right, bottom = random.randint(left + 1, width + 1), random.randint(top + 1, height + 1)
        weights = random.choice([-1, 1], shape) * (np.arange(shape[1]) < counts) / np.sqrt(counts)
        x, y = np.hstack([left, right, left, right]), np.hstack([top, top, bottom, bottom])
        self._line = width + 2 * self.margin + 1  # of the integral image
        self._corners = (y + self.margin) * self._line + x + self.margin
        self._corner_weights = np.hstack([weights, -weights, -weights, weights])
        self._cameras = cameras
        self._last_windows: dict[int, Window] = {}
        self._templates: dict[int, Numbers] = {}  # v(T)
        self.camera_weights: Numbers = np.ones(cameras)
        self.confidence = 1.0

    def search(self, windows: Windows) -> tuple[int, int]:
        known = {c: window for c, window in present(windows).items() if c in self._last_windows}
        if known.keys() != self._templates.keys():
            self._learn({camera: self._last_windows[camera] for camera in known})
        features = self._measure(known, CANDIDATES)
        for camera, now in features.items():
            before = self._templates[camera]
            distance, *lengths = np.linalg.norm([now - before, now, before], axis=2)
            change = distance / (sum(lengths) + 1e-9)  # rho
            self._likelihoods[camera] = feature_likelihoods(change, self._slope)
        fused = self._temporal.coefficients @ self._spatial(features)[1]
        ratios = self._classes.log_ratios(fused)
        best = first_best(ratios)
        self.confidence = 0.5 + 0.5 * math.tanh(ratios[best] / 2)  # p(y = 1 | v), from H
        across, down = CANDIDATES[best].tolist()
        return across, down

    def best_scale(self, windows_at: Callable[[float], Windows]) -> float:
        return 1.0

    def learn(self, windows: Windows) -> None:
        self._last_windows.update(present(windows))
        self._learn(present(windows))

    def _learn(self, windows: dict[int, Window]) -> None:
        negatives = BACKGROUND[self._random.choice(len(BACKGROUND), NEGATIVES, replace=False)]
        samples = np.vstack([POSITIVES, negatives])
        is_first = windows.keys() != self._templates.keys()
        if is_first:
            self._restart(windows, samples)
        self._templates = self._measure(windows, CANDIDATES)
        coefficients, spatial = self._spatial(self._measure(windows, samples))
        classes = np.split(self._temporal.coefficients @ spatial, [len(POSITIVES)], axis=1)
        seen = Gaussians(
            np.array([each.mean(axis=1) for each in classes]),
            np.array([each.var(axis=1) for each in classes]) + LEAST_VARIANCE,
        )
        memory = self._settings.memory
        self._classes: Gaussians = seen if is_first else self._classes.updated(seen, memory)
        if self._settings.kalman_filter:
            means = np.repeat(self._classes.means.T, [len(POSITIVES), NEGATIVES], axis=1)
            self._temporal.update(spatial, means)
        mass = np.abs(self._temporal.coefficients).sum(axis=0) * coefficients
        self.camera_weights = mass.reshape(self._cameras, -1).sum(axis=1)

    def _restart(self, windows: dict[int, Window], samples: Numbers) -> None:
        """What was learned of fused features holds for one set of cameras only."""
        settings = self._settings
        self._likelihoods: Numbers = np.ones((self._cameras, settings.features))  # p
        self._temporal = TemporalFilter(self._cameras, settings, np.float64)
        # Only the filter's noises depend on the unit, and they then suit any box and contrast.
        self._units: Numbers = np.ones((settings.features, 1))
        raw = list(self._measure(windows, samples).values())
        self._units += np.sqrt(np.var(raw, axis=2).mean(axis=0))[:, None]

    def _measure(self, windows: dict[int, Window], shifts: Numbers) -> dict[int, Numbers]:
        """Equation 1: each camera's v, shape (features, shifts)."""
        offsets: Numbers = shifts @ (1, self._line)
        features = {}
        for camera, window in windows.items():
            grey = window if window.shape[2] == 1 else cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
            integral = cv2.integral(grey, sdepth=cv2.CV_64F)
            # A feature at a time stays in the cache, so it is faster than all at once.
            sums = [
                weights @ integral.take(corners[:, None] + offsets)
                for weights, corners in zip(self._corner_weights, self._corners)
            ]
            features[camera] = np.array(sums) / self._units
        return features

    def _spatial(self, features: dict[int, Numbers]) -> tuple[Numbers, Numbers]:
        """The diagonal of C_S, and v_S. An absent camera's part of both is zero."""
        cameras = range(self._cameras)
        shown = np.array([camera in features for camera in cameras])
        coefficients = spatial_coefficients(self._likelihoods, shown)
        nothing = np.zeros_like(next(iter(features.values())))
        joint = np.vstack([features.get(camera, nothing) for camera in cameras])
        return coefficients, coefficients[:, None] * joint
