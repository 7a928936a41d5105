from dataclasses import replace

import numpy as np
import pytest

from pipelines import both, camera_info, fed, pipeline_with
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.request import StartRequest
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import Health, State
from rigs import (
    EPOCH,
    SIZE,
    arriving,
    color_frames,
    gliding,
    picture,
    resting,
    swinging,
    thermal_frames,
)


def halved(box):
    return Box(*np.divide(box, 2))


def test_initial_box_starts_on_the_first_pair_and_reports_carry_the_colour_stamps():
    frames = both()
    reports = fed(pipeline_with(initial_box=gliding(0)), frames)
    assert [each.stamp_ns for each in reports] == [f.stamp_ns for f in frames[::2]]
    assert reports[0].tracks[0].box == pytest.approx(gliding(0))
    assert overlap(reports[-1].primary.track.box, gliding(29 / 30)) > 0.7
    assert reports[-1].size == SIZE


def test_a_refused_initial_box_is_said_once_and_frames_go_on():
    pipeline = pipeline_with(initial_box=(900, 900, 20, 20))
    with pytest.raises(InputError, match=r"initial_box.*outside"):
        fed(pipeline, both(0.2))
    assert fed(pipeline, both(0.2, start=0.2))[-1].targets == ()


def test_initial_box_in_thermal_pixels_waits_for_the_thermal_camera():
    pipeline = pipeline_with(initial_box=halved(resting(0)), initial_camera="thermal")
    late = thermal_frames(seconds=0.3, start=0.7, path=resting)
    reports = fed(pipeline, arriving(color_frames(seconds=1, path=resting), late))
    assert not reports[0].targets
    assert overlap(reports[-1].tracks[0].box, resting(0)) > 0.7


def test_initial_box_is_in_colour_pixels_even_if_that_camera_starts_late():
    box = gliding(0)._replace(y=60.0)  # it fits the thermal image too, on something else
    pipeline, path = pipeline_with(initial_box=box), lambda _: box
    late = color_frames(seconds=0.3, start=0.7, path=path)
    (track,) = fed(pipeline, arriving(thermal_frames(seconds=1, path=path), late))[-1].tracks
    assert track.id == 1
    assert overlap(track.box, box) > 0.7


def test_a_replay_starts_the_initial_target_again_with_the_same_tracks():
    pipeline = pipeline_with(initial_box=gliding(0))
    first, second = (
        fed(pipeline, [replace(f, received=f.received + 1.5 * lap) for f in both(1.5)])
        for lap in range(2)
    )
    assert [each.stamp_ns for each in second] == [each.stamp_ns for each in first]
    assert {track.id for each in second for track in each.tracks} == {1}
    boxes = [[each.tracks[0].box for each in lap] for lap in (first, second)]
    np.testing.assert_allclose(*boxes, atol=1)


def test_a_jump_back_to_elsewhere_lets_the_track_carry_on():
    pipeline = pipeline_with(initial_box=gliding(0))
    fed(pipeline, both(2))
    earlier = [replace(f, stamp_ns=f.stamp_ns - 10**9) for f in both(0.5, start=2)]
    assert overlap(fed(pipeline, earlier)[-1].tracks[0].box, gliding(2.47)) > 0.6


def test_the_frame_is_the_colour_cameras_also_while_it_is_silent():
    colors = [replace(f, frame_id="rgb") for f in color_frames(seconds=0.3, path=gliding)]
    thermals = [replace(f, frame_id="ir") for f in thermal_frames(seconds=1, path=gliding)]
    last = fed(pipeline_with(), arriving(colors, thermals))[-1]
    assert (last.frame_id, last.size, last.pair.color) == ("rgb", SIZE, None)
    alone = fed(pipeline_with(), thermals)[-1]
    assert (alone.frame_id, alone.size) == ("ir", (160, 120))
    assert fed(pipeline_with(), both(0.1))[-1].frame_id == "camera_optical_frame"
    assert fed(pipeline_with(frame_id="mast"), arriving(colors, thermals))[-1].frame_id == "mast"


