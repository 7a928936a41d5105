"""The challenges that a data set marks: occlusion, low light, thermal crossover and so on."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.metrics import Flags
from rgbt_tracking.recordings.clips.streams import entries_of
from rgbt_tracking.recordings.clips.tables import read_rows, read_text, split_fields

_BY_ATTRIBUTE = "attr_txt"  # RGBT210, RGBT234: a file per attribute, a row per sequence
_BY_SEQUENCE = "AttriSeqsTxt"  # LasHeR: a file per sequence, a column per attribute


def attributes_of(clip: Path, frames: int, folder: Path | None = None) -> dict[str, Flags]:
    """Which of a clip's frames have each attribute.

    A `.tag` file in the clip marks single frames. The lists in `folder`, or else in one of the two
    folders above the clip, mark whole sequences.
    """
    marked = {}
    for name, path in entries_of(clip).items():
        if name.endswith(".tag"):
            tags = read_rows(path, (1,))[:frames, 0] > 0
            marked[path.stem] = np.pad(tags, (0, frames - len(tags)))
    clip = clip.resolve()
    homes = [folder, folder.parent] if folder else clip.parents[:2]
    home = next((each for each in homes if _has_lists(each)), None)
    if home:
        marked |= {name: np.ones(frames, bool) for name in _listed(home, clip.name)}
    elif folder:
        raise InputError(f"{folder} holds neither {_BY_ATTRIBUTE}/ nor {_BY_SEQUENCE}/")
    return marked


def _has_lists(home: Path) -> bool:
    return (home / _BY_ATTRIBUTE).is_dir() or (home / _BY_SEQUENCE).is_dir()


def _listed(home: Path, sequence: str) -> list[str]:
    if (home / _BY_ATTRIBUTE).is_dir():
        members = _members(home / _BY_ATTRIBUTE)
        return [name for name in members if sequence.lower() in members[name]]
    path = home / _BY_SEQUENCE / f"{sequence}.txt"
    if not path.exists():
        return []
    names = split_fields(read_text(home / "Attributes_order.txt"))
    flags = read_rows(path, (len(names),))[0]
    return [name for name, flag in zip(names, flags, strict=True) if flag == 1]


@lru_cache(maxsize=4)
def _members(folder: Path) -> dict[str, set[str]]:
    listing = folder / "SequencesName.txt"
    sequences = read_text(listing).lower().split()
    members = {}
    for path in entries_of(folder).values():
        if path != listing and path.suffix == ".txt":
            flags = read_rows(path, (1,))[:, 0]
            if len(flags) != len(sequences):
                raise InputError(f"{path} has {len(flags)} rows for {len(sequences)} sequences")
            members[path.stem] = {each for each, flag in zip(sequences, flags, strict=True) if flag}
    return members
