"""Feeding a pipeline, and the CameraInfo of a known lens."""

import contextlib
from types import SimpleNamespace
from unittest import mock

from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.tracking.tracker import MultiTracker
from rigs import SIZE, arriving, color_frames, drained, gliding, thermal_frames


def pipeline_with(**changes):
    return Pipeline(PipelineSettings().updated(changes))


def both(seconds=1.0, start=0.0, path=gliding, **options):
    options |= {"seconds": seconds, "start": start, "path": path}
    return arriving(color_frames(**options), thermal_frames(**options))


def fed(pipeline, frames):
    return drained(pipeline.add, pipeline.step, frames)


@contextlib.contextmanager
def handed_over():
    """A list that grows with each pair that the real tracker is updated with."""
    pairs, update = [], MultiTracker.update

    def noted(tracker, pair):
        pairs.append(pair)
        return update(tracker, pair)

    with mock.patch.object(MultiTracker, "update", noted):
        yield pairs


def camera_info(size=SIZE, focal=300.0, center=None, d=(), model="plumb_bob", **fields):
    cx, cy = center or ((size[0] - 1) / 2, (size[1] - 1) / 2)
    info = {
        "width": size[0],
        "height": size[1],
        "k": [focal, 0, cx, 0, focal, cy, 0, 0, 1],
        "d": list(d),
        "distortion_model": model,
        "p": [0.0] * 12,
        "binning_x": 0,
        "binning_y": 0,
        "roi": SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    }
    return SimpleNamespace(**info | fields)