@pytest.mark.parametrize("step", [0.7, 2, 3 * 3600])
@pytest.mark.parametrize("stepping", [tuple(Camera), (Camera.COLOR,), (Camera.THERMAL,)])
def test_a_clock_step_changes_nothing_but_the_stamps(step, stepping):
    def run(frames):
        pipeline = pipeline_with(initial_box=swinging(0), field_of_view=60, target_height=1)
        return pipeline, fed(pipeline, frames)

    frames, step_ns = both(1, path=swinging), round(step * 1e9)
    stepped = [
        replace(f, stamp_ns=f.stamp_ns + step_ns * (f.received > 0.7 and f.camera in stepping))
        for f in frames
    ]
    (_, expected), (pipeline, reports) = run(frames), run(stepped)
    assert [each.stamp_ns for each in reports] == [frame.stamp_ns for frame in stepped[::2]]
    assert all(each.primary.position for each in reports)
    boxes = [[each.tracks[0].box for each in run] for run in (expected, reports)]
    np.testing.assert_allclose(*boxes, atol=0.5)
    for index in (15, 27):  # a request may name a frame on either side of the step
        pipeline.start(StartRequest(swinging(index / 30), stamp_ns=stepped[2 * index].stamp_ns))
        assert overlap(pipeline.tracker.tracks[-1].box, swinging(29 / 30)) > 0.6


def test_a_repeated_picture_is_never_a_sighting_and_starts_nothing():
    pipeline = pipeline_with(initial_box=resting(0), field_of_view=60, target_height=1)
    frames = both(2, path=resting)
    frozen = [replace(frame, image=frames[58 + frame.camera].image) for frame in frames[60:]]
    assert fed(pipeline, frames[:60])[-1].primary.position
    reports = fed(pipeline, frozen)
    assert not any(each.primary.bearing for each in reports)
    for report in reports[9:]:
        assert report.health == (Health.FROZEN, Health.FROZEN)
        assert report.tracks[0].state != State.TRACKING
    with pytest.raises(InputError, match="frozen"):
        pipeline.start(StartRequest(resting(0)))
    assert fed(pipeline, both(0.7, start=2, path=resting))[-1].primary.position


def test_a_still_scene_without_noise_is_still_sighted():
    pipeline = pipeline_with(initial_box=resting(0), field_of_view=60)
    frames = [replace(f, image=picture(f.camera, resting(0))) for f in both(1.5)]
    assert all(report.primary.bearing for report in fed(pipeline, frames))


def test_black_pictures_give_no_position():
    pipeline = pipeline_with(initial_box=gliding(0), field_of_view=60, target_height=1)
    assert fed(pipeline, both(0.5))[-1].primary.position
    black = [replace(f, image=np.zeros_like(f.image)) for f in both(1.2, start=0.5)]
    assert not any(report.primary.bearing for report in fed(pipeline, black))
    assert "colour camera is DARK" in pipeline.event_log.take()[-1]


def test_a_new_setting_leaves_what_a_target_has_learned():
    changed, untouched = (pipeline_with(initial_box=swinging(0)) for _ in range(2))
    for pipeline in (changed, untouched):
        fed(pipeline, both(0.5, path=swinging))
    changed.apply(changed.settings.updated({"tracking.coast_time": 2.0}))
    assert changed.tracker.settings.tracking.coast_time == 2
    frames = both(0.5, start=0.5, path=swinging)
    assert fed(changed, frames)[-1].tracks == fed(untouched, frames)[-1].tracks


def test_silence_of_both_cameras_is_reported_within_half_a_second_and_harms_no_track():
    pipeline = pipeline_with(initial_box=gliding(0), field_of_view=60, target_height=1)
    last = fed(pipeline, both())[-1]
    assert pipeline.watch(1.2) is None
    blind = [report for now in np.arange(1.4, 2, 0.05) if (report := pipeline.watch(now))]
    assert 2 <= len(blind) <= 4
    assert last.stamp_ns < blind[0].stamp_ns < blind[1].stamp_ns
    track = blind[0].primary.track
    assert (track.state, track.box, track.color_weight) == (State.LOST, last.tracks[0].box, 0.5)
    assert blind[0].health == (Health.ABSENT, Health.ABSENT)
    assert blind[0].primary.position is None
    resumed = fed(pipeline, [replace(f, received=f.received + 5) for f in both(0.2, start=1)])
    assert resumed[0].stamp_ns > blind[-1].stamp_ns
    assert {report.tracks[0].state for report in resumed} == {State.TRACKING}


