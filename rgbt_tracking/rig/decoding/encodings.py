"""The pixels of a `sensor_msgs/Image`, and what its encoding means."""

from __future__ import annotations

import functools
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import check_frame_size
from rgbt_tracking.rig.pair import Image

_PACKED_YUV = {
    "yuv422": cv2.COLOR_YUV2BGR_UYVY,
    "uyvy": cv2.COLOR_YUV2BGR_UYVY,
    "yuv422_yuy2": cv2.COLOR_YUV2BGR_YUY2,
    "yuyv": cv2.COLOR_YUV2BGR_YUY2,
}
_PLANAR_YUV = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
_HALF_ROWS = {"nv12": 3, "nv21": 3, "nv24": 6}  # of data, for each row of a planar picture
# From Y, U, V and 1 to B, G and R, by BT.601 as in OpenCV's conversions of the other YUVs.
_BT601 = np.array(
    [[1.164, 2.018, 0, -276.93], [1.164, -0.391, -0.813, 135.49], [1.164, 0, 1.596, -222.91]]
)
# PyPI's cv_bridge takes these for 8-bit.
_SYNONYMS = {"16UC1": "mono16", "16UC3": "bgr16", "16UC4": "bgra16"}
# OpenCV names a Bayer pattern by its second row, ROS by its first.
_BY_FAMILY = {
    "rgb": cv2.COLOR_RGB2BGR,
    "rgba": cv2.COLOR_RGBA2BGR,
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}


def raw_pixels(message: Any) -> Image:
    """The message's samples in native byte order; a view of its buffer where possible."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_frame_size(width, height)
    encoding = message.encoding
    dtype, channels = _layout(encoding)
    halved = encoding in _PLANAR_YUV
    if (halved and height % 2) or ((halved or encoding in _PACKED_YUV) and width % 2):
        raise InputError(f"a {encoding} image can't have the odd size {width}x{height}")
    rows = height * _HALF_ROWS.get(encoding, 2) // 2
    if rows > height and len(message.data) == step * height >= rows * width:
        step = step * height // rows  # some drivers count all the planes into the step
    row_bytes = width * channels * dtype.itemsize
    if step < row_bytes:
        raise InputError(f"step is {step}, but a row of {width} {encoding} takes {row_bytes} bytes")
    data = np.frombuffer(message.data, np.uint8)
    if len(data) < (rows - 1) * step + row_bytes:
        raise InputError(
            f"a {width}x{height} {encoding} image takes {rows * step} bytes, and {len(data)} came"
        )
    if encoding == "nv24" and step > width:  # a row of chroma is two steps long, and padded once
        padded = np.resize(data, (rows, step))
        chroma = padded[height:].reshape(height, -1)[:, : 2 * width].reshape(-1, width)
        return np.vstack([padded[:height, :width], chroma])
    pixels: Image = np.ndarray(
        (rows, width, channels),
        dtype.newbyteorder(">" if message.is_bigendian else "<"),
        data,
        strides=(step, channels * dtype.itemsize, dtype.itemsize),
    )
    pixels = np.require(pixels, dtype, ["ALIGNED"]).view(dtype)
    return pixels[..., 0] if channels == 1 else pixels


def to_bgr_or_grey(pixels: Image, encoding: str) -> Image:
    """Samples in this encoding as BGR, or as they are if they are grey. The depth is kept."""
    if encoding == "nv24":
        luma, chroma = np.split(pixels, [len(pixels) // 3])
        return cv2.transform(np.dstack([luma, chroma.reshape(*luma.shape, 2)]), _BT601)
    code = _PACKED_YUV.get(encoding) or _PLANAR_YUV.get(encoding)
    code = code or _BY_FAMILY.get(encoding.rstrip("0123456789"))
    if code is not None:
        return cv2.cvtColor(pixels, code)
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels
    if pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)
    raise InputError(f"{encoding} doesn't say what its {pixels.shape[2]} channels hold")


@functools.lru_cache(maxsize=32)
def _layout(encoding: str) -> tuple[np.dtype[Any], int]:
    if encoding in _PACKED_YUV or encoding in _HALF_ROWS:  # cv_bridge lacks most of these
        return np.dtype(np.uint8), 2 if encoding in _PACKED_YUV else 1
    from cv_bridge import CvBridge

    try:
        dtype, channels = CvBridge().encoding_to_dtype_with_channels(
            _SYNONYMS.get(encoding, encoding)
        )
    except Exception as error:  # each build of cv_bridge raises its own kinds
        raise InputError(f"unknown image encoding {encoding!r}") from error
    return np.dtype(dtype), int(channels)
