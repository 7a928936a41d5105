"""One camera's pictures: a video file, or image files."""

from __future__ import annotations

import itertools
import logging
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.limits import check_frame_size
from rgbt_tracking.recordings.clips.flir import flir_advice
from rgbt_tracking.recordings.clips.streams import (
    IMAGE_SUFFIXES,
    PLAIN_SUFFIXES,
    TIFF_SUFFIXES,
    Stream,
    image_files,
)
from rgbt_tracking.rig.decoding.compressed import decompress, tiff_sizes
from rgbt_tracking.rig.pair import Image, size_of

_BATCH_PIXELS = 2**23  # of pages read at once: OpenCV finds a page by walking to it

log = logging.getLogger(__name__)


class Footage(Protocol):
    path: Path
    rate: float | None  # frames a second, where the files say; the mean, if it varies
    count: int
    ticks: NDArray[np.float64]  # each frame's time in periods of `rate`: 0, 1, 2 if it is constant

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        """These frames, in rising or falling order. None stands for one that can't be read."""


class Frames:
    """Image files in order, and each page of a TIFF."""

    def __init__(self, path: Path, files: Sequence[Path]) -> None:
        if not files:
            raise InputError(f"{path} holds no images")
        self.path, self.files = path, files
        self._pages = [(file, *page) for file in files for page in _pages_of(file)]
        self.rate: float | None = None
        self.count = len(self._pages)
        self.ticks = np.arange(float(self.count))
        self.advice = flir_advice(files[0]) if files[0].is_file() else ""
        if self.advice:
            log.warning("reading only the 8-bit pictures, as %s", self.advice)

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        batch: dict[tuple[Path, int], Image] = {}
        for index in indices:
            file, page, at_once = self._pages[index]
            try:
                if at_once and (file, page) not in batch:
                    first = page - page % at_once
                    images = cv2.imreadmulti(str(file), first, at_once, flags=cv2.IMREAD_UNCHANGED)
                    batch = dict(zip(((file, n) for n in itertools.count(first)), images[1]))
                    if (file, page) not in batch:
                        raise InputError(f"page {page + 1} is cut short or damaged")
                yield batch[file, page] if at_once else _decode(file)
            except (InputError, OSError, cv2.error) as error:
                log.warning("skipped %s: %s", file, error)
                yield None


def open_footage(stream: Stream) -> Footage:
    path = stream.path
    if path.is_dir():
        return Frames(path, stream.files or image_files(path))
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return Frames(path, [path])
    if advice := flir_advice(path):
        raise InputError(advice)
    with from_pip("av", "reading a video"):
        from rgbt_tracking.recordings.clips.video import Video
    return Video(path)


def _pages_of(file: Path) -> list[tuple[int, int]]:
    """Each page's number, and how many to read at once; 0 for a file of one picture."""
    sizes = []
    if file.suffix.lower() in TIFF_SUFFIXES:
        try:
            for size in tiff_sizes(np.memmap(file, mode="r").data):
                check_frame_size(*size)
                sizes.append(size)
        except (struct.error, KeyError, OSError, OverflowError, ValueError):
            if len(sizes) > 1:
                log.warning("%s breaks off after %d pages", file, len(sizes))
    pages = [page for page, size in enumerate(sizes) if size == sizes[0]]  # others are previews
    if len(pages) < 2:
        return [(0, 0)]
    at_once = max(_BATCH_PIXELS // max(width * height for width, height in sizes), 1)
    return [(page, at_once) for page in pages]


def _decode(path: Path) -> Image:
    data = np.fromfile(path, np.uint8)
    if path.suffix.lower() not in PLAIN_SUFFIXES:
        return decompress(data)
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    if image is None:
        raise InputError("the image is cut short or damaged")
    check_frame_size(*size_of(image))
    return image
