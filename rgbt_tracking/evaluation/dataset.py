"""Finds the labelled clips under a folder."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.playback import Playback, detections_at
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.labels import Boxes, labelled, present, read_boxes
from rgbt_tracking.recordings.clips.layouts import (
    ANTI_UAV,
    CLIP,
    CROWD,
    OTB,
    Layout,
    label_names,
    layout_of,
)
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import ThermalSettings

_DEEPEST = 3  # folders between a data set and its sequences

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelledClip:
    """One target's labels. The people of a crowd are one each, and share a playback."""

    name: str  # unique among those found
    playback: Playback
    labels: Boxes  # label files x frames x 4

    @property
    def clip(self) -> Clip:
        return self.playback.clip

    @property
    def span(self) -> range:
        """The frames to run over: all, or those in which a person of a crowd is labelled."""
        if self.clip.layout != CROWD:
            return range(len(self.clip))
        known = np.flatnonzero(labelled(self.start_labels))
        return range(known[0], known[-1] + 1)

    @property
    def start_labels(self) -> Boxes:
        """The labels in the pixels that the tracks are in."""
        return self.labels[0 if Camera.COLOR in self.clip.cameras else -1]


def find_clips(
    paths: Sequence[Path],
    thermal: ThermalSettings | None = None,
    camera: Camera | None = None,
    layout: Layout | None = None,
    detection_rate: float | None = None,
    shared: bool = False,
) -> list[LabelledClip]:
    """Each path is a clip, or has clips below it. With a `camera`, those that have it.

    `shared` holds decoded frames for the next pass, as is always done for a crowd.
    """
    folders: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            raise InputError(f"{path} {'is not a folder' if path.exists() else 'does not exist'}")
        found = list(_labelled_folders(path, layout, _DEEPEST))
        if not found:
            raise InputError(f"{path} holds no labelled clip or data set's sequence")
        folders |= {folder.resolve(): folder for folder in found}

    clips: list[LabelledClip] = []
    for name, folder in zip(_unique_names(list(folders)), folders.values(), strict=True):
        whole = Clip(folder, thermal, layout=layout)
        if camera not in (None, *whole.cameras):
            continue
        clip = whole if camera is None else Clip(folder, thermal, Selection(camera), layout)
        files = _label_files(whole, clip.cameras[0])
        detections = detections_at(clip, detection_rate) if detection_rate else {}
        playback = Playback(clip, detections, shared or clip.layout == CROWD)
        if clip.layout == CROWD:
            clips += _people(name, playback)
        elif clip.layout == OTB:  # a file for each target, of which one may be empty
            for path in (each for each in files if each.read_bytes().strip()):
                target = LabelledClip(name + Path(path.stem).suffix, playback, clip.labels([path]))
                clips.append(_with_a_box(target, path))
        else:
            clips.append(_with_a_box(LabelledClip(name, playback, clip.labels(files)), folder))
    if not clips:
        raise InputError("none of the clips has that camera")
    name, uses = Counter(each.name for each in clips).most_common(1)[0]
    if uses > 1:
        raise InputError(f"a person of a crowd would share the name {name}; rename one")
    return clips


def _label_files(clip: Clip, camera: Camera) -> list[Path]:
    """Those that can score boxes in `camera`'s pixels. The toolkit's sets keep all, as it does."""
    if clip.layout not in (CLIP, CROWD, ANTI_UAV) or len(Playback(clip).sizes) < 2:
        return clip.label_files
    files = [path for path in clip.label_files if clip.layout.camera_of(path) == camera]
    if not files:
        raise InputError(
            f"{clip.path} has no labels in {camera.name.lower()} pixels, and its cameras' images "
            "differ in size"
        )
    return files


def _people(name: str, playback: Playback) -> Iterator[LabelledClip]:
    clip = playback.clip
    folder = entries_of(clip.path)[CROWD.labels[0]]
    entries = entries_of(folder) if folder.is_dir() else {}
    files = [path for entry, path in entries.items() if entry.endswith(".txt")]
    if not files:
        raise InputError(f"{folder} should be a folder with a label file, ID.txt, for each person")
    for path in files:
        boxes = read_boxes(path)
        if len(boxes) != len(clip):
            raise InputError(f"{path} has {len(boxes)} rows, but the video has {len(clip)} frames")
        yield _with_a_box(LabelledClip(f"{name}_{path.stem}", playback, boxes[None]), path)


def _with_a_box(source: LabelledClip, path: Path) -> LabelledClip:
    if not present(source.start_labels).any():
        raise InputError(f"{path}: no label has a box to start on")
    return source


def _labelled_folders(folder: Path, layout: Layout | None, depth: int) -> Iterator[Path]:
    entries = entries_of(folder)
    found = layout_of(folder)
    if found and label_names(layout or found, entries):
        yield folder
        return
    below = [
        each
        for path in entries.values()
        if depth and path.is_dir()
        for each in _labelled_folders(path, layout, depth - 1)
    ]
    if found and not below and depth < _DEEPEST:
        log.warning("left out %s, which has no %s", folder, (layout or found).labels[0])
    yield from below


def _unique_names(folders: list[Path]) -> list[str]:
    """Each folder's name, after as many of its parents' as tell it from the others."""
    lengths = dict.fromkeys(folders, 1)
    while True:
        names = ["_".join(folder.parts[-length:]) for folder, length in lengths.items()]
        uses = Counter(names)
        clashing = [each for each, name in zip(folders, names, strict=True) if uses[name] > 1]
        if not clashing:
            return names
        if all(lengths[folder] >= len(folder.parts) for folder in clashing):
            raise InputError(f"{clashing[0]} and {clashing[1]} would share a name; rename one")
        lengths |= {folder: lengths[folder] + 1 for folder in clashing}
