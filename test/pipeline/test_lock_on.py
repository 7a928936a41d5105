"""Starting on the person in front, from either camera's detector."""

import pytest

from pipelines import both, fed, handed_over, pipeline_with
from rgbt_tracking.box import overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Camera
from rigs import SIZE, arriving

FRAMES = both(3)
MIDDLE = SIZE[0] / 2


def person(x, height, score=0.9):
    return (x - height / 5, 20.0, 0.4 * height, height, score)


def detected(*rows):
    pipeline = pipeline_with()
    fed(pipeline, FRAMES[:20])
    pipeline.add_candidates(rows, FRAMES[14].stamp_ns)
    fed(pipeline, FRAMES[20:22])
    return pipeline


def test_it_takes_the_nearest_about_the_middle_and_replaces_its_last_pick():
    front = person(MIDDLE + 30, 120)
    pipeline = detected(person(MIDDLE, 70), front, person(25, 200), person(MIDDLE - 40, 190, 0.35))
    assert (pipeline.lock_on(), pipeline.lock_on()) == (1, 2)
    report = fed(pipeline, FRAMES[22:24])[-1]
    assert [track.id for track in report.tracks] == [report.primary_id] == [2]
    assert overlap(report.primary.track.box, front[:4]) > 0.5


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "nobody in front"),
        ([person(25, 100)], "nobody in front"),
        ([person(MIDDLE - 40, 100), person(MIDDLE + 40, 105)], "equally in front"),
    ],
)
def test_a_doubt_is_refused(rows, reason):
    pipeline = detected(*rows)
    with pytest.raises(InputError, match=reason):
        pipeline.lock_on()
    assert not pipeline.tracker.tracks


def test_old_boxes_and_silent_cameras_are_refused():
    pipeline = detected(person(MIDDLE, 100))
    with pytest.raises(InputError, match="s old"):
        pipeline.lock_on(FRAMES[21].received + 5)
    fed(pipeline, FRAMES[22:])
    with pytest.raises(InputError, match="detections_node"):
        pipeline.lock_on()


def test_the_thermal_detector_stands_in_while_the_colour_one_sees_nothing():
    color, thermal = FRAMES[0:120:2], FRAMES[1:120:2]
    pipeline, by_day, in_thermal = pipeline_with(), person(100, 100), (70, 10, 20, 50, 0.9)
    with handed_over() as pairs:
        for index, frames in enumerate(zip(color, thermal)):
            pipeline.add_candidates([by_day] if index < 10 else [], frames[0].stamp_ns)
            pipeline.add_candidates([in_thermal], frames[1].stamp_ns, Camera.THERMAL)
            fed(pipeline, arriving(frames))
    assert pairs[5].detections.tolist() == [list(by_day)]
    assert all(pair.detections.tolist() == [[140, 20, 40, 100, 0.9]] for pair in pairs[30:])
    pipeline.lock_on()
    assert pipeline.tracker.tracks[0].box == pytest.approx((140, 20, 40, 100))
