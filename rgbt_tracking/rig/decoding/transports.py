"""The samples in an image message, as each of image_transport's plugins packs them."""

from __future__ import annotations

import os
import re
import struct
import zlib
from types import SimpleNamespace
from typing import Any

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import MAX_FRAME_PIXELS, check_frame_size
from rgbt_tracking.rig.decoding.compressed import decompress
from rgbt_tracking.rig.decoding.encodings import raw_pixels
from rgbt_tracking.rig.pair import Image

# The last word of a topic that carries a camera's images packed, the most faithful first.
TRANSPORTS = (
    *("compressedDepth", "zstd", "compressed"),
    *("ffmpeg", "foxglove", "h264", "h265", "theora"),
)
# Types that carry video, and the plugin that unpacks each.
VIDEO_TYPES = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "ffmpeg",
    "foxglove_msgs/msg/CompressedVideo": "foxglove",
    "theora_image_transport/msg/Packet": "theora",
}
_CODECS = {"hevc": "265|hevc", "h264": "264|avc", "av1": "av1", "vp9": "vp9", "vp8": "vp8|vpx"}
_START_CODE = re.compile(rb"\0{2,3}\x01(.)(.)", re.DOTALL)
_ZSTD_HEADER = struct.Struct("<IIBII")  # height, width, is_bigendian, step, the encoding's length


def base_topic(topic: str) -> str:
    """The camera's raw topic, for that or any of its transports."""
    base, _, last = topic.rpartition("/")
    return base if base and last in TRANSPORTS else topic


def republish_command(topic: str, plugin: str) -> str:
    """What turns a video topic into raw images on the camera's own topic."""
    base = base_topic(topic)
    out = base if base != topic else f"{topic}_raw"
    choice = f"--ros-args -p in_transport:={plugin} -p out_transport:=raw"
    if os.environ.get("ROS_DISTRO") == "humble":
        choice = f"{plugin} raw --ros-args"
    return f"ros2 run image_transport republish {choice} -r in/{plugin}:={topic} -r out:={out}"


def video_codec(label: str, data: Any) -> str:
    """FFmpeg's name for the video that this is a packet of; empty for anything else."""
    start = bytes(data[:6])
    if start.startswith((b"\xff\xd8", b"\x89PNG")):
        return ""
    for codec, pattern in _CODECS.items():
        if re.search(pattern, label.lower()):
            return codec
    if "depth" not in label.lower() and label != "zstd" and (unit := _START_CODE.match(start)):
        return "hevc" if unit[2] == b"\x01" and not unit[1][0] & 1 else "h264"
    return ""


def samples_of(message: Any) -> tuple[Image, str]:
    """Of an `Image` or a `CompressedImage`, and their encoding. Empty is grey, BGR or BGRA."""
    if not hasattr(message, "format"):
        return raw_pixels(message), message.encoding
    if message.format == "zstd":
        return samples_of(_inflated(message.data))
    if codec := video_codec(message.format, message.data):
        raise InputError(
            f"they are {codec} video, which is decoded only from bags; have the driver publish "
            "raw or JPEG images too"
        )
    pixels = decompress(message.data)
    # The label names what was encoded last. Where that is blank, the samples went in as they were.
    declared, _, packing = message.format.partition(";")
    _, is_labelled, stored = packing.partition("compressed")
    encoding = (stored.strip() or declared) if is_labelled else ""
    if declared.startswith("bayer") and not stored.strip():
        encoding = declared
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    family = {1: "bayer_", 3: r"rgb\d", 4: r"rgba\d"}.get(channels)
    return pixels, encoding if family and re.match(family, encoding) else ""


def depth_of(message: Any) -> Image:
    """Integer millimetres or float metres, from raw, PNG, TIFF or `compressedDepth` images."""
    if "compressedDepth" in getattr(message, "format", ""):
        return _compressed_depth(message.format, np.frombuffer(message.data, np.uint8))
    pixels, _ = samples_of(message)
    if pixels.ndim != 2 or pixels.itemsize == 1:
        raise InputError(
            "they have 8 bits or colours, and so no distances; use the raw or compressedDepth topic"
        )
    return pixels


def _inflated(data: Any) -> SimpleNamespace:
    """The `zstd` plugin writes zlib, in spite of its name."""
    data = bytes(data)
    try:
        height, width, is_bigendian, step, length = _ZSTD_HEADER.unpack_from(data)
        check_frame_size(width, height)
        start = _ZSTD_HEADER.size + length
        encoding = data[_ZSTD_HEADER.size : start].decode()
        most = min(3 * step * height, 8 * MAX_FRAME_PIXELS) + 1
        data = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data[start:], most)
    except (struct.error, zlib.error, UnicodeDecodeError):
        raise InputError("the zstd image is cut short or damaged") from None
    size = {"width": width, "height": height, "step": step}
    return SimpleNamespace(**size, encoding=encoding, is_bigendian=is_bigendian, data=data)


def _compressed_depth(label: str, data: Image) -> Image:
    """Twelve bytes, then PNG or RVL. Metres are stored as `a / metres + b`, and a hole as 0."""
    if len(data) < 20:
        raise InputError("the compressed image is cut short or damaged")
    pixels = _rvl(data[12:]) if label.endswith("rvl") else decompress(data[12:])
    if not label.startswith("32"):
        return pixels
    a, b = data[4:12].view("<f4")
    with np.errstate(all="ignore"):
        return np.where(pixels, a / (pixels.astype(np.float32) - b), np.float32("nan"))


def _rvl(data: Image) -> Image:
    """Wilson's run lengths: a count of zeros, a count of others, and their zigzag steps."""
    width, height = map(int, data[:8].view("<u4"))
    check_frame_size(width, height)
    words = data[8 : len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()
    nibbles = np.column_stack([words >> 4, words & 15]).ravel()
    # A number is three bits from each nibble, the lowest first, while the fourth bit is set.
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    starts, numbers = ends - lengths + 1, np.zeros(len(ends), np.int64)
    for place in range(min(lengths.max(initial=0), 11)):
        longer = np.flatnonzero(lengths > place)
        numbers[longer] |= (nibbles[starts[longer] + place] & 7).astype(np.int64) << 3 * place
    is_depth, is_step = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    pixel = at = 0
    while pixel < len(is_depth) and at + 2 <= len(numbers):
        zeros, others = numbers[at : at + 2].tolist()
        is_depth[pixel + zeros : pixel + zeros + others] = is_step[at + 2 : at + 2 + others] = True
        pixel, at = pixel + zeros + others, at + 2 + others
    if pixel != len(is_depth) or at > len(numbers):
        raise InputError("the compressed image is cut short or damaged")
    steps, pixels = numbers[is_step], np.zeros(len(is_depth), np.uint16)
    pixels[is_depth] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return pixels.reshape(height, width)
