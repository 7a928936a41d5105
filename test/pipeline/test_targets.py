import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines import both, fed, pipeline_with
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.request import Origin, StartRequest
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MOST_TARGETS
from rigs import EPOCH, SIZE, arriving, color_frames, gliding, resting, swinging, thermal_frames

ELSEWHERE = Box(220, 30, 40, 40)


def stamp_at(seconds):
    return EPOCH * 10**9 + round(seconds * 1e9)


@pytest.fixture
def running():
    pipeline = pipeline_with(initial_box=gliding(0))
    fed(pipeline, both(0.5))
    return pipeline


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("camera", Camera)
@pytest.mark.parametrize("by_point", [False, True])
def test_a_box_or_a_point_in_either_camera_and_unit(by_point, camera, normalized):
    pipeline = pipeline_with()
    fed(pipeline, both(0.1, path=resting))
    box = Box(*np.divide(resting(0), SIZE * 2 if normalized else 1 + camera))
    place = {"point": box.center} if by_point else {"box": box}
    assert pipeline.start(StartRequest(**place, camera=camera, normalized=normalized)) == 1
    assert overlap(pipeline.tracker.tracks[0].box, resting(0)) > (0.7 if by_point else 0.99)


@pytest.mark.parametrize("algorithm", ["graph_struck", "compressive_kalman"])
@pytest.mark.parametrize("by_point", [False, True])
def test_a_request_half_a_second_old_lands_on_the_moving_target(by_point, algorithm):
    pipeline = pipeline_with(algorithm=algorithm)
    fed(pipeline, both(0.7, path=swinging))
    seen, now = swinging(5 / 30), swinging(20 / 30)
    assert overlap(seen, now) == 0
    place = {"point": seen.center} if by_point else {"box": seen}
    pipeline.start(StartRequest(**place, stamp_ns=stamp_at(5 / 30)))
    (track,) = pipeline.tracker.tracks
    assert track.state == State.TRACKING
    assert overlap(track.box, now) > 0.6


@pytest.mark.parametrize("stamped", [False, True])
def test_a_box_on_a_late_thermal_frame_with_its_own_clock_is_caught_up(stamped):
    pipeline = pipeline_with(clock={"offset": 37.0, "measure": False})
    thermals = thermal_frames(rate=10, seconds=0.7, clock=EPOCH + 37, delay=0.35, path=swinging)
    fed(pipeline, arriving(color_frames(seconds=1, path=swinging), thermals))
    box = Box(*np.divide(swinging(0.6), 2))
    stamp_ns = thermals[-1].stamp_ns * stamped
    pipeline.start(StartRequest(box, camera=Camera.THERMAL, stamp_ns=stamp_ns))
    assert overlap(pipeline.tracker.tracks[0].box, swinging(29 / 30)) > 0.6


@pytest.mark.parametrize(
    ("box", "clipped"),
    [
        ((5, 5, 500, 10), (5, 5, 315, 10)),
        ((-20, 200, 60, 112), (0, 200, 40, 40)),
        ((9, 9, 3, 3),) * 2,
    ],
)
def test_a_box_is_clipped_to_the_image(running, box, clipped):
    assert running.start(StartRequest(Box(*box))) == 2
    assert running.tracker.tracks[1].box == pytest.approx(clipped)
    assert len(fed(running, both(0.2, start=0.5))[-1].tracks) == 2


