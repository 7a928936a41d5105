import math

import pytest

from rgbt_tracking.acquisition.detections import Detection, DetectionSettings
from rgbt_tracking.acquisition.starter import Starter
from rgbt_tracking.box import Box
from rgbt_tracking.tracking.track import State


def box(x):
    return Box(x, 50, 40, 80)


def person(x, score=0.9):
    return Detection(box(x), "person", score)


def following(*places, state=State.TRACKING, **settings):
    starter = Starter(DetectionSettings(**settings))
    starter.observe(1.0, [(index + 1, state, box(x)) for index, x in enumerate(places)], 1, 0.0)
    return starter


@pytest.mark.parametrize(
    ("label", "score", "wanted"),
    [
        ("person", 0.6, True),
        ("traffic light", 0.3, True),
        ("person", 0.29, False),
        ("dog", 1, False),
        ("person", math.nan, False),
    ],
)
def test_classes_and_scores_filter(label, score, wanted):
    assert DetectionSettings(classes="Person, traffic light").wants(label, score) == wanted


def test_no_classes_means_all_and_what_may_start_a_target_is_a_candidate():
    assert DetectionSettings(min_score=0.1).wants("dog", 0.2)


def test_the_best_new_objects_start_once_each_while_there_is_room():
    detections = [person(0), person(100, 0.6), person(200, 0.8), person(203, 0.7), person(300, 0.5)]
    expected = [person(200, 0.8), person(100, 0.6)]
    assert following(0, max_targets=3).starts(1.0, detections) == expected
    assert following().starts(1.0, [person(0, 0.4)]) == []


@pytest.mark.parametrize("state", State)
@pytest.mark.parametrize("x", [103, 118])
def test_whoever_stands_in_a_targets_box_is_left_to_the_tracker(state, x):
    assert following(100, state=state).starts(1.0, [person(x)]) == []


def test_a_late_detection_is_compared_with_where_the_target_was():
    starter = following(100)
    starter.observe(1.5, [(1, State.TRACKING, box(200))], 1, 0.5)
    assert starter.starts(1.0, [person(100)]) == []


def test_only_its_own_lost_or_doubled_targets_are_given_up_and_never_the_primary():
    def abandoned(primary_id, now):
        starter = following(0, 100, 200, 300)
        for track_id in (2, 3, 4):
            starter.targets[track_id].started_here = True
        tracks = [(1, State.LOST, box(0)), (2, State.LOST, box(100))]
        tracks += [(3, State.TRACKING, box(200)), (4, State.TRACKING, box(202))]
        starter.observe(1 + now, tracks, primary_id, now)
        return starter.abandoned()

    assert abandoned(1, 2.0) == []
    assert abandoned(1, 4.0) == [2, 4]
    assert abandoned(2, 400.0) == [4]
    assert abandoned(4, 400.0) == [2, 3]


def test_a_letterboxed_detectors_pixels_map_to_the_image():
    settings = DetectionSettings(scale=3, padding=(0, 140))
    assert settings.in_image(Box(0, 140, 640, 360)) == (0, 0, 1920, 1080)
