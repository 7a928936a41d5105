"""Finds the labelled clips under a folder."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clip import Clip
from rgbt_tracking.recordings.labels import Boxes, present
from rgbt_tracking.recordings.layouts import Layout, entries_of, layout_of
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import ThermalSettings

_DEEPEST = 3  # folders between a data set and its sequences

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelledClip:
    name: str  # unique among those found
    clip: Clip
    labels: Boxes  # label files x frames x 4

    @property
    def start_labels(self) -> Boxes:
        """The labels in the pixels that the tracks are in."""
        return self.labels[0 if Camera.COLOR in self.clip.cameras else -1]


def find_clips(
    paths: Sequence[Path],
    thermal: ThermalSettings | None = None,
    camera: Camera | None = None,
    layout: Layout | None = None,
) -> list[LabelledClip]:
    """Each path is a clip, or has clips below it. With a `camera`, those that have it."""
    folders: dict[Path, Path] = {}
    for path in paths:
        if not path.is_dir():
            raise InputError(f"{path} {'is not a folder' if path.exists() else 'does not exist'}")
        found = list(_labelled_folders(path, layout, _DEEPEST))
        if not found:
            raise InputError(f"{path} holds no labelled clip or data set's sequence")
        folders |= {folder.resolve(): folder for folder in found}

    clips = []
    for name, folder in zip(_unique_names(list(folders)), folders.values(), strict=True):
        clip = Clip(folder, thermal, layout=layout)
        if camera is not None and camera not in clip.cameras:
            continue
        if camera is not None:
            clip = Clip(folder, thermal, Selection(camera), layout)
        clips.append(LabelledClip(name, clip, clip.labels()))
        if not present(clips[-1].start_labels).any():
            raise InputError(f"{folder}: no label has a box to start on")
    if not clips:
        raise InputError("none of the clips has that camera")
    return clips


def _labelled_folders(folder: Path, layout: Layout | None, depth: int) -> Iterator[Path]:
    entries = entries_of(folder)
    found = layout_of(folder)
    if found and any(name in entries for name in (layout or found).labels):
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
