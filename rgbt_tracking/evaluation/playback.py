"""A clip's pairs for the runs and trials on it, with a detector's boxes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from uuid import UUID, uuid4

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.detections_file import (
    DETECTIONS_FILE,
    Detections,
    read_detections,
)
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.rig.pair import Image, Pair, Size, size_of

_MOST_HELD = 2**30  # bytes; a larger clip is decoded again for each pass


@dataclass(frozen=True)
class Playback:
    """Supplies a clip's pairs, with a detector's boxes if it has any.

    If `shared`, a process decodes the clip once, and holds it until it plays another such.
    """

    clip: Clip = field(compare=False)
    detections: dict[int, Detections] = field(default_factory=dict, compare=False)  # by frame
    shared: bool = False
    key: UUID = field(default_factory=uuid4)  # so that copies sent to a worker are equal

    @cached_property
    def sizes(self) -> set[Size]:
        """Of the cameras' images."""
        return {size_of(image) for image in _first_images(self.clip)}

    def pairs(self, frames: Sequence[int]) -> Iterator[Pair]:
        """A range of frames in any direction and step, or a rising list."""
        span = frames if isinstance(frames, range) else range(frames[0], frames[-1] + 1)
        if self.shared and (held := _held(self)):
            sign = math.copysign(1, span.step)
            pairs: Iterator[Pair] = (
                replace(pair, color_lag=sign * pair.color_lag, thermal_lag=sign * pair.thermal_lag)
                for pair in map(held.__getitem__, span)
            )
        else:
            pairs = self.clip.pairs(span)
        wanted = set(frames)
        return (
            replace(pair, detections=self.detections.get(frame))
            for frame, pair in zip(span, pairs, strict=True)
            if frame in wanted
        )


def detections_at(clip: Clip, rate: float) -> dict[int, Detections]:
    """The clip's recorded detections on the frames that a detector at this rate would take."""
    path = entries_of(clip.path).get(DETECTIONS_FILE)
    if path is None:
        raise InputError(f"{clip.path} has no {DETECTIONS_FILE} to take detections from")
    found = read_detections(path, len(clip))
    step = max(round(clip.pair_rate / rate), 1)
    return {frame: found[frame] for frame in range(0, len(clip), step)}


@lru_cache(maxsize=1)
def _held(playback: Playback) -> list[Pair]:
    clip = playback.clip
    fits = len(clip) * sum(image.nbytes for image in _first_images(clip)) <= _MOST_HELD
    return list(clip.pairs()) if fits else []


def _first_images(clip: Clip) -> list[Image]:
    shown = ([image for image in pair.images if image is not None] for pair in clip.pairs())
    return next(filter(None, shown), [])