@pytest.mark.parametrize(
    ("refused", "reason"),
    [
        (StartRequest(Box(-122.5, 297.5, 123, 112)), "outside"),
        (StartRequest(Box(50, 50, 0, 0)), "small"),
        (StartRequest(Box(50, 50, 1, 1)), "small"),
        (StartRequest(Box(50, 50, -20, 20)), "small"),
        (StartRequest(Box(math.nan, 50, 20, 20)), "finite"),
        (StartRequest(Box(50, 50, 0, 0), track_id=1), "small"),
        (StartRequest(ELSEWHERE, normalized=True), "0-1"),
        (StartRequest(point=(400, 20)), "outside the 320x240"),
        (StartRequest(point=(200, 20), camera=Camera.THERMAL), "outside the 160x120"),
        (StartRequest(point=(math.nan, 0.5), normalized=True), "outside the 0-1"),
        (StartRequest(), "either a box or a point"),
        (StartRequest(ELSEWHERE, stamp_ns=stamp_at(-5)), r"5\.47 s old.*history"),
        (StartRequest(ELSEWHERE, stamp_ns=stamp_at(9)), "ahead"),
        (StartRequest(ELSEWHERE, track_id=7), "no target.*7"),
    ],
)
def test_a_refusal_says_why_and_disturbs_nothing(running, refused, reason):
    with pytest.raises(InputError, match=reason):
        running.start(replace(refused, primary=True))
    untouched = pipeline_with(initial_box=gliding(0))
    expected = fed(untouched, both(0.5) + both(0.1, start=0.5))[-1]
    report = fed(running, both(0.1, start=0.5))[-1]
    assert (report.targets, report.primary_id) == (expected.targets, 1)
    assert running.start(StartRequest(ELSEWHERE)) == 2


def test_a_request_needs_an_image_of_its_camera():
    pipeline = pipeline_with()
    with pytest.raises(InputError, match="no image has arrived"):
        pipeline.start(StartRequest(ELSEWHERE))
    fed(pipeline, color_frames(seconds=0.7, path=resting))
    with pytest.raises(InputError, match="no thermal image"):
        pipeline.start(StartRequest(ELSEWHERE, camera=Camera.THERMAL))


def test_the_primary_changes_only_on_request(running):
    starts = iter(np.arange(0.5, 2, 0.1))

    def primary():
        return fed(running, both(0.1, start=next(starts)))[-1].primary_id

    running.start(StartRequest(ELSEWHERE))
    assert primary() == 1
    running.start(StartRequest(ELSEWHERE._replace(y=150), primary=True))
    assert primary() == 3
    running.set_primary(2)
    assert primary() == 2
    running.stop(2)
    assert primary() == 0
    running.start(StartRequest(gliding(0.9), track_id=1))
    assert primary() == 0
    for act in (running.stop, running.set_primary):
        with pytest.raises(InputError, match=r"no target 2 \(running: 1, 3\)"):
            act(2)
    assert running.start(StartRequest(ELSEWHERE)) == primary() == 4


def test_a_detectors_start_is_the_primary_only_if_there_has_been_none():
    pipeline = pipeline_with()
    fed(pipeline, both(0.1, path=resting))
    offer = StartRequest(resting(0), origin=Origin.DETECTOR)
    pipeline.start(offer)
    assert fed(pipeline, both(0.1, start=0.1, path=resting))[-1].primary_id == 1
    pipeline.stop()
    pipeline.start(offer)
    report = fed(pipeline, both(0.1, start=0.2, path=resting))[-1]
    assert ([track.id for track in report.tracks], report.primary_id) == ([2], 0)


def click(point):
    return StartRequest(point=point, primary=True, origin=Origin.CLICK)


def test_a_click_replaces_the_clicked_target_and_no_other():
    pipeline = pipeline_with(initial_box=ELSEWHERE, click_delay=0)
    fed(pipeline, both(0.1, path=resting))
    for _ in range(10):
        last = pipeline.start(click(resting(0).center))
    with pytest.raises(InputError):
        pipeline.start(click((900, 900)))
    assert [track.id for track in pipeline.tracker.tracks] == [1, last] == [1, 11]
    while len(pipeline.tracker.tracks) < MOST_TARGETS:
        pipeline.start(StartRequest(ELSEWHERE, primary=True))
    clicked = pipeline.start(click(resting(0).center))
    assert fed(pipeline, both(0.04, start=0.1, path=resting))[-1].primary_id == clicked


