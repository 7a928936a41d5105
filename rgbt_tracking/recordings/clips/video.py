"""A video file's frames, at their own depth and times."""

from __future__ import annotations

import bisect
import contextlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.video_frames import DECODER_OPTIONS, Converter
from rgbt_tracking.rig.pair import Image

_LONGEST_SKIP = 60  # frames; past this, seeking beats decoding
_REWIND_BYTES = 2**27  # of frames held to play a video backward
_EVEN = 0.05  # of a frame: times that stray less, as by rounding, are a constant rate

log = logging.getLogger(__name__)


class Video:
    """One camera's `Footage` in a video file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with self._open() as (container, stream):
                self._index(container, stream)
            first = next(self._decoded(0))[1]
        except (av.FFmpegError, UnicodeDecodeError, IndexError, StopIteration):
            raise InputError(f"{path} is not a video that can be read; is it cut short?") from None
        self._frame_bytes = Converter().pixels(first).nbytes

    def read(self, indices: Sequence[int]) -> Iterator[Image | None]:
        if not indices or indices[0] <= indices[-1]:
            yield from self._forward(indices)
            return
        held = max(_REWIND_BYTES // self._frame_bytes, 1)
        for first in range(0, len(indices), held):
            yield from reversed(list(self._forward(indices[first : first + held][::-1])))

    def _index(self, container: Any, stream: Any) -> None:
        """From the packets alone, which takes a small part of the time that decoding does."""
        cover = av.stream.Disposition.attached_pic
        if (videos := sum(not each.disposition & cover for each in container.streams.video)) > 1:
            log.warning(
                "%s has %d video streams; reading stream %d", self.path, videos, stream.index
            )
        times, keys = [], []
        with contextlib.suppress(av.FFmpegError):  # cut short
            for packet in container.demux(stream):
                keys += [packet.pts] * packet.is_keyframe
                if packet.size and keys and not packet.is_discard:
                    times.append(packet.pts)
        # AVI and bare streams know only the order in which frames are decoded.
        is_timed = None not in times and len(set(times)) == len(times)
        is_timed &= not (container.format.name == "avi" and stream.codec_context.has_b_frames)
        self._times = sorted(each for each in times if each >= keys[0]) if is_timed else []
        self._keys = sorted(each for each in keys if each is not None) if is_timed else []
        # A bare stream's average is only FFmpeg's default.
        rate = float((is_timed and stream.average_rate) or stream.guessed_rate or 0)
        self.rate = rate if 0 < rate <= 1000 else None
        self.ticks = np.arange(float(len(self._times or times)))
        self.count = len(self.ticks)
        if len(self._times) > 1:
            seconds = np.subtract(self._times, self._times[0]) * float(stream.time_base)
            if not self.rate or np.abs(seconds * self.rate - self.ticks).max() > _EVEN:
                self.rate = (self.count - 1) / float(seconds[-1])
                self.ticks = seconds * self.rate

    def _forward(self, indices: Sequence[int]) -> Iterator[Image | None]:
        frames: Iterator[tuple[int, Any]] | None = None
        position, frame, image, missed, converter = -1, None, None, False, Converter()
        for index in indices:
            if frames is None or self._key_before(index) - position > _LONGEST_SKIP:
                frames = self._decoded(index)
            while position < index:
                position, frame = next(frames, (self.count, None))
                image = None
            if position == index and frame is not None:
                image = converter.pixels(frame) if image is None else image
                yield image
                continue
            if not missed:
                log.warning("%s is damaged at frame %d of %d", self.path, index, self.count)
            missed = True
            yield None

    def _key_before(self, index: int) -> int:
        """The frame that decoding has to start from."""
        if not self._times:
            return 0
        key = self._keys[max(bisect.bisect_right(self._keys, self._times[index]) - 1, 0)]
        return bisect.bisect_left(self._times, key)

    def _decoded(self, index: int) -> Iterator[tuple[int, Any]]:
        """Frames and their indices, from this one or earlier."""
        with self._open() as (container, stream):
            if key := self._key_before(index):
                container.seek(self._times[key], stream=stream)
                for number, frame in self._numbered(container, stream):
                    if number > index and key:  # some containers seek only roughly
                        break
                    key = 0
                    yield number, frame
                if not key:
                    return
        with self._open() as (container, stream):
            yield from self._numbered(container, stream)

    def _numbered(self, container: Any, stream: Any) -> Iterator[tuple[int, Any]]:
        number, has_key_frame = -1, False
        with contextlib.suppress(av.FFmpegError):
            for packet in container.demux(stream):
                has_key_frame |= packet.is_keyframe
                with contextlib.suppress(av.FFmpegError):  # the frames after it may be whole
                    for frame in packet.decode() if has_key_frame else ():
                        if not self._times or frame.pts is None:
                            number += 1
                        elif frame.pts >= self._times[0]:
                            number = bisect.bisect_left(self._times, frame.pts)
                        else:
                            continue
                        yield number, frame

    @contextlib.contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        # Absolute, so that FFmpeg can't take a name such as `12:30.mp4` for a protocol.
        with av.open(str(self.path.absolute())) as container:
            stream = container.streams.best("video") or container.streams.video[0]
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise InputError(f"{self.path} is in a codec that can't be read")
            stream.codec_context.options = dict(DECODER_OPTIONS)
            yield container, stream
