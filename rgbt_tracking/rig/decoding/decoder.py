"""Image messages to frames. Messages are duck-typed, so rclpy's and a bag's both work."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.decoding.encodings import to_bgr_or_grey
from rgbt_tracking.rig.decoding.transports import samples_of
from rgbt_tracking.rig.frame import Frame, stamp_ns_of
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.pixels import ThermalSettings, thermal_image


class Decoder:
    """Decodes one camera's messages, and counts those that it can't."""

    def __init__(self, camera: Camera, thermal: ThermalSettings | None = None) -> None:
        self.camera = camera
        self.thermal = thermal or ThermalSettings()
        self.decoded = 0
        self.bad = 0
        self.last_error = ""
        self._white = 1.0

    def decode(self, message: Any, received: float) -> Frame | None:
        """The frame in an `Image` or a `CompressedImage`; None for a bad one."""
        encoding = message.format if hasattr(message, "format") else message.encoding
        try:
            image = self.image_from(*samples_of(message))
        except InputError as error:
            self.reject(str(error))
            return None
        except cv2.error:
            self.reject(f"OpenCV can't convert this {encoding!r} image")
            return None
        self.decoded += 1
        stamp_ns, frame_id = stamp_ns_of(message.header.stamp), message.header.frame_id
        return Frame(self.camera, image, stamp_ns, received, frame_id, encoding)

    def image_from(self, pixels: Image, encoding: str = "") -> Image:
        """The image in these samples. With no encoding they are grey, BGR or BGRA, as in a file."""
        if self.camera == Camera.COLOR:
            return self._eight_bit(to_bgr_or_grey(pixels, encoding))
        if not (self.thermal.stacked and pixels[0, 0].nbytes == 2):
            pixels = to_bgr_or_grey(pixels, encoding)
        return thermal_image(pixels, self.thermal)

    def reject(self, reason: str) -> None:
        self.bad += 1
        self.last_error = reason

    def _eight_bit(self, image: Image) -> Image:
        """Deep colour may fill 10, 12 or 16 bits: white is the power of two above all yet seen."""
        if image.dtype == np.uint8:
            return image
        if image.dtype != np.uint16:
            image = np.nan_to_num(image.astype(np.float64), posinf=0).clip(0, 2.0**32)
        peak = float(image.max())
        if peak > self._white:
            self._white = max(255.0, 2.0 ** math.ceil(math.log2(peak + 1)) - 1)
        return cv2.convertScaleAbs(image, alpha=255 / self._white)
