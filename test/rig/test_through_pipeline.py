"""Awkward rigs, judged by the boxes that come out."""

import dataclasses

import cv2
import pytest

from pipelines import fed, pipeline_with
from rgbt_tracking.box import overlap
from rgbt_tracking.rig.decoding.compressed import decompress
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.track import State
from rigs import EPOCH, arriving, color_frames, swinging, thermal_frames

SECONDS = 4


def color(**options):
    return color_frames(seconds=SECONDS, path=swinging, **options)


def thermal(rate=8.7, **options):
    return thermal_frames(rate, SECONDS, path=swinging, **options)


def unstamped(frames):
    return [dataclasses.replace(frame, stamp_ns=0) for frame in frames]


def as_jpeg(frames):
    files = (cv2.imencode(".jpg", readable(frame.image))[1] for frame in frames)
    return [dataclasses.replace(f, image=decompress(file)) for f, file in zip(frames, files)]


def without(frames, start, end):
    return [frame for frame in frames if not start <= frame.received < end]


RIGS = {
    "colour stamps early": lambda: (color(clock=EPOCH - 0.6), thermal()),
    "thermal stamps early": lambda: (color(), thermal(clock=EPOCH - 0.6)),
    "hours apart": lambda: (color(), thermal(clock=EPOCH + 3 * 3600)),
    "no stamps": lambda: (unstamped(color()), unstamped(thermal())),
    "thermal 100 ms late": lambda: (color(), thermal(delay=0.1)),
    "thermal 400 ms late": lambda: (color(), thermal(delay=0.4)),
    "thermal falls silent": lambda: (color(), without(thermal(), 1, 3)),
    "thermal as JPEG": lambda: (color(), as_jpeg(thermal())),
}


@pytest.mark.parametrize("rig", RIGS)
def test_every_colour_frame_gets_a_box_on_the_target(rig):
    reports = fed(pipeline_with(initial_box=swinging(0)), arriving(*RIGS[rig]()))[: 30 * SECONDS]
    assert len(reports) >= 30 * SECONDS - 1
    overlaps = [overlap(each.tracks[0].box, swinging(n / 30)) for n, each in enumerate(reports)]
    assert min(overlaps) > 0.5 and reports[-1].tracks[0].state == State.TRACKING


def test_a_silent_camera_weighs_nothing_until_it_is_back():
    frames = arriving(without(color(), 2.5, 3.3), without(thermal(30), 0.5, 1.5))
    reports = fed(pipeline_with(initial_box=swinging(0)), frames)
    weights = {round((each.pair.stamp - EPOCH) * 30): each.tracks[0] for each in reports}
    assert weights[40].thermal_weight == 0 and weights[95].color_weight == 0
    for track in (weights[74], weights[119]):
        assert min(track.color_weight, track.thermal_weight) > 0.1
    assert overlap(weights[119].box, swinging(119 / 30)) > 0.5
