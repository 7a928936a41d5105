import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.box import Box
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.locating.range_gate import RangeGate
from rgbt_tracking.locating.sighting import Sightings
from rgbt_tracking.tracking.track import State

AHEAD = Bearing(0, 0)
PERSON = Box(0, 0, 40, 100)


@pytest.mark.parametrize(
    ("sighting", "counts"),
    [
        ((1.03, State.TRACKING, Bearing(0.1, 0.1)), True),
        ((1.0, State.TRACKING, AHEAD), False),
        ((1.03, State.TRACKING, AHEAD, True), False),
        ((1.03, State.COASTING, AHEAD), False),
        ((1.03, State.LOST, AHEAD), False),
        ((1.03, State.TRACKING, None), False),
        ((1.03, State.TRACKING, Bearing(math.nan, 0)), False),
        ((1.03, State.TRACKING, Bearing(0.6, 0)), False),
        ((1.3, State.TRACKING, Bearing(0.6, 0)), True),
    ],
)
def test_a_sighting_counts_only_if_it_is_new_tracking_and_plausible(sighting, counts):
    sightings = Sightings()
    assert sightings.counts(1.0, State.TRACKING, AHEAD)
    assert sightings.counts(*sighting) == counts


def gated(readings):
    """For a box, a range by depth and one by height, at 30 Hz."""
    gate = RangeGate()
    return [gate.range_of(index / 30, *each, 5.0) for index, each in enumerate(readings)]


def by_height(distance, crouch=1.0):
    scale = 4.6 / distance
    return Box(0, 0, 40 * scale, 100 * scale * crouch), None, distance / crouch


def test_the_height_continues_the_depth_through_a_hole():
    ranges = gated([(PERSON, 1.0, 3.1), (PERSON, None, 3.1), (PERSON, None, 3.41)])
    assert ranges == pytest.approx([1, 1, 1.1])
    assert gated([(PERSON, 1.0, None)] + [(PERSON, None, 3.1)] * 200)[1:] == [None] * 200


def test_the_first_depth_overrules_the_height():
    assert gated([(PERSON, None, 3.1), (PERSON, 1.0, 3.1)]) == [3.1, 1.0]


def test_a_crouch_has_no_range_until_the_target_stands():
    ranges = gated([by_height(4.6)] + [by_height(4.6, 0.5)] * 300 + [by_height(4.6)])
    assert ranges == [4.6, *[None] * 300, 4.6]


@pytest.mark.parametrize("level", [1.0, 9.4])
def test_a_jump_is_believed_only_once_it_has_lasted(level):
    ranges = gated([(PERSON, 4.6, None)] * 5 + [(PERSON, level, None)] * 100)
    assert ranges[5:90] == [None] * 85 and ranges[-1] == level


@given(st.floats(2, 60), st.floats(-4, 4), st.integers(0, 99))
def test_any_plausible_walk_keeps_its_range(start, speed, seed):
    noise = np.random.default_rng(seed).uniform(0.95, 1.05, 90)
    distances = np.maximum(start + speed * np.arange(90) / 30, 1) * noise
    assert gated(map(by_height, distances)) == list(distances)
