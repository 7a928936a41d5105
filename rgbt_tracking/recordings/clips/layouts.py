"""How data sets arrange a sequence's folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".m4v", ".webm", ".mpg", ".ts", ".wmv")
UNCOMPRESSED_SUFFIXES = (".bmp", ".pgm", ".ppm")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", *UNCOMPRESSED_SUFFIXES)
BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")


@dataclass(frozen=True)
class Layout:
    """Names are in lower case, and by `Camera`."""

    name: str
    cameras: tuple[str, str]  # a folder of frames, or a video without its suffix
    labels: tuple[str, ...]
    corners: bool = False  # labels are x1 y1 x2 y2
    label_step: int = 1  # frames from one row of labels to the next


CLIP = Layout("clips", ("color", "thermal"), ("groundtruth.txt", "groundtruth_thermal.txt"))
CROWD = Layout("crowd", CLIP.cameras, ("people",))  # a folder, with a label file for each person
GTOT = Layout("GTOT", ("v", "i"), ("groundtruth_v.txt", "groundtruth_i.txt"), corners=True)
RGBT234 = Layout("RGBT234", ("visible", "infrared"), ("visible.txt", "infrared.txt"))
RGBT210 = Layout("RGBT210", ("visible", "infrared"), ("init.txt",))
LASHER = Layout("LasHeR", ("visible", "infrared"), ("init.txt",))
VTUAV = Layout("VTUAV", ("rgb", "ir"), ("rgb.txt", "ir.txt"), label_step=10)
LAYOUTS = {each.name.lower(): each for each in (CLIP, CROWD, GTOT, RGBT234, RGBT210, LASHER, VTUAV)}


def entries_of(folder: Path) -> dict[str, Path]:
    """A folder's entries by lower-case name, without the hidden ones that macOS leaves."""
    names = in_natural_order(name for name in os.listdir(folder) if not name.startswith("."))
    return {name.lower(): folder / name for name in names}


def in_natural_order(names: Iterable[str]) -> list[str]:
    """`img2` before `img10`, and `9.5` before `10.25`."""

    def key(name: str) -> list[str | float]:
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", name.lower())
        return [_number(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted(sorted(names), key=key)


def _number(digits: str) -> float:
    return float(digits) if "." in digits else int(digits)  # nanoseconds overflow a float's digits


def camera_path(entries: dict[str, Path], name: str) -> Path | None:
    """The folder or the video of that name."""
    if name in entries and entries[name].is_dir():
        return entries[name]
    return next((entries[name + end] for end in VIDEO_SUFFIXES if name + end in entries), None)


def layout_of(folder: Path) -> Layout | None:
    """The layout of a sequence's folder; None for any other folder."""
    entries = entries_of(folder)
    fitting = [
        layout
        for layout in LAYOUTS.values()
        if any(camera_path(entries, name) for name in layout.cameras)
    ]
    with_labels = [layout for layout in fitting if any(name in entries for name in layout.labels)]
    candidates = with_labels or fitting
    # RGBT234, RGBT210 and LasHeR can hold the very same files: only a folder's name tells.
    for part in reversed(folder.resolve().parts):
        for layout in candidates:
            if layout.name.lower() in re.sub(r"[-_ ]", "", part.lower()):
                return layout
    return next(iter(candidates), None)
