"""A detector's boxes as candidates."""

import json
import math

import numpy as np
import pytest

from rgbt_tracking import Box, MultiTracker, Pair, State, Tracker
from rgbt_tracking.box import overlap
from stage import BLUE, GREEN, RATE, Figure, Stage, both_algorithms, holds, walk


def rows(*boxes):
    return [(*box, 0.95) for box in boxes]


@both_algorithms
@pytest.mark.parametrize(("every", "late"), [(1, 0), (3, 0), (3, 6), (15, 9)])
def test_boxes_at_any_rate_and_delay_put_a_loose_box_right(algorithm, every, late):
    stage, tracker = Stage(), MultiTracker(algorithm)
    boxes = [walk(frame, step=(2.5, 0)) for frame in range(70)]
    pairs = [Pair(*stage.show(Figure(box)), frame / RATE) for frame, box in enumerate(boxes)]
    tracker.start(pairs[0], Box.around(*boxes[0].center, 40, 50))
    for frame in range(1, 70):
        pair, seen = pairs[frame], frame - late
        if seen > 0 and seen % every == 0:
            found = {"detections": rows(boxes[seen]), "detected_in": pairs[seen] if late else None}
            pair = Pair(*pair.images, pair.stamp, **found)
        (track,) = tracker.update(pair)
        assert holds(track, boxes[frame], 0.45), frame
    assert overlap(track.box, boxes[-1]) > 0.8


@both_algorithms
@pytest.mark.parametrize("silence", [None, []])
def test_the_track_goes_on_in_the_dark_where_nothing_is_detected(algorithm, silence):
    stage, tracker = Stage(), Tracker(algorithm)
    tracker.start(*stage.show(Figure(walk(0))), walk(0))
    for frame in range(1, 120):
        color, thermal = stage.show(Figure(walk(frame)))
        found = None if frame % 3 else rows(walk(frame)) if frame < 30 else silence
        track = tracker.update(color * (frame < 30), thermal, frame / RATE, detections=found)
        assert holds(track, walk(frame), 0.6), frame


def test_late_boxes_do_not_claim_a_target_that_has_since_vanished():
    stage, tracker = Stage(), MultiTracker()
    pairs = [Pair(*stage.show(*[Figure(walk(f))] * (f < 40)), f / RATE) for f in range(56)]
    tracker.start(pairs[0], walk(0))
    for frame, pair in enumerate(pairs[1:], 1):
        late = {"detections": rows(walk(frame - 16)), "detected_in": pairs[frame - 16]}
        (track,) = tracker.update(Pair(*pair.images, pair.stamp, **(late if frame > 16 else {})))
        assert (track.state is State.TRACKING) == (frame < 40), frame


@both_algorithms
def test_a_part_is_not_pulled_onto_the_whole(algorithm):
    stage, tracker = Stage(), Tracker(algorithm)
    for frame in range(60):
        whole = walk(frame, size=(40, 110))
        part = whole._replace(height=45)
        images = stage.show(
            Figure(whole._replace(y=whole.y + 40, height=70), BLUE, seed=3), Figure(part)
        )
        track = (
            tracker.update(*images, frame / RATE, rows(whole))
            if frame
            else tracker.start(*images, part)
        )
        assert holds(track, part, 0.65), frame


@both_algorithms
def test_a_detected_stranger_in_the_targets_place_is_not_taken(algorithm):
    stage, tracker = Stage(), Tracker(algorithm)
    tracker.start(*stage.show(Figure(walk(0))), walk(0))
    for frame in (*range(1, 30), *range(80, 140)):
        figure = Figure(walk(frame)) if frame < 30 else Figure(walk(frame), GREEN)
        track = tracker.update(*stage.show(figure), frame / RATE, rows(figure.box))
        assert (track.state is State.TRACKING) == (frame < 30)


@pytest.mark.parametrize(
    "bad",
    [[(1, 2, 3, 4)], "boxes", [(1, 2, 30, 40, 87)], [1, 2, 3, 4, 0.5], [(0.5, 0.5, 0.1, 0.2, 0.9)]],
)
def test_malformed_detections_are_refused_and_change_nothing(bad):
    images, tracker = Stage().show(Figure(walk(0))), Tracker()
    tracker.start(*images, walk(0))
    with pytest.raises(ValueError, match="detection"):
        tracker.update(*images, 0.03, bad)
    assert holds(tracker.update(*images, 0.03), walk(0))


def test_rows_that_are_no_boxes_are_passed_over_and_the_trace_tells_the_rest():
    stage, tracker = Stage(), MultiTracker()
    tracker.start(Pair(*stage.show(Figure(walk(0))), 0), walk(0))
    junk = [(math.nan, 1, 9, 9, 0.9), (5, 5, 0, 9, 0.9), (1e30, 5, 9, 9, 0.9), (-900, 5, 9, 9, 0.9)]
    many = np.random.default_rng(0).uniform((150, 0, 5, 5, 0), (320, 240, 50, 50, 1), (500, 5))
    found = [*junk, *many, *rows(walk(1))]
    (track,) = tracker.update(Pair(*stage.show(Figure(walk(1))), 1 / RATE, detections=found))
    assert holds(track, walk(1), 0.8)
    trace = json.loads(json.dumps(tracker.trace(track.id), allow_nan=False))
    taken = [
        each
        for each in trace["candidates"]
        if any(link["taken"] and link["tracklet"] == trace["lead"] for link in each["links"])
    ]
    assert [each["source"] for each in taken] == ["detection", "peak"]
    assert taken[0]["box"] == pytest.approx(walk(1), abs=1)
    assert trace["tracklets"][0]["probability"] > 0.9 and trace["state"] == "TRACKING"
