"""What one camera's frames say as a whole: its health, its exposure and whether it repeats."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.pair import Camera, Image, size_of
from rgbt_tracking.tracking.scene.sensor_noise import SensorNoise
from rgbt_tracking.tracking.track import Health
from rgbt_tracking.tracking.window import brightness, correlation

THUMBNAIL_SIZE = (64, 48)
SAMPLES_SIZE = 2 * THUMBNAIL_SIZE[0], 2 * THUMBNAIL_SIZE[1]
CALM = 0.1  # of the contrast; a picture that changes less between frames is not noise
NOISE_SAMPLES = (320, 4)
KEPT_WIDTH = 640
DARK_LEVEL, SATURATED_LEVEL, FLAT_SPREAD = 16, 245, 3  # of the colour camera's 255
NOISE_SHARE = 0.8  # of a noisy frame's contrast lies between neighbouring samples
EXPOSURE_JUMP = 0.15  # of the frame's contrast, from one frame to the next
GAIN_JUMP = 1.4
RESTLESS_SHARE = 0.3  # of the samples change in each frame of a camera with sensor noise
SAME_TIME = 1e-4  # seconds
_QUANTILES = (np.array([0.02, 0.2, 0.5, 0.8, 0.98]) * math.prod(THUMBNAIL_SIZE) / 4).astype(int)


class Exposure(NamedTuple):
    """How the frame's levels have changed since the last sound frame."""

    gain: float = 1.0
    offset: float = 0.0
    is_jump: bool = False
    is_relit: bool = False  # the jump left the scene as it was, so it is no cut and no jolt


@dataclass(frozen=True)
class View:
    """One camera's frame."""

    image: Image
    samples: Floats
    thumbnail: Floats
    change: float  # the mean since the last frame, as a share of the contrast
    health: Health
    taken: float  # when this picture first appeared, in seconds
    is_new: bool
    is_restless: bool  # it differed all over from the frame before
    has_noise: bool  # the camera has shown sensor noise, so an exact repeat is no still scene
    exposure: Exposure

    @cached_property
    def kept(self) -> Image:
        """A grey copy of bounded size. The caller may reuse the image's own memory."""
        width, height = size_of(self.image)
        step = math.ceil(max(width, height) / KEPT_WIDTH)
        size = math.ceil(width / step), math.ceil(height / step)
        small = self.image if step == 1 else cv2.resize(self.image, size)
        return small.copy() if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)


class CameraWatch:
    def __init__(self, camera: Camera) -> None:
        self._is_color = camera is Camera.COLOR
        self._view: View | None = None
        self._time = math.nan
        self._checksum: int | None = None
        self._levels: list[float] | None = None
        self._noise = SensorNoise()

    def look(self, image: Image, time: float) -> View:
        last, same_frame = self._view, abs(time - self._time) < SAME_TIME
        self._time = time
        samples = brightness(cv2.resize(image, SAMPLES_SIZE, interpolation=cv2.INTER_NEAREST))
        thumbnail = np.asarray(cv2.resize(samples, THUMBNAIL_SIZE), np.float32)
        changed, upset = 0.0, math.inf
        if last is not None:
            changed = np.count_nonzero(thumbnail != last.thumbnail) / thumbnail.size
            if last.health is Health.OK:
                upset = cv2.norm(thumbnail, last.thumbnail, cv2.NORM_L1) / thumbnail.size
            if changed:
                self._checksum = None
            elif same_frame or self._repeats(image):
                self._view = replace(last, image=image, is_new=False, exposure=Exposure())
                return self._view
        levels = np.sort(thumbnail[::2, ::2], axis=None)[_QUANTILES].tolist()
        health = self._health(image, levels, upset)
        exposure = self._exposure_change(levels) if health is Health.OK else Exposure()
        if last and exposure.is_jump and correlation(last.thumbnail, thumbnail) > 1 - 2 * CALM:
            exposure = exposure._replace(is_relit=True)
        if last is not None and upset < CALM * (levels[-1] - levels[0]):
            self._noise.observe(thumbnail - last.thumbnail, changed)
        restless = changed > RESTLESS_SHARE
        self._view = View(
            image,
            samples,
            thumbnail,
            upset / (levels[-1] - levels[0] + 1e-20),
            health,
            time,
            True,
            restless,
            self._noise.seen,
            exposure,
        )
        return self._view

    def _repeats(self, image: Image) -> bool:
        """Check every pixel, as a small target can move between the thumbnail's samples."""
        previous, self._checksum = self._checksum, zlib.crc32(np.ascontiguousarray(image).data)
        return previous in (None, self._checksum)

    def _health(self, image: Image, levels: list[float], upset: float) -> Health:
        """`upset` is the mean change since the last frame, if that was sound."""
        low, high = levels[0], levels[-1]
        if self._is_color and high < DARK_LEVEL:
            return Health.DARK
        if self._is_color and low > SATURATED_LEVEL:
            return Health.SATURATED
        if high - low <= (FLAT_SPREAD if self._is_color else 0):
            return Health.FLAT
        if upset < CALM * (high - low):
            return Health.OK
        size = min(max(image.shape[1], 2), NOISE_SAMPLES[0]), NOISE_SAMPLES[1]
        samples = brightness(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))
        rows = np.minimum(np.maximum(samples, low), high) - levels[2]
        near = cv2.norm(rows[:, 1:], rows[:, :-1], cv2.NORM_L2SQR) / 2
        overall = cv2.meanStdDev(rows)[1].item() ** 2 * rows.size
        return Health.NOISY if near > NOISE_SHARE * overall else Health.OK

    def _exposure_change(self, levels: list[float]) -> Exposure:
        """A shutter or a gain control moves all levels at once; a pan moves them slowly."""
        before, self._levels = self._levels, levels
        if before is None:
            return Exposure()
        spread, new_spread = before[3] - before[1], levels[3] - levels[1]
        gain = new_spread / spread if spread > 0 and new_spread > 0 else 1.0
        if not 1 / GAIN_JUMP < gain < GAIN_JUMP:
            return Exposure(gain, levels[2] - gain * before[2], is_jump=True)
        offset = levels[2] - before[2]
        return Exposure(1.0, offset, abs(offset) > EXPOSURE_JUMP * (before[4] - before[0]))
