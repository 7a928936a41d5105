"""Compressive Kalman for any number of cameras."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.bayes import Gaussians
from rgbt_tracking.algorithms.compressive_kalman.camera_features import CameraFeatures
from rgbt_tracking.algorithms.compressive_kalman.fusion import TemporalFilter, spatial_coefficients
from rgbt_tracking.algorithms.compressive_kalman.settings import CompressiveKalmanSettings
from rgbt_tracking.algorithms.interface import Floats, Scores, Step, Windows
from rgbt_tracking.algorithms.interpolation import interpolated

# Added to each class's variance: one frame's target says little of how it will change by the next.
VARIANCE_FLOORS = np.array([[0.2], [0.6]], np.float32)
SHARPNESS = 1.5  # scores are logarithms, in which clutter lies close under the target
BEST_SCORE = 1.2  # the target's mean is 1, and overshooting it is no better
KALMAN_SAMPLES = 16
TARGET_EMPHASIS = 2.0  # the one target sample against each of the others
LABEL_SPREAD = 3.0  # squared strides at which a box counts as 1/e of the target


@lru_cache(maxsize=64)
def _labels(rows: int, columns: int) -> Floats:
    """From 1 for the central box to 0 for those that are clear of it."""
    y, x = np.mgrid[:rows, :columns].reshape(2, -1)
    squares = (y - rows // 2) ** 2 + (x - columns // 2) ** 2
    return np.asarray(np.exp(-squares / LABEL_SPREAD), np.float32)


class CompressiveKalman:
    """Classifies the fused features C_T C_S v_J (equation 4).

    The class statistics are kept for each camera and fused with the coefficients of the moment, so
    they stay right when a camera drops out, and that camera's stay untouched.
    """

    detail = 1
    precision = 0.3
    patch_weights = None

    def __init__(self, cameras: int, settings: CompressiveKalmanSettings) -> None:
        self._settings = settings
        self._models: dict[int, CameraFeatures] = {}
        self._temporal = TemporalFilter(cameras, settings)
        self._likelihoods = np.ones((cameras, settings.features), np.float32)
        self._classes = np.zeros((2, 2, cameras, settings.features), np.float32)
        self._updates = 0
        self.camera_priors: Sequence[float] = [1.0] * cameras

    def score(self, windows: Windows, weights: Sequence[float]) -> Scores:
        features = {
            camera: self._models[camera].measure(window)
            for camera, window in enumerate(windows)
            if window is not None
        }
        joint, (rows, columns) = self._joined(features)
        spatial = spatial_coefficients(self._likelihoods, np.array(weights, np.float32))
        fusion = self._temporal.coefficients * spatial
        means, variances = self._classes.reshape(2, 2, -1)
        classes = Gaussians(means @ fusion.T, variances @ (fusion * fusion).T + VARIANCE_FLOORS)
        fused = fusion @ joint.reshape(len(spatial), -1)
        ratios = classes.log_ratios(np.concatenate([fused, classes.means.T], axis=1))
        target, background = ratios[-2:].tolist()
        maps = [(ratios[:-2] - background) / (max(target - background, 0) + 1)]
        maps += [self._models[camera].nearness(joint[camera]) for camera in features]
        coarse = np.array(maps).reshape(-1, rows, columns)
        fine = np.minimum(interpolated(coarse), BEST_SCORE)
        scores, *own = np.exp(SHARPNESS * (fine - 1)) * (1 + 1 / SHARPNESS)
        by_camera = dict(zip(features, own, strict=True))
        return Scores(scores, [by_camera.get(camera) for camera in range(len(windows))])

    def learn(self, windows: Windows, weights: Sequence[float]) -> list[Step]:
        features = {}
        teaching = np.zeros(len(windows), np.float32)
        for camera, window in enumerate(windows):
            if window is None:
                continue
            if camera not in self._models:
                self._models[camera] = CameraFeatures(window, self._settings)
            model = self._models[camera]
            features[camera] = model.learn(window)
            self._likelihoods[camera], self._classes[:, :, camera] = (
                model.likelihoods,
                model.classes,
            )
            teaching[camera] = weights[camera] + 1e-6
        self._updates += 1
        mass = np.abs(self._temporal.coefficients).sum(axis=0) * self._likelihoods.ravel()
        self.camera_priors = mass.reshape(len(windows), -1).sum(axis=1).tolist()
        if self._settings.kalman_filter and self._updates > 1:
            spatial = spatial_coefficients(self._likelihoods, teaching)
            return [partial(self._teach_filter, features, spatial)]
        return []

    def forget(self, camera: int) -> None:
        self._models.pop(camera, None)

    def _teach_filter(self, features: dict[int, Floats], spatial: Floats) -> None:
        """A box should fuse to as much of the target's mean as it shows. The worst ones teach."""
        joint, shape = self._joined(features)
        labels = _labels(*shape)
        samples, center = joint.reshape(len(spatial), -1), len(labels) // 2
        target = (spatial * self._classes[0, 0].ravel()).reshape(len(joint), -1).sum(axis=0)
        shown = (target @ self._temporal.coefficients * spatial) @ samples
        errors = np.abs(shown / (target @ target + 1e-6) - labels)
        errors[center] = np.inf
        chosen = np.argpartition(-errors, KALMAN_SAMPLES)[: KALMAN_SAMPLES + 1]
        emphasis = np.where(chosen == center, np.float32(TARGET_EMPHASIS), np.float32(1))
        self._temporal.update(
            samples[:, chosen] * np.outer(spatial, emphasis),
            np.outer(target, labels[chosen] * emphasis),
        )

    def _joined(self, features: dict[int, Floats]) -> tuple[Floats, tuple[int, int]]:
        """v_J, shape (cameras, features, boxes), with zeros for a camera that has no window."""
        count, rows, columns = next(iter(features.values())).shape
        joint = np.zeros((len(self._likelihoods), count, rows * columns), np.float32)
        for camera, values in features.items():
            joint[camera] = values.reshape(count, -1)
        return joint, (rows, columns)
