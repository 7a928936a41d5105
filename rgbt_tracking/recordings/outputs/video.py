"""Writes pictures as an H.264 video, each at its own time."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2

from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.recordings.outputs.files import check_suffix, whole_file
from rgbt_tracking.rig.pair import Image, Size

LONGEST_HOLD = 10.0  # s that one picture is shown for, however long the gap after it
_TICKS = 90_000  # a second
# Slower presets would cost more than tracking does.
_OPTIONS = {"preset": "ultrafast", "crf": "24", "g": "60"}


class VideoWriter:
    """Call it with each BGR picture and its time. With no time, pictures come at `rate`."""

    def __init__(self, av: Any, container: Any, rate: float, size: Size) -> None:
        self._av, self._container, self._period = av, container, 1 / rate
        self._stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001))
        encoder = self._stream.codec_context
        encoder.width, encoder.height = size
        encoder.options, encoder.pix_fmt = dict(_OPTIONS), "yuv420p"
        self._stream.time_base = encoder.time_base = Fraction(1, _TICKS)
        encoder.colorspace = 6  # BT.601, as OpenCV converts
        self._time = self._given = 0.0
        self.count = 0

    def __call__(self, picture: Image, seconds: float | None = None) -> None:
        if self.count:
            gap = (
                self._period if seconds is None or seconds < self._given else seconds - self._given
            )
            self._time += min(max(gap, 2 / _TICKS), LONGEST_HOLD)
        self._given = seconds or 0.0
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        frame = self._av.VideoFrame.from_ndarray(planes, format="yuv420p")
        frame.pts, frame.time_base = round(self._time * _TICKS), Fraction(1, _TICKS)
        self._encode(frame)
        self.count += 1

    def finish(self) -> None:
        self._encode(None)
        self._container.close()

    def _encode(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = round(self._period * _TICKS)  # or players would drop the last one
            self._container.mux(packet)


@contextmanager
def video_writer(path: Path, rate: float, size: Size = OVERLAY_SIZE) -> Iterator[VideoWriter]:
    """The MP4 appears, whole, if the block ends well."""
    check_suffix(path, ".mp4")
    with from_pip("av", "writing a video"):
        import av
    with whole_file(path) as draft:
        container = av.open(str(draft.absolute()), "w", "mp4")
        try:
            writer = VideoWriter(av, container, rate, size)
            yield writer
            if not writer.count:
                raise InputError(f"{path} was not written: there were no frames")
            writer.finish()
        except av.FFmpegError as error:
            raise OSError(error.errno or errno.EIO, error.strerror, str(path)) from None
        finally:
            with suppress(av.FFmpegError):  # the failure that led here says more
                container.close()
