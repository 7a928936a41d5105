"""Compressive Kalman's settings, with the paper's symbols."""

from dataclasses import dataclass

from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class CompressiveKalmanSettings(Settings):
    features: int = setting(64, "m: random features for each camera.", low=4, high=200)
    seed: int = setting(0, "Chooses the random rectangles.", low=0, high=2**31 - 1)
    likelihood_slope: float = setting(
        1.8, "Lambda0: how fast a changing feature loses weight.", low=0, high=20
    )
    memory: float = setting(0.92, "Lambda: share of old statistics kept.", low=0, high=1)
    kalman_filter: bool = setting(True, "Learn the temporal coefficients; off keeps [I, I].")
    process_noise: float = setting(1e-4, "Q: drift of the coefficients.", low=0, high=1)
    measurement_noise: float = setting(1.0, "R: noise of a fused feature.", low=0.001, high=1e4)
    initial_variance: float = setting(0.01, "P0: doubt about [I, I].", low=1e-6, high=100)
