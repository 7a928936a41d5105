from pipelines import fed, pipeline_with
from rgbt_tracking.box import overlap
from rgbt_tracking.rig.pair import size_of
from rigs import SIZE, arriving, color_frames, resting, thermal_frames


def test_a_calibrated_rig_tracks_in_colour_pixels_before_colour_comes():
    thermal = list(thermal_frames(seconds=2.0, path=resting))
    width, height = size_of(thermal[0].image)
    across, down = SIZE[0] / width, SIZE[1] / height
    registration = {
        "homography": (across, 0, 0, 0, down, 0, 0, 0, 1),
        "image_sizes": (*SIZE, width, height),
    }
    assert across != 1
    pipeline = pipeline_with(initial_box=resting(0), registration=registration)
    reports = fed(pipeline, arriving(color_frames(seconds=0.7, start=1.3, path=resting), thermal))
    assert reports[0].pair.color is None
    assert reports[-1].pair.color is not None
    assert {report.size for report in reports} == {SIZE}
    assert min(overlap(report.tracks[0].box, resting(0)) for report in reports) > 0.7
