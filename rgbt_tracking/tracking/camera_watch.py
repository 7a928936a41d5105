"""What one camera's frames say as a whole: its health, its exposure and how it moved."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.track import Health

SAMPLE_SIZE = (192, 128)
THUMBNAIL_SIZE = (96, 64)
DARK_LEVEL, SATURATED_LEVEL, FLAT_SPREAD = 16, 245, 3  # of the colour camera's 255
NOISE_SHARE = 0.75  # of a frame's contrast lies between neighbouring samples
EXPOSURE_JUMP = 0.15  # of the frame's contrast, from one frame to the next
_QUANTILES = (np.array([0.02, 0.2, 0.5, 0.8, 0.98]) * 32 * 48).astype(int)


@dataclass(frozen=True)
class View:
    """One camera's frame. `exposure` is the gain and offset from the last frame's levels."""

    image: Image
    thumbnail: Floats
    health: Health
    taken: float  # when this picture first appeared, in seconds
    is_new: bool
    exposure: tuple[float, float] = (1.0, 0.0)


def brightness(image: Image) -> Floats:
    """One float channel with no NaN or infinity in it."""
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    levels = image.astype(np.float32)
    if image.dtype.kind == "f" and not (valid := np.abs(levels) < 1e15).all():
        levels[~valid] = np.median(levels[valid]) if valid.any() else 0
    return levels


class CameraWatch:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._view: View | None = None
        self._stamp = 0.0
        self._checksum: int | None = None
        self._levels: list[float] | None = None

    def look(self, image: Image, stamp: float) -> View:
        last, same_frame = self._view, abs(stamp - self._stamp) < 1e-4
        self._stamp = stamp
        sample = brightness(cv2.resize(image, SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST))
        thumbnail = cv2.resize(sample, THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
        if last is not None and self._repeats(last, image, thumbnail, same_frame):
            self._view = replace(last, image=image, is_new=False, exposure=(1.0, 0.0))
            return self._view
        levels = np.sort(sample[::4, ::4], axis=None)[_QUANTILES].tolist()
        health = self._health(sample, levels)
        exposure = self._exposure_change(levels) if health is Health.OK else (1.0, 0.0)
        self._view = View(image, np.asarray(thumbnail), health, stamp, True, exposure)
        return self._view

    def _repeats(self, last: View, image: Image, thumbnail: Image, same_frame: bool) -> bool:
        if not (thumbnail == last.thumbnail).all():
            self._checksum = None
            return False
        if same_frame:
            return True
        # A small target can move between the thumbnail's samples, so check every pixel.
        previous, self._checksum = self._checksum, zlib.crc32(np.ascontiguousarray(image).data)
        return previous in (None, self._checksum)

    def _health(self, sample: Floats, levels: list[float]) -> Health:
        low, high = levels[0], levels[-1]
        is_color = self._camera is Camera.COLOR
        if is_color and high < DARK_LEVEL:
            return Health.DARK
        if is_color and low > SATURATED_LEVEL:
            return Health.SATURATED
        if high - low <= (FLAT_SPREAD if is_color else 0):
            return Health.FLAT
        rows = np.minimum(np.maximum(sample[::8], low), high)
        near = cv2.norm(rows[:, 2:], rows[:, :-2], cv2.NORM_L2SQR) / 2
        far = cv2.meanStdDev(rows)[1].item() ** 2 * rows.size
        return Health.NOISY if near > NOISE_SHARE * far else Health.OK

    def _exposure_change(self, levels: list[float]) -> tuple[float, float]:
        """A shutter or a gain control moves all levels at once; a pan moves them slowly."""
        before, self._levels = self._levels, levels
        if before is None:
            return 1.0, 0.0
        spread, new_spread = before[3] - before[1], levels[3] - levels[1]
        gain = new_spread / spread if spread > 0 and new_spread > 0 else 1.0
        shifted = abs(levels[2] - before[2]) > EXPOSURE_JUMP * (before[4] - before[0])
        if 0.7 < gain < 1.4:
            return (1.0, levels[2] - before[2]) if shifted else (1.0, 0.0)
        return gain, levels[2] - gain * before[2]
