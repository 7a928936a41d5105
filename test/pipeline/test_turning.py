"""A camera that turns, with TF to say so."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frames import transform
from pipelines import handed_over, pipeline_with
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.attitude import Attitude, Cone
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MultiTracker

SCENE = Scene((320, 240), story=False)
RATE = 15
OUTFIT = (40, 50, 215), (110, 60, 30)


def box_at(azimuth, yaw):
    """Someone 1.7 m tall and 7 m away."""
    aside = math.remainder(azimuth - yaw, math.tau)
    x = 160 - SCENE.camera.focal[0] * math.tan(aside) if abs(aside) < 1 else -1000
    return Box.around(x, 130, 28, 67)


def watch(frames, yaw, people, tf=None, dark=(), **settings):
    """The track on each of these frames. `people` gives azimuths, of people who all look alike."""
    start = {"initial_box": box_at(people(0)[0], yaw(0)), "field_of_view": FIELD_OF_VIEW}
    pipeline, tracks = pipeline_with(**start, **settings), []
    for index in frames:
        now, stamp_ns = index / RATE, round(index / RATE * 1e9) + 10**12
        pose = transform("odom", "lens", stamp_ns / 1e9, (0, 0, 1), (tf or yaw)(now), optical=True)
        pipeline.localization.transforms.add([pose])
        walkers = [(box_at(azimuth, yaw(now)), *OUTFIT) for azimuth in people(now)]
        images = SCENE.paint(now, (math.remainder(yaw(now), math.tau), 0.0), walkers).images
        images = [image * (index not in dark) for image in images]
        pipeline.add_matched(*(Frame(c, images[c], stamp_ns, now, "lens") for c in Camera))
        tracks.append(pipeline.step().primary.track)
    return tracks


def is_on(track, azimuth, yaw):
    return track.state == State.TRACKING and overlap(track.box, box_at(azimuth, yaw)) > 0.4


@pytest.mark.parametrize("outage", [{"dark": range(15, 22)}, {}], ids=["black", "no frames"])
def test_a_turn_in_an_outage_does_not_put_a_twin_in_the_targets_place(outage):
    def yaw(now):
        return np.interp(now, (1.0, 1.4), (0, 0.45))

    frames = [index for index in range(40) if outage or not 15 <= index < 22]
    tracks = watch(frames, yaw, lambda now: [0.1, 0.55] if now > 1.2 else [0.1], **outage)
    assert not any(is_on(track, 0.55, 0.45) for track in tracks[-18:])
    assert is_on(tracks[-1], 0.1, 0.45)


def test_the_prediction_comes_round_with_a_whole_turn():
    def yaw(now):
        return np.interp(now, (1.0, 1.8), (0, math.tau))

    settings = {"tracking": {"coast_time": 5, "wide_search": False}}
    tracks = watch(range(36), yaw, lambda _: [0.1], **settings)
    assert abs(tracks[21].box.x) > 500
    assert is_on(tracks[-1], 0.1, 0.0)


def test_a_hidden_targets_reach_grows_with_time():
    with handed_over() as pairs:
        watch(range(50), lambda _: 0.0, lambda now: [0.4] * (now < 1), target_height=1.7)
    near, far = (complex(*box_at(azimuth, 0).center) for azimuth in (0.3, -0.4))
    assert pairs[18].attitude.reaches(1, near) and not pairs[18].attitude.reaches(1, far)
    assert pairs[-1].attitude.reaches(1, far)


@pytest.mark.parametrize(("axis", "state"), [((0, 0, 1), State.TRACKING), ((1, 0, 0), State.LOST)])
def test_a_perfect_likeness_out_of_reach_is_not_the_target(axis, state):
    tracker, box, reach = MultiTracker(), box_at(0, 0), {1: Cone(np.array(axis), 0.3)}
    attitude = Attitude(np.eye(3), SCENE.camera.focal, SCENE.camera.center, 0.6, reach=reach)
    tracker.start(SCENE.paint(0, (0, 0), [(box, *OUTFIT)]), box)
    for index in range(1, 45):
        pair = SCENE.paint(index / RATE, (0, 0), [(box, *OUTFIT)] * (not 15 <= index < 20))
        (track,) = tracker.update(replace(pair, attitude=attitude))
    assert track.state == state


def test_a_turn_that_tf_leaves_out_is_followed_as_without_it():
    arguments = range(30), lambda now: 0.2 * math.sin(3 * now), lambda _: [0.1]
    with_tf = watch(*arguments, tf=lambda _: 0.0)
    assert with_tf == watch(*arguments, world={"frame": ""})
    assert with_tf[-1].state == State.TRACKING


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.sampled_from([0.0, 0.6]))
def test_every_direction_has_a_point_that_gives_it_back(azimuth, elevation, edge):
    attitude = Attitude(np.eye(3), (300.0, 280.0), (160.0, 120.0), edge)
    level = math.cos(elevation)
    way = np.array([level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)])
    assert attitude.direction_of(attitude.point_of(way)) == pytest.approx(way, abs=1e-9)
