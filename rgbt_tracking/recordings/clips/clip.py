"""All recordings but bags: clip folders, data sets' sequences, videos and folders of frames."""

from __future__ import annotations

import heapq
import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.cameras import footage_of
from rgbt_tracking.recordings.clips.detections_file import read_detections
from rgbt_tracking.recordings.clips.labels import Boxes, read_boxes
from rgbt_tracking.recordings.clips.layouts import CLIP, OTB, Layout, label_names, layout_of
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.recordings.recording import Detected, Event, Recording, Selection
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image, Pair
from rgbt_tracking.rig.pixels import ThermalSettings

DEFAULT_RATE = 30.0

log = logging.getLogger(__name__)


class Clip(Recording):
    """Reads videos or folders of frames as a recording.

    Both cameras start together. Frames and labels are counted on the first camera's footage.
    """

    def __init__(
        self,
        path: Path,
        thermal: ThermalSettings | None = None,
        selection: Selection | None = None,
        layout: Layout | None = None,
    ) -> None:
        selection = selection or Selection()
        self.path, self._thermal, self._span = path, thermal, (selection.start, selection.end)
        self.layout = layout or (layout_of(path) if path.is_dir() else None) or CLIP
        self._footage = footage_of(path, self.layout, selection.camera)
        entries = entries_of(path) if path.is_dir() else {}
        self.label_files = [entries[name] for name in label_names(self.layout, entries)]
        self.files = [*(each.path for each in self._footage.values()), *self.label_files]

        usual = next((each.rate for each in self._footage.values() if each.rate), DEFAULT_RATE)
        self._rates = {
            camera: selection.rate or each.rate or usual for camera, each in self._footage.items()
        }
        first = min(self._footage)
        self._ticks = self._footage[first].ticks
        self.pair_rate, self._length = self._rates[first], self._footage[first].count
        if selection.camera not in (None, *self._footage):
            raise InputError(f"{path} has no footage of that camera, only {first.name.lower()}")
        self.cameras = tuple(each for each in self._footage if selection.camera in (None, each))
        self.rate = max(self._rates[camera] for camera in self.cameras)
        self.frame_count = sum(len(self._indices(camera)) for camera in self.cameras)
        if not self.frame_count:
            seconds = len(self) / self.pair_rate
            if selection.end < seconds:
                raise InputError(f"{path} has no frame between --start and --end")
            raise InputError(f"{path} ends after {seconds:.2f} s, before --start")
        self._detections = []
        if selection.detections:
            self.files.append(Path(selection.detections))
            self._detections = read_detections(self.files[-1], len(self))
            self.has_detections = True

    def __len__(self) -> int:
        return self._length

    def events(self) -> Iterator[Event]:
        streams: list[Iterator[Event]] = [self._detected(), *map(self._frames, self.cameras)]
        return heapq.merge(*streams, key=lambda event: round(event.received * 1e9))

    def pairs(self, indices: range | None = None) -> Iterator[Pair]:
        """These frames, in any direction and step. Stamps rise from 0, in real time."""
        indices = range(len(self)) if indices is None else indices
        colors, thermals = (self._nearest(camera, indices) for camera in Camera)
        for stamp, (color, color_lag), (thermal, thermal_lag) in zip(
            self.stamps(indices).tolist(), colors, thermals, strict=True
        ):
            yield Pair(color, thermal, stamp, color_lag, thermal_lag)

    def stamps(self, indices: range) -> NDArray[np.float64]:
        """The seconds from the first of these frames to each."""
        ticks = self._ticks[indices]
        return np.abs(ticks - ticks[:1]) / self.pair_rate

    def labels(self, files: Sequence[Path] = ()) -> Boxes:
        """Label files x frames x 4, colour's first: NaN is unlabelled, and zeros are absent."""
        files = files or self.label_files
        if not files:
            raise InputError(f"{self.path} has no labels ({' or '.join(self.layout.labels)})")
        labels = np.full((len(files), len(self), 4), np.nan)
        for path, slots in zip(files, labels[:, :: self.layout.label_step], strict=True):
            boxes = read_boxes(path, self.layout.corners)
            if (self.layout, self.path.name, len(slots) - len(boxes)) == (OTB, "David", 299):
                slots = slots[299:]  # the one sequence of OTB's that is labelled from midway
            if len(boxes) != len(slots):
                problem = f"{path} has {len(boxes)} rows where {len(slots)} frames need one"
                if self.layout == CLIP:
                    raise InputError(f"{problem}; write nan,nan,nan,nan for a frame with no label")
                log.warning("%s", problem)  # published sets are scored as they are
            slots[: len(boxes)] = boxes[: len(slots)]
        return labels

    def _indices(self, camera: Camera) -> range:
        limits = np.multiply(self._span, self._rates[camera]) - 1e-6
        return range(*self._footage[camera].ticks.searchsorted(limits).tolist())

    def _detected(self) -> Iterator[Detected]:
        for index in self._indices(min(self._footage)) if self._detections else ():
            seconds = float(self._ticks[index]) / self.pair_rate
            yield Detected(self._detections[index].tolist(), round(seconds * 1e9), seconds)

    def _frames(self, camera: Camera) -> Iterator[Frame]:
        indices = self._indices(camera)
        for index, image in zip(indices, self._images(camera, indices), strict=True):
            if image is not None:
                seconds = float(self._footage[camera].ticks[index]) / self._rates[camera]
                yield Frame(camera, image, round(seconds * 1e9), seconds)

    def _nearest(self, camera: Camera, indices: range) -> Iterator[tuple[Image | None, float]]:
        """The camera's image and lag at each of the clip's frames."""
        if camera not in self.cameras:
            yield from ((None, 0.0) for _ in indices)
            return
        rate, ticks = self._rates[camera], self._footage[camera].ticks
        times, count = self._ticks[indices], len(ticks)
        ticks = np.append(ticks, ticks[-1] + 1)  # what is nearest to this one is past the end
        places = np.interp(times * rate / self.pair_rate, ticks, np.arange(count + 1))
        own = places.round().astype(int).tolist()
        lags = (times / self.pair_rate - ticks[own] / rate) * math.copysign(1, indices.step)
        images = self._images(camera, [each for each in own if each < count])
        for each, lag in zip(own, lags.tolist(), strict=True):
            yield (next(images), lag) if each < count else (None, 0.0)

    def _images(self, camera: Camera, indices: Sequence[int]) -> Iterator[Image | None]:
        decoder = Decoder(camera, self._thermal)
        footage = self._footage[camera]
        for index, pixels in zip(indices, footage.read(indices), strict=True):
            try:
                yield None if pixels is None else decoder.image_from(pixels)
            except (InputError, cv2.error):
                log.warning("skipped frame %d of %s: its pixels can't be used", index, footage.path)
                yield None
