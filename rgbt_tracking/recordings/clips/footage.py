"""One camera's pictures: a video file or a folder of frames."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import check_frame_size
from rgbt_tracking.recordings.clips.layouts import IMAGE_SUFFIXES, UNCOMPRESSED_SUFFIXES, entries_of
from rgbt_tracking.rig.compressed import decompress
from rgbt_tracking.rig.pair import Image, size_of

_LONGEST_SKIP = 60  # frames; past this, seeking beats decoding
_REWIND_BYTES = 2**27  # of frames held to play a video backward

log = logging.getLogger(__name__)


class Footage(Protocol):
    path: Path
    rate: float | None  # frames a second, where the files say
    count: int

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        """These frames, in rising or falling order. None stands for one that can't be read."""


class FrameFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._files = image_files(path)
        if not self._files:
            raise InputError(f"{path} holds no images")
        self.rate: float | None = None
        self.count = len(self._files)

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        for index in indices:
            try:
                yield _decode(self._files[index])
            except (InputError, cv2.error) as error:
                log.warning("skipped %s: %s", self._files[index], error)
                yield None


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        capture = self._open()
        found, image = capture.read()
        if not found:
            raise InputError(f"{path} is not a video that can be read; is it cut short?")
        check_frame_size(*size_of(image))
        self._frame_bytes = image.nbytes
        rate = capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate <= 1000 else None
        self.count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        # Some containers give no count, or one guessed from their duration.
        if path.suffix.lower() not in (".mp4", ".mov", ".m4v") or self.count <= 0:
            self.count = 1 + sum(1 for _ in iter(capture.grab, False))

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        if not indices or indices[0] <= indices[-1]:
            yield from self._forward(indices)
            return
        held = max(_REWIND_BYTES // self._frame_bytes, 1)
        for first in range(0, len(indices), held):
            yield from reversed(list(self._forward(indices[first : first + held][::-1])))

    def _forward(self, indices: Sequence[int]) -> Iterator[Image | None]:
        capture, position, image = self._open(), 0, None
        for done, index in enumerate(indices):
            if index - position > _LONGEST_SKIP:
                capture.set(cv2.CAP_PROP_POS_FRAMES, index)
                position = index
            if index >= position:
                for _ in range(index - position):
                    capture.grab()
                found, image = capture.read()
                position = index + 1
                if not found:
                    log.warning("%s breaks off at frame %d of %d", self.path, index, self.count)
                    yield from itertools.repeat(None, len(indices) - done)
                    return
            yield image

    def _open(self) -> cv2.VideoCapture:
        # Absolute, so that FFmpeg can't take a name such as `12:30.mp4` for a protocol.
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)


def open_footage(path: Path) -> Footage:
    return FrameFolder(path) if path.is_dir() else Video(path)


def image_files(folder: Path) -> list[Path]:
    return [path for name, path in entries_of(folder).items() if name.endswith(IMAGE_SUFFIXES)]


def _decode(path: Path) -> Image:
    data = np.fromfile(path, np.uint8)
    if path.suffix.lower() not in UNCOMPRESSED_SUFFIXES:
        return decompress(data)
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    if image is None:
        raise InputError("the image is cut short or damaged")
    check_frame_size(*size_of(image))
    return image
