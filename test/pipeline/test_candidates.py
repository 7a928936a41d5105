"""A detector's boxes, as far as the tracker's door."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines import both, fed, handed_over, pipeline_with
from rgbt_tracking.pipeline.findings import about_candidates
from rigs import EPOCH, arriving, color_frames, gliding, thermal_frames

ROW = (20.0, 30.0, 40.0, 50.0, 0.8)
FRAMES = both(2)


def stamp_of(index):
    return FRAMES[2 * index].stamp_ns


@pytest.fixture
def pipeline():
    pipeline = pipeline_with()
    fed(pipeline, FRAMES[:100])
    return pipeline


def test_late_boxes_go_with_the_next_pair_and_name_their_own(pipeline):
    pipeline.add_candidates([ROW], stamp_of(41))
    pipeline.add_candidates([ROW, ROW], stamp_of(40))
    with handed_over() as pairs:
        fed(pipeline, FRAMES[100:104])
    assert pairs[0].detections.tolist() == [list(ROW)]
    assert pairs[0].detected_in.color is FRAMES[82].image
    assert pairs[0].detected_in.detections is None and pairs[1].detections is None


def test_early_boxes_wait_for_their_image_and_none_is_not_nothing(pipeline):
    pipeline.add_candidates([], stamp_of(52))
    with handed_over() as pairs:
        fed(pipeline, FRAMES[100:108])
    assert [pair.detections is None for pair in pairs] == [True, True, False, True]
    assert pairs[2].detections.shape == (0, 5) and pairs[2].detected_in is None


@pytest.mark.parametrize(
    ("rows", "stamp_ns", "reason"),
    [
        ([ROW], stamp_of(2), "no longer in the history"),
        ([ROW], stamp_of(49) + 37 * 10**9, "ahead"),
        ([(1, 2, 0, 4, 1), (math.nan, 2, 3, 4, 1)], stamp_of(49), "not finite"),
    ],
)
def test_what_cannot_be_used_is_dropped_and_told(pipeline, rows, stamp_ns, reason):
    pipeline.add_candidates(rows, stamp_ns)
    with handed_over() as pairs:
        fed(pipeline, FRAMES[100:104])
    assert [pair.detections for pair in pairs] == [None, None]
    assert reason in str(about_candidates(pipeline.candidates)[0])


def test_boxes_on_a_slow_colour_camera_find_its_image():
    colors = color_frames(10, 1, path=gliding)
    pipeline, frames = pipeline_with(), arriving(colors, thermal_frames(30, 1, path=gliding))
    fed(pipeline, frames[:-2])
    pipeline.add_candidates([ROW], colors[6].stamp_ns)
    with handed_over() as pairs:
        fed(pipeline, frames[-2:])
    assert pairs[0].detected_in.color is colors[6].image
    assert pairs[0].detected_in.stamp - EPOCH == pytest.approx(0.6)


numbers = st.floats() | st.floats(-50, 400)
stamps = st.integers(0, 5).map(stamp_of) | st.integers(-(2**61), 2**61)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(st.tuples(*[numbers] * 5), max_size=4), stamps), max_size=4))
def test_any_boxes_reach_the_tracker_sound_or_not_at_all(messages):
    pipeline = pipeline_with(initial_box=gliding(0))
    fed(pipeline, FRAMES[:6])
    for message in messages:
        pipeline.add_candidates(*message)
    with handed_over() as pairs:
        assert len(fed(pipeline, FRAMES[6:12])) == 3
    for rows in (pair.detections for pair in pairs if pair.detections is not None):
        assert np.isfinite(rows).all() and (rows[:, 2:4] > 0).all()
        assert ((rows[:, 4] >= 0) & (rows[:, 4] <= 1)).all()
