"""Whether a camera has sensor noise, which tells its frozen picture from a still scene."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

FLICKER_SHARE = 0.05  # of the samples; a noisy sensor always changes more of them
NOISY_FRAMES = 3


class SensorNoise:
    """Noise turns a pixel back twice as often as it carries it on. Smooth motion carries it on."""

    def __init__(self) -> None:
        self._change: Floats | None = None
        self._noisy_frames = 0

    @property
    def seen(self) -> bool:
        return self._noisy_frames >= NOISY_FRAMES

    def observe(self, change: Floats, changed_share: float) -> None:
        """Take the difference between two frames that are much alike."""
        last, self._change = self._change, change
        if changed_share < FLICKER_SHARE:
            self._noisy_frames = 0
        elif last is not None and not self.seen:
            turns = change * last
            back, onward = np.count_nonzero(turns < 0), np.count_nonzero(turns > 0)
            self._noisy_frames += int(back > max(1.5 * onward, FLICKER_SHARE * turns.size))