def test_a_slow_camera_is_not_silent_between_its_frames():
    pipeline = pipeline_with()
    fed(pipeline, color_frames(rate=2, seconds=2, path=gliding))
    assert pipeline.watch(1.5 + 0.49) is None
    assert pipeline.watch(1.5 + 1.3).health == (Health.ABSENT, Health.ABSENT)


def test_another_algorithm_takes_over_a_running_target():
    pipeline = pipeline_with(initial_box=gliding(0))
    fed(pipeline, both(0.5))
    assert pipeline.tracker.patch_weights(1) is not None
    pipeline.apply(
        pipeline.settings.updated({"algorithm": "compressive_kalman", "clock.offset": 1e-3})
    )
    (track,) = fed(pipeline, both(0.7, start=0.5))[-1].tracks
    assert pipeline.tracker.patch_weights(1) is None
    assert (track.id, track.state) == (1, State.TRACKING)
    assert overlap(track.box, gliding(1.17)) > 0.6


def test_a_hidden_target_does_not_learn_the_background_when_settings_change():
    pipeline = pipeline_with(initial_box=resting(0))
    fed(pipeline, both(0.5, path=resting))
    hidden = both(0.8, start=0.5, path=lambda _: Box(-99, -99, 36, 48))
    fed(pipeline, hidden[:20])
    pipeline.apply(pipeline.settings.updated({"algorithm": "compressive_kalman"}))
    assert State.TRACKING not in {each.tracks[0].state for each in fed(pipeline, hidden[20:])}
    assert fed(pipeline, both(0.7, start=1.3, path=resting))[-1].tracks[0].state == State.TRACKING


def test_a_new_initial_box_moves_its_target():
    pipeline = pipeline_with(initial_box=(200, 30, 40, 40))
    fed(pipeline, both(0.2, path=resting))
    pipeline.apply(pipeline.settings.updated({"initial_box": resting(0)}))
    (track,) = fed(pipeline, both(0.2, start=0.2, path=resting))[-1].tracks
    assert overlap(track.box, resting(0)) > 0.8


def test_a_request_cannot_reach_frames_of_another_size():
    pipeline, frames = pipeline_with(), color_frames(seconds=1, path=resting)
    small = picture(Camera.COLOR, resting(0))[::2, ::2].copy()
    fed(pipeline, frames[:20] + [replace(frame, image=small) for frame in frames[20:]])
    with pytest.raises(InputError, match="old"):
        pipeline.start(StartRequest(resting(0), stamp_ns=frames[10].stamp_ns))


def test_a_lone_thermal_camera_that_changes_size_does_not_start_the_initial_box_again():
    pipeline = pipeline_with(initial_box=halved(gliding(0)))
    frames = thermal_frames(seconds=1.3, path=gliding)
    doubled = [replace(f, image=f.image.repeat(2, 0).repeat(2, 1)) for f in frames[30:]]
    (track,) = fed(pipeline, frames[:30] + doubled)[-1].tracks
    assert overlap(track.box, gliding(38 / 30)) > 0.6


def test_a_late_colour_camera_does_not_bring_back_a_stopped_initial_target():
    pipeline = pipeline_with(initial_box=halved(resting(0)))
    assert fed(pipeline, thermal_frames(seconds=1, path=resting))[-1].tracks
    pipeline.stop()
    assert not fed(pipeline, both(0.3, start=1, path=resting))[-1].tracks


def test_the_step_onto_a_late_colour_cameras_clock_is_no_replay():
    pipeline = pipeline_with(initial_box=halved(gliding(0)), initial_camera="thermal")
    thermals = thermal_frames(9, seconds=3, clock=EPOCH + 2, path=gliding)
    last = fed(pipeline, arriving(thermals, color_frames(seconds=2, start=1, path=gliding)))[-1]
    assert overlap(last.tracks[0].box, gliding(2.97)) > 0.6


def test_a_camera_info_binned_to_nothing_is_a_problem_and_no_crash():
    pipeline = pipeline_with()
    fed(pipeline, both(0.1))
    pipeline.set_camera_info(Camera.COLOR, camera_info(binning_x=1000))
    fed(pipeline, both(0.1, start=0.1))
    assert "binning" in pipeline.geometry_problems[0]
