import math

import pytest

from rgbt_tracking.acquisition.detections import Detection, DetectionMatcher, DetectionSettings
from rgbt_tracking.box import Box
from rgbt_tracking.tracking.track import State


def box(x):
    return Box(x, 50, 40, 80)


def person(x, score=0.9):
    return Detection(box(x), "person", score)


def following(*places, state=State.TRACKING, **settings):
    matcher = DetectionMatcher(DetectionSettings(**settings))
    matcher.observe(1.0, [(index + 1, state, box(x)) for index, x in enumerate(places)], 0.0)
    return matcher


def test_classes_and_scores_filter():
    matcher = following(classes="Person, traffic light")
    cases = [
        ("person", 0.6),
        ("traffic light", 0.5),
        ("person", 0.4),
        ("dog", 1),
        ("person", math.nan),
    ]
    assert [matcher.wanted(*case) for case in cases] == [True, True, False, False, False]
    assert following().wanted("dog", 0.6)


def test_the_best_new_objects_start_once_each_while_there_is_room():
    detections = [person(0), person(100, 0.6), person(200, 0.8), person(203, 0.7), person(300, 0.5)]
    detections.append(Detection(Box(math.nan, 0, 0, 0), "person", 1.0))
    expected = [(0, person(200, 0.8)), (0, person(100, 0.6))]
    assert following(0, max_targets=3).requests(1.0, detections) == expected
    assert following().requests(1.0, []) == []


@pytest.mark.parametrize(
    ("state", "x", "reanchored"),
    [
        (State.TRACKING, 103, False),
        (State.TRACKING, 118, True),
        (State.COASTING, 118, False),
        (State.LOST, 103, True),
    ],
)
def test_a_slipped_or_lost_target_is_reanchored(state, x, reanchored):
    assert following(100, state=state).requests(1.0, [person(x)]) == [(1, person(x))] * reanchored
    assert following(100, state=state, reanchor_below=0).requests(1.0, [person(x)]) == []


def test_nothing_is_reanchored_in_a_crowd_or_on_another_class():
    assert following(100).requests(1.0, [person(118), person(82)]) == []
    assert following(100, 136).requests(1.0, [person(118)]) == []
    matcher = following(100)
    matcher.targets[1].label = "dog"
    assert matcher.requests(1.0, [person(118)]) == []


def test_a_late_detection_is_compared_with_where_the_target_was():
    matcher = following(100)
    matcher.observe(1.5, [(1, State.TRACKING, box(200))], 0.5)
    assert matcher.requests(1.0, [person(100)]) == []


def test_only_its_own_lost_or_doubled_targets_are_given_up():
    matcher = following(0, 100, 200, 300)
    for track_id in (2, 3, 4):
        matcher.targets[track_id].started_here = True
    tracks = [(1, State.LOST, box(0)), (2, State.LOST, box(100))]
    tracks += [(3, State.TRACKING, box(200)), (4, State.TRACKING, box(202))]
    matcher.observe(3.0, tracks, 2.0)
    assert matcher.abandoned(2.0) == []
    matcher.observe(5.0, tracks, 4.0)
    assert matcher.abandoned(4.0) == [2, 4]


def test_a_letterboxed_detectors_pixels_map_to_the_image():
    matcher = following(scale=3, padding=(0, 140))
    assert matcher.in_image(Box(0, 140, 640, 360)) == (0, 0, 1920, 1080)
