"""How data sets arrange a sequence's folder."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rgbt_tracking.recordings.clips.streams import VIDEO_SUFFIXES, entries_of, streams_in
from rgbt_tracking.rig.pair import Camera


@dataclass(frozen=True)
class Layout:
    """The names of the files and folders in one data set's sequences.

    Names are in lower case. The first half are the colour camera's, and the rest the thermal's.
    """

    name: str
    cameras: tuple[str, str]  # a folder of frames, or a video without its suffix
    labels: tuple[str, ...]
    corners: bool = False  # labels are x1 y1 x2 y2
    label_step: int = 1  # frames from one row of labels to the next

    def camera_of(self, label_file: Path) -> Camera:
        return Camera(label_file.name.lower() in self.labels[(len(self.labels) + 1) // 2 :])


CLIP = Layout("clips", ("color", "thermal"), ("groundtruth.txt", "groundtruth_thermal.txt"))
CROWD = Layout("crowd", CLIP.cameras, ("people",))  # a folder, with a label file for each person
GTOT = Layout("GTOT", ("v", "i"), ("groundtruth_v.txt", "groundtruth_i.txt"), corners=True)
RGBT234 = Layout("RGBT234", ("visible", "infrared"), ("visible.txt", "infrared.txt"))
RGBT210 = Layout("RGBT210", ("visible", "infrared"), ("init.txt",))
LASHER = Layout("LasHeR", ("visible", "infrared"), ("init.txt",))
VTUAV = Layout("VTUAV", ("rgb", "ir"), ("rgb.txt", "ir.txt"), label_step=10)
OTB = Layout("OTB", ("img", "thermal"), ("groundtruth_rect.txt",))
ANTI_UAV = Layout(
    "Anti-UAV",
    ("visible", "infrared"),
    ("visible.json", "rgb_label.json", "infrared.json", "ir_label.json"),
)
LAYOUTS = {
    each.name.lower(): each
    for each in (CLIP, CROWD, GTOT, RGBT234, RGBT210, LASHER, VTUAV, OTB, ANTI_UAV)
}


def label_names(layout: Layout, entries: Collection[str]) -> list[str]:
    """The label files among a folder's entries. OTB numbers them where it has two targets."""
    return [
        name
        for wanted in layout.labels
        for name in entries
        if wanted == (re.sub(r"\.\d+\.txt$", ".txt", name) if layout == OTB else name)
    ]


def layout_of(folder: Path) -> Layout | None:
    """The layout of a sequence's folder; None for any other folder."""
    entries = entries_of(folder)
    names = {name for name, path in entries.items() if "." not in name and path.is_dir()}
    names |= {name.rpartition(".")[0] for name in entries if name.endswith(VIDEO_SUFFIXES)}
    fitting = [layout for layout in LAYOUTS.values() if names & {*layout.cameras}]
    labelled = [layout for layout in LAYOUTS.values() if label_names(layout, entries)]
    candidates = [layout for layout in fitting if layout in labelled]
    if labelled and not candidates and streams_in(folder):
        candidates = [layout for layout in labelled if layout in (CLIP, OTB, ANTI_UAV)]
    candidates = candidates or fitting
    # RGBT234, RGBT210 and LasHeR can hold the very same files: only a folder's name tells.
    for part in reversed(folder.resolve().parts):
        for layout in candidates:
            if layout.name.lower() in re.sub(r"[-_ ]", "", part.lower()):
                return layout
    return next(iter(candidates), None)