def test_a_late_click_lands_on_a_small_fast_target_and_one_on_grass_is_refused(footage):
    clip, pipeline, overlaps = Clip(footage / "paired/cat_lawn"), pipeline_with(), []
    labels = clip.labels()[0]
    for index, pair in enumerate(clip.pairs(range(91))):
        frames = (Frame(each, pair.images[each], stamp_at(pair.stamp), 0) for each in Camera)
        pipeline.add_matched(*frames)
        pipeline.step()
        if index == 50:
            for grass in ((100, 200), (120, 250), (150, 290), (300, 230), (400, 230)):
                with pytest.raises(InputError, match="nothing stands out"):
                    pipeline.start(StartRequest(point=grass))
        if index >= 20 and index % 10 == 0:
            pipeline.start(click(Box(*labels[index - 9]).center))  # 0.3 s late
            overlaps.append(overlap(pipeline.tracker.tracks[-1].box, labels[index]))
    assert sum(each > 0.4 for each in overlaps) >= 6


def test_nothing_starts_on_a_frame_from_before_a_break(running):
    running.look_away()
    with pytest.raises(InputError, match="no image"):
        running.start(StartRequest(ELSEWHERE), now=0.5)
    fed(running, both(0.1, start=3))
    assert running.start(StartRequest(gliding(3.07)), now=3.1) == 2
    with pytest.raises(InputError, match=r"newest image is 2\.9 s old"):
        running.start(StartRequest(ELSEWHERE), now=6)
    assert running.start(StartRequest(gliding(3), stamp_ns=stamp_at(3)), now=6) == 3


@pytest.mark.parametrize(("resumes_at", "ids"), [(0.5, [1, 2]), (1.5, [1])])
def test_a_start_in_a_short_silence_outlasts_a_pause_but_not_an_outage(running, resumes_at, ids):
    running.start(StartRequest(ELSEWHERE), now=1.4)
    frames = [replace(f, received=f.received + 1.5 - resumes_at) for f in both(0.1, resumes_at)]
    assert [track.id for track in fed(running, frames)[-1].tracks] == ids


def test_each_start_stop_loss_return_and_change_of_primary_is_one_line(running):
    running.start(StartRequest(ELSEWHERE, primary=True))
    running.stop(2)
    for now in (1.0, 1.5, 2.0):
        running.watch(now)
    fed(running, [replace(f, received=f.received + 2) for f in both(0.3, start=0.5)])
    *lines, back = running.event_log.take()
    assert lines == [
        "initial_box started target 1 at 22,96,36,48",
        "Target 1 is the primary: it was started while there was none",
        "A request started target 2 at 220,30,40,40",
        "Target 2 is the primary: on request",
        "Target 2 is stopped: on request",
        "There is no primary: target 2 was stopped",
        "Target 1 is lost: both cameras are silent",
    ]
    assert back.startswith("Target 1 is back") and not running.event_log.take()


def test_a_reanchored_target_keeps_its_id(running):
    assert running.start(StartRequest(ELSEWHERE, track_id=1)) == 1
    assert [track.box for track in running.tracker.tracks] == [ELSEWHERE]


numbers = st.floats() | st.floats(-1, 2) | st.floats(-50, 400)


@given(st.tuples(*[numbers] * 4), st.booleans(), st.sampled_from(Camera), st.booleans())
def test_any_request_starts_a_finite_box_or_is_refused(running, values, by_point, camera, unit):
    place = {"point": values[:2]} if by_point else {"box": Box(*values)}
    try:
        track_id = running.start(StartRequest(**place, camera=camera, normalized=unit))
    except InputError:
        assert len(running.tracker.tracks) == 1
    else:
        assert overlap(running.tracker.tracks[-1].box, (0, 0, *SIZE)) > 0
        running.stop(track_id)


@pytest.mark.parametrize("place", [{"point": (0.35, 0.5)}, {"box": Box(0.3, 0.4, 0.1, 0.2)}])
def test_fractions_given_as_pixels_get_a_hint(running, place):
    with pytest.raises(InputError, match="set `normalized`"):
        running.start(StartRequest(**place))
