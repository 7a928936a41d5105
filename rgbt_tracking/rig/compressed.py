"""The pixels of a JPEG, PNG or TIFF, known by its content."""

from __future__ import annotations

import struct
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import check_frame_size
from rgbt_tracking.rig.pair import Image, Size

_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_TIFF_WIDTH, _TIFF_HEIGHT, _TIFF_SHORT = 256, 257, 3


def decompress(data: Any) -> Image:
    """Grey, BGR or BGRA at the stored depth. The size that it claims is checked first."""
    buffer = np.frombuffer(data, np.uint8)
    try:
        check_frame_size(*_claimed_size(buffer.data))
    except (struct.error, KeyError):
        raise InputError("the compressed image's header is cut short or damaged") from None
    image = cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)
    if image is None:
        raise InputError("the compressed image is cut short or damaged")
    return image


def _claimed_size(data: memoryview) -> Size:
    start = bytes(data[:4])
    if start == b"\x89PNG":
        return struct.unpack_from(">II", data, 16)
    if start[:2] == b"\xff\xd8":
        return _jpeg_size(data)
    if start in (b"II*\0", b"MM\0*"):
        return _tiff_size(data, "<" if start[:2] == b"II" else ">")
    raise InputError("the compressed image is not a JPEG, PNG or TIFF")


def _jpeg_size(data: memoryview) -> Size:
    position = 2
    while True:
        escape, marker, length = struct.unpack_from(">BBH", data, position)
        if escape != 0xFF or marker == 0xFF:  # padding between segments
            position += 1
        elif marker in _JPEG_FRAME_MARKERS:
            height, width = struct.unpack_from(">HH", data, position + 5)
            return width, height
        else:
            position += 2 + (0 if marker < 0xC0 or 0xD0 <= marker <= 0xD9 else length)


def _tiff_size(data: memoryview, order: str) -> Size:
    (directory,) = struct.unpack_from(order + "I", data, 4)
    (count,) = struct.unpack_from(order + "H", data, directory)
    values: dict[int, int] = {}
    for entry in range(directory + 2, directory + 2 + 12 * count, 12):
        tag, kind = struct.unpack_from(order + "HH", data, entry)
        (value,) = struct.unpack_from(order + "IH"[kind == _TIFF_SHORT], data, entry + 8)
        values.setdefault(tag, value)
    return values[_TIFF_WIDTH], values[_TIFF_HEIGHT]
