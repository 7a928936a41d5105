"""The pixels of a JPEG, PNG or TIFF, known by its content."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import check_frame_size
from rgbt_tracking.rig.pair import Image, Size

_JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_TIFF_MAGICS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"  # the last two are BigTIFF's
_TIFF_WIDTH, _TIFF_HEIGHT = 256, 257
_TIFF_INTEGERS = {3: "H", 4: "I", 16: "Q"}


def decompress(data: Any) -> Image:
    """Grey, BGR or BGRA at the stored depth. The size that it claims is checked first."""
    buffer = np.frombuffer(data, np.uint8)
    try:
        check_frame_size(*_claimed_size(buffer.data))
    except (struct.error, KeyError, OverflowError, StopIteration):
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
    if start in _TIFF_MAGICS:
        return next(tiff_sizes(data))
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


def tiff_sizes(data: memoryview) -> Iterator[Size]:
    """Of each page. Raises struct.error, KeyError or OverflowError where the file is damaged."""
    order, is_big = "<" if bytes(data[:2]) == b"II" else ">", b"+" in bytes(data[2:4])
    offset, count = (struct.Struct(order + code) for code in ("QQ" if is_big else "IH"))
    (directory,) = offset.unpack_from(data, offset.size)
    step, seen = 4 + 2 * offset.size, {0}
    while directory not in seen:
        seen.add(directory)
        first = directory + count.size
        end = first + step * count.unpack_from(data, directory)[0]
        values: dict[int, int] = {}
        for entry in range(first, end, step):
            tag, kind = struct.unpack_from(order + "HH", data, entry)
            if tag in (_TIFF_WIDTH, _TIFF_HEIGHT):
                code = order + _TIFF_INTEGERS[kind]
                values.setdefault(tag, struct.unpack_from(code, data, entry + 4 + offset.size)[0])
        yield values[_TIFF_WIDTH], values[_TIFF_HEIGHT]
        (directory,) = offset.unpack_from(data, end)
