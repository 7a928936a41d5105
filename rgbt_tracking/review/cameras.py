"""The images in a bag that its tracker was reading."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.bags.bag import PICTURE_TYPES, Bag
from rgbt_tracking.recordings.bags.parts import Parts
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.review.run import Run
from rgbt_tracking.rig.decoding.transports import base_topic
from rgbt_tracking.rig.naming.choice import possible_cameras
from rgbt_tracking.rig.pair import Camera

LEAD = 2.0  # s before and after the tracks, in which their images may have been recorded


def recorded_cameras(
    path: Path, files: list[Path], run: Run, settings: PipelineSettings, selection: Selection
) -> Bag | None:
    """The topics that the user names, else those in the node's diagnostics, else the likeliest."""
    parts = Parts(path, files, PICTURE_TYPES, quiet=True)
    counts = parts.counts(*PICTURE_TYPES)
    topics = [selection.color_topic, selection.thermal_topic]
    if not any(topics) and run.figures:
        read = (run.figures.get(f"{camera.name.lower()} topic", "") for camera in Camera)
        bases = (base_topic(each.partition(",")[0]) for each in read)
        topics = [each if each in map(base_topic, counts) else "" for each in bases]
        if any(topics) and not all(topics):  # any other camera here is not this tracker's
            selection = dataclasses.replace(selection, camera=Camera(not topics[0]))
    if not (any(topics) or possible_cameras(counts)):
        return None
    ahead = run.began - parts.start_ns / 1e9
    start, end = max(ahead + run.span[0] - LEAD, 0), ahead + run.span[1] + LEAD
    if not start < min(end, parts.seconds):
        return None
    selection = dataclasses.replace(
        selection, color_topic=topics[0], thermal_topic=topics[1], start=start, end=end
    )
    return Bag(path, files, settings.thermal, selection, images_only=True)
