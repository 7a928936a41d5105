"""Recordings without stamps: clip folders, data sets' sequences, videos and folders of frames."""

from __future__ import annotations

import heapq
import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.detections_file import read_detections
from rgbt_tracking.recordings.clips.footage import Footage, FrameFolder, image_files, open_footage
from rgbt_tracking.recordings.clips.labels import Boxes, read_boxes
from rgbt_tracking.recordings.clips.layouts import CLIP, Layout, camera_path, entries_of, layout_of
from rgbt_tracking.recordings.recording import Detected, Event, Recording, Selection
from rgbt_tracking.rig.decoding import Decoder
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image, Pair
from rgbt_tracking.rig.pixels import ThermalSettings

DEFAULT_RATE = 30.0

log = logging.getLogger(__name__)


class Clip(Recording):
    """Both cameras start together. Frames and labels are counted on the first camera's footage."""

    def __init__(
        self,
        path: Path,
        thermal: ThermalSettings | None = None,
        selection: Selection | None = None,
        layout: Layout | None = None,
    ) -> None:
        selection = selection or Selection()
        self.path, self._thermal, self._start = path, thermal, selection.start
        found = layout or (layout_of(path) if path.is_dir() else None)
        self.layout = found or CLIP
        entries = entries_of(path) if found else {}
        self._footage = _footage_in(path, entries, found) if found else _lone(path, selection)
        self._label_files = [entries.get(name) for name in self.layout.labels]
        self.files = [each.path for each in self._footage.values()]
        self.files += filter(None, self._label_files)

        usual = next((each.rate for each in self._footage.values() if each.rate), DEFAULT_RATE)
        self._rates = {
            camera: selection.rate or each.rate or usual for camera, each in self._footage.items()
        }
        first = min(self._footage)
        self.pair_rate, self._length = self._rates[first], self._footage[first].count
        if selection.camera not in (None, *self._footage):
            raise InputError(f"{path} has no footage of that camera, only {first.name.lower()}")
        self.cameras = tuple(each for each in self._footage if selection.camera in (None, each))
        self.rate = max(self._rates[camera] for camera in self.cameras)
        self.frame_count = sum(len(self._indices(camera)) for camera in self.cameras)
        if not self.frame_count:
            raise InputError(
                f"{path} ends after {len(self) / self.pair_rate:.2f} s, before --start"
            )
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
        for index, (color, color_lag), (thermal, thermal_lag) in zip(
            indices, colors, thermals, strict=True
        ):
            stamp = abs(index - indices[0]) / self.pair_rate
            yield Pair(color, thermal, stamp, color_lag, thermal_lag)

    def labels(self) -> Boxes:
        """Label files x frames x 4, colour's first: NaN is unlabelled, and zeros are absent."""
        files = list(filter(None, self._label_files))
        if not files:
            raise InputError(f"{self.path} has no labels ({' or '.join(self.layout.labels)})")
        labels = np.full((len(files), len(self), 4), np.nan)
        for path, slots in zip(files, labels[:, :: self.layout.label_step], strict=True):
            boxes = read_boxes(path, self.layout.corners)
            if len(boxes) != len(slots):
                problem = f"{path} has {len(boxes)} rows where {len(slots)} frames need one"
                if self.layout == CLIP:
                    raise InputError(f"{problem}; write nan,nan,nan,nan for a frame with no label")
                log.warning("%s", problem)  # published sets are scored as they are
            slots[: len(boxes)] = boxes[: len(slots)]
        return labels

    def _indices(self, camera: Camera) -> range:
        count = self._footage[camera].count
        return range(math.ceil(min(self._start * self._rates[camera] - 1e-6, count)), count)

    def _detected(self) -> Iterator[Detected]:
        for index in self._indices(min(self._footage)) if self._detections else ():
            seconds = index / self.pair_rate
            yield Detected(self._detections[index].tolist(), round(seconds * 1e9), seconds)

    def _frames(self, camera: Camera) -> Iterator[Frame]:
        indices = self._indices(camera)
        for index, image in zip(indices, self._images(camera, indices), strict=True):
            if image is not None:
                seconds = index / self._rates[camera]
                yield Frame(camera, image, round(seconds * 1e9), seconds)

    def _nearest(self, camera: Camera, indices: range) -> Iterator[tuple[Image | None, float]]:
        """The camera's image and lag at each of the clip's frames."""
        if camera not in self.cameras:
            yield from ((None, 0.0) for _ in indices)
            return
        rate, count = self._rates[camera], self._footage[camera].count
        own = [round(index * rate / self.pair_rate) for index in indices]
        images = self._images(camera, [each for each in own if each < count])
        for index, each in zip(indices, own, strict=True):
            lag = (index / self.pair_rate - each / rate) * math.copysign(1, indices.step)
            yield (next(images), lag) if each < count else (None, 0.0)

    def _images(self, camera: Camera, indices: Sequence[int]) -> Iterator[Image | None]:
        decoder = Decoder(camera, self._thermal)
        for pixels in self._footage[camera].read(indices):
            yield None if pixels is None else decoder.image_from(pixels)


def _footage_in(path: Path, entries: dict[str, Path], layout: Layout) -> dict[Camera, Footage]:
    paths = {camera: camera_path(entries, layout.cameras[camera]) for camera in Camera}
    footage = {camera: open_footage(each) for camera, each in paths.items() if each}
    if not footage:
        raise InputError(f"{path} holds neither {' nor '.join(layout.cameras)}")
    counts = [each.count for each in footage.values() if isinstance(each, FrameFolder)]
    if len(set(counts)) > 1:
        raise InputError(
            f"{path} has {counts[0]} colour and {counts[1]} thermal frames; "
            "frames in folders are paired in order, so their numbers must be equal"
        )
    return footage


def _lone(path: Path, selection: Selection) -> dict[Camera, Footage]:
    if path.is_dir() and not image_files(path):
        raise InputError(
            f"{path} holds no recording: no bag, no images, and no color or thermal video or folder"
        )
    footage = open_footage(path)
    return {_guess_camera(footage) if selection.camera is None else selection.camera: footage}


def _guess_camera(footage: Footage) -> Camera:
    if "thermal" in footage.path.name.lower():
        return Camera.THERMAL
    first = next((each for each in footage.read(range(footage.count)) if each is not None), None)
    deep_grey = first is not None and first.ndim == 2 and first.itemsize > 1
    return Camera.THERMAL if deep_grey else Camera.COLOR
