"""Which of a folder's videos, folders and loose frames are the two cameras'."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.naming.keywords import COLOR, INFRARED, OTHER, THERMAL, words_of
from rgbt_tracking.rig.pair import Camera

VIDEO_SUFFIXES = (
    *(".mp4", ".avi", ".mkv", ".mov", ".m4v", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
    *(".wmv", ".flv", ".ogv", ".h264", ".h265", ".seq", ".csq"),
)
TIFF_SUFFIXES = ".tif", ".tiff"
PLAIN_SUFFIXES = ".bmp", ".pgm", ".ppm", ".webp"  # whose size is known only once they are read
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", *TIFF_SUFFIXES, *PLAIN_SUFFIXES)

# DJI's cameras: wide, visible, zoom, thermal and split screen. The time may differ between them.
_DJI = re.compile(r"dji_(?:\d{8}(\d{6})_)?(\d+)_([wvzts])(?![a-z])", re.IGNORECASE)
_DJI_WORDS = {"w": "color", "v": "color", "z": "overlay", "t": "thermal", "s": "overlay"}
_SHORT_NAMES = {"v": "color", "img": "color", "i": "thermal"}


class Stream(NamedTuple):
    """A video, a folder of frames, or with `files`, some of the frames that lie in a folder."""

    path: Path
    files: tuple[Path, ...] = ()

    @property
    def name(self) -> str:
        return (self.files or [self.path])[0].name + " and the like" * (len(self.files) > 1)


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


def image_files(folder: Path) -> list[Path]:
    return [path for name, path in entries_of(folder).items() if name.endswith(IMAGE_SUFFIXES)]


def camera_named(name: str) -> Camera | None:
    """The camera that a file's or a folder's name stands for."""
    words = _words(name)
    if OTHER.search(words):
        return None
    if THERMAL.search(words) or INFRARED.search(words):
        return Camera.THERMAL
    return Camera.COLOR if COLOR.search(words) else None


def streams_in(folder: Path) -> list[Stream]:
    """Loose frames are one stream, or several where their names tell cameras apart."""
    streams, loose = [], dict[tuple[Camera | None, bool], list[Path]]()
    for name, path in entries_of(folder).items():
        if name.endswith(IMAGE_SUFFIXES):
            kind = camera_named(path.name), bool(OTHER.search(_words(path.name)))
            loose.setdefault(kind, []).append(path)
        elif name.endswith(VIDEO_SUFFIXES) or _holds_images(path):
            streams.append(Stream(path))
    return streams + [Stream(folder, tuple(files)) for files in loose.values()]


def choose_cameras(
    folder: Path, streams: list[Stream], usual: tuple[str, str]
) -> dict[Camera, Stream]:
    """The streams that have the `usual` names, or else the only ones named for a camera."""
    chosen = {}
    for camera in Camera:
        named = [each for each in streams if _camera_of(each) == camera]
        exact = [each for each in named if not each.files and _stem(each.name) == usual[camera]]
        # A data set's videos often lie beside folders of the same frames.
        found = sorted(exact, key=lambda each: not each.path.is_dir())[:1] or named
        found = [each for each in found if not _is_still(each)] or found * all(
            map(_is_still, streams)
        )
        if len(found) > 1:
            raise InputError(
                f"can't tell which is the {camera.name.lower()} camera in {folder}: "
                f"{', '.join(each.name for each in found)}; name one, or give each pair a folder"
            )
        if found:
            chosen[camera] = found[0]
    return chosen


def loose_frames(streams: list[Stream]) -> Stream | None:
    """The loose frames whose names stand for no camera, as in `0001.png`."""
    plain = (
        each for each in streams if each.files and not OTHER.search(_words(each.files[0].name))
    )
    return next((each for each in plain if _camera_of(each) is None), None)


def thermal_twin(video: Path) -> Path | None:
    """The thermal video that a DJI camera took together with this colour one."""
    own = _DJI.match(video.name)
    if not own or own[3].lower() not in "wvz":
        return None
    for name, path in entries_of(video.parent).items():
        other = _DJI.match(name) if name.endswith(VIDEO_SUFFIXES) else None
        is_twin = other and (other[2], other[3]) == (own[2], "t")
        if other and is_twin and abs(_seconds(other[1]) - _seconds(own[1])) <= 5:
            return path
    return None


def _seconds(time: str | None) -> int:
    """Of a day, from hhmmss: the numbers start again on each flight."""
    return int(time[:2]) * 3600 + int(time[2:4]) * 60 + int(time[4:]) if time else 0


def _camera_of(stream: Stream) -> Camera | None:
    return camera_named(stream.files[0].name if stream.files else stream.path.name)


def _is_still(stream: Stream) -> bool:
    """One picture, such as a preview. A TIFF may have pages."""
    return len(stream.files) == 1 and stream.files[0].suffix.lower() not in TIFF_SUFFIXES


def _words(name: str) -> str:
    if dji := _DJI.match(name):
        return _DJI_WORDS[dji[3].lower()]
    return _SHORT_NAMES.get(_stem(name)) or words_of(name[: len(_stem(name))])


def _stem(name: str) -> str:
    name = name.lower()
    return name.rpartition(".")[0] if name.endswith(VIDEO_SUFFIXES + IMAGE_SUFFIXES) else name


def _holds_images(path: Path) -> bool:
    if not (path.is_dir() and os.access(path, os.R_OK)):
        return False
    with os.scandir(path) as entries:
        return any(entry.name.lower().endswith(IMAGE_SUFFIXES) for entry in entries)


def _number(digits: str) -> float:
    return float(digits) if "." in digits else int(digits)  # nanoseconds overflow a float's digits
