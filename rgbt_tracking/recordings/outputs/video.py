"""Writes pictures as a video."""

from __future__ import annotations

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.outputs.files import whole_file
from rgbt_tracking.rig.pair import Image, Size


@contextmanager
def video_writer(
    path: Path, rate: float, size: Size = OVERLAY_SIZE
) -> Iterator[Callable[[Image], None]]:
    """A function that adds a BGR picture. The MP4 appears, whole, if the block ends well."""
    if path.suffix.lower() != ".mp4":
        raise InputError(f"{path}: videos are written as MP4, so end the name in .mp4")
    with whole_file(path) as draft:
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        writer = cv2.VideoWriter(str(draft), cv2.CAP_FFMPEG, codec, round(rate, 2), size)
        # OpenCV reports no failed write, so the proof is that the file reads back.
        failure = OSError(errno.EIO, "the video was not written; is the disk full?", str(path))
        if not writer.isOpened():
            raise failure
        count = 0

        def write(picture: Image) -> None:
            nonlocal count
            writer.write(picture)
            count += 1

        try:
            yield write
        finally:
            writer.release()
        if not count:
            raise InputError(f"{path} was not written: there were no frames")
        if cv2.VideoCapture(str(draft), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FRAME_COUNT) != count:
            raise failure
