"""Pixels as the tracker takes them, and as people can read them."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from rgbt_tracking.rig.pair import Image
from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class ThermalSettings(Settings):
    telemetry: bool = setting(
        False, "Drop the telemetry rows that a Lepton or Boson adds above or below its picture."
    )
    stacked: bool = setting(
        False, "The frame is a picture above 16-bit data, as from InfiRay and Topdon cameras."
    )


def thermal_image(image: Image, settings: ThermalSettings) -> Image:
    """One channel at its native depth, without what the camera adds around it.

    `image` is grey or BGR, or two bytes a pixel if it is stacked.
    """
    if settings.stacked and len(image) > 1:
        half = len(image) // 2
        if image[0, 0].nbytes == 2:
            image = np.ascontiguousarray(image[-half:]).view(np.uint16).reshape(half, -1)
        else:  # the driver has converted the colours, which ruins the data half
            image = image[:half]
    if image.ndim == 3:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    if image.dtype not in (np.uint8, np.uint16, np.int16, np.float32):
        with np.errstate(over="ignore", invalid="ignore"):
            image = image.astype(np.float32)
    return _without_telemetry(image) if settings.telemetry else image


def _without_telemetry(image: Image) -> Image:
    """Sensors have a multiple of four rows. The rest are at the end that breaks from the scene."""
    extra = len(image) % 4
    if not extra or len(image) < 8:
        return image
    rows = np.nan_to_num(image[[extra - 1, extra, -extra - 1, -extra]]).astype(np.float64)
    at_top = np.abs(rows[0] - rows[1]).sum() > np.abs(rows[2] - rows[3]).sum()
    return image[extra:] if at_top else image[:-extra]


def readable(thermal: Image) -> Image:
    """Any thermal image as 8-bit grey, whatever its unit, stuck pixels and NaNs."""
    if thermal.ndim == 3:
        thermal = cv2.cvtColor(thermal, cv2.COLOR_BGR2GRAY)
    values = thermal.astype(np.float32, copy=False)
    stride = max(1, round(thermal.size**0.5 / 100))
    low, high = _range_of(values[::stride, ::stride], tail=0.005)
    if low == high:  # all that there is to see is a few pixels
        low, high = _range_of(values, tail=0)
    if low == high:
        return np.full(thermal.shape, 128, np.uint8)
    if thermal.dtype.kind == "f":
        values = np.fmin(np.fmax(values, low), high)
    return cv2.convertScaleAbs(np.maximum(values - np.float32(low), 0), alpha=255 / (high - low))


def _range_of(values: Image, tail: float) -> tuple[float, float]:
    """The lowest and highest finite values, leaving out this share at each end."""
    ordered = np.sort(values[np.isfinite(values)])
    skipped = int(len(ordered) * tail)
    return (float(ordered[skipped]), float(ordered[-1 - skipped])) if len(ordered) else (0.0, 0.0)
