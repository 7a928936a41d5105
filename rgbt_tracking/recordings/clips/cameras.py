"""The footage of each camera that a path holds."""

from __future__ import annotations

import logging
from pathlib import Path

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.flir import flir_advice
from rgbt_tracking.recordings.clips.footage import Footage, Frames, open_footage
from rgbt_tracking.recordings.clips.layouts import ANTI_UAV, Layout
from rgbt_tracking.recordings.clips.streams import (
    IMAGE_SUFFIXES,
    TIFF_SUFFIXES,
    Stream,
    camera_named,
    choose_cameras,
    loose_frames,
    streams_in,
    thermal_twin,
)
from rgbt_tracking.rig.pair import Camera

log = logging.getLogger(__name__)


def footage_of(path: Path, layout: Layout, said: Camera | None) -> dict[Camera, Footage]:
    """`said` is which camera it is, if there is only one and its name does not tell."""
    if not path.is_dir():
        return _of_file(path, said)
    streams = streams_in(path)
    chosen = choose_cameras(path, streams, layout.cameras)
    frames = loose_frames(streams)
    if frames and len(chosen) == 1 and all(each.files for each in chosen.values()):
        ((camera, named),) = chosen.items()
        if camera == Camera.THERMAL and len(named.files) == len(frames.files):
            chosen[Camera.COLOR] = frames  # as in 0001.jpg and 0001_ir.jpg
    is_lone = not chosen or (len(streams) == 1 and bool(streams[0].files))
    lone = frames or (streams[0] if len(streams) == 1 else None)
    if is_lone and not lone:
        if not streams:
            raise InputError(f"{path} holds no recording: no bag, no video and no images")
        listing = ", ".join(each.name for each in streams[:20])
        raise InputError(
            f"can't tell which are the cameras in {path}: {listing}; name one, or call them "
            "color and thermal"
        )
    used = [lone] if is_lone else chosen.values()
    if others := [each.name for each in streams if each not in used]:
        log.warning("passing over %s in %s", ", ".join(others), path)
    if is_lone and lone:
        footage = open_footage(lone)
        said = Camera.THERMAL if layout == ANTI_UAV else said  # its loose frames always are
        return {_which(footage, said): footage}
    return _paired(path, {camera: open_footage(chosen[camera]) for camera in sorted(chosen)})


def _of_file(path: Path, said: Camera | None) -> dict[Camera, Footage]:
    suffix = path.suffix.lower()
    is_still = suffix in IMAGE_SUFFIXES and suffix not in TIFF_SUFFIXES
    footage = None if is_still else open_footage(Stream(path))
    if footage is None or (isinstance(footage, Frames) and footage.count == 1):
        raise InputError(
            flir_advice(path) or f"{path} is a single image; name the folder of frames"
        )
    if twin := thermal_twin(path):
        return {Camera.COLOR: footage, Camera.THERMAL: open_footage(Stream(twin))}
    return {_which(footage, said): footage}


def _paired(path: Path, footage: dict[Camera, Footage]) -> dict[Camera, Footage]:
    counts = [each.count for each in footage.values() if isinstance(each, Frames)]
    if len(set(counts)) > 1:
        raise InputError(
            f"{path} has {counts[0]} colour and {counts[1]} thermal frames; "
            "frames in folders are paired in order, so their numbers must be equal"
        )
    return footage


def _which(footage: Footage, said: Camera | None) -> Camera:
    if said is not None:
        return said
    names = [footage.path.name]
    if isinstance(footage, Frames):
        if footage.advice:
            return Camera.THERMAL
        names.append(footage.files[0].name)
    if Camera.THERMAL in map(camera_named, names):
        return Camera.THERMAL
    first = next((each for each in footage.read(range(footage.count)) if each is not None), None)
    is_deep_grey = first is not None and first.ndim == 2 and first.itemsize > 1
    return Camera.THERMAL if is_deep_grey else Camera.COLOR
