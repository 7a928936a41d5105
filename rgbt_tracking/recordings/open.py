"""Opens whatever kind of recording a path holds."""

from __future__ import annotations

from pathlib import Path

from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.recordings.recording import Recording, Selection
from rgbt_tracking.rig.pixels import ThermalSettings

BAG_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag", ".bag.active")


def bag_files(path: Path) -> list[Path]:
    """The storage files of the bag at this path; none if it is something else."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.name == "metadata.yaml":
        path = path.parent
    entries = entries_of(path) if path.is_dir() else {path.name.lower(): path}
    return [each for name, each in entries.items() if name.endswith(BAG_SUFFIXES)]


def open_recording(
    path: str | Path, thermal: ThermalSettings | None = None, selection: Selection | None = None
) -> Recording:
    """A bag, a clip folder, a data set's sequence, a video or a folder of frames."""
    path, selection = Path(path), selection or Selection()
    if files := bag_files(path):
        if selection.rate:
            raise InputError("a bag has its own times, so no --rate; `rgbt play` takes --speed")
        with from_pip("rosbags", "reading a bag"):
            from rgbt_tracking.recordings.bags.bag import Bag
        return Bag(path, files, thermal, selection)
    if any(
        (selection.color_topic, selection.thermal_topic, selection.depth_topic, selection.fix_topic)
    ):
        raise InputError(f"{path} is not a bag, so it has no topics to choose from")
    return Clip(path, thermal, selection)
