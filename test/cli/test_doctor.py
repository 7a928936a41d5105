import dataclasses

import numpy as np
import pytest

from recorded import TOPICS, image_message, write_bag
from rigs import EPOCH, arriving, color_frames, swinging, thermal_frames


def color(**options):
    return color_frames(**{"rate": 15, "seconds": 4, "path": swinging} | options)


def thermal(**options):
    return thermal_frames(**{"rate": 9, "seconds": 4, "path": swinging} | options)


def changed(frames, image):
    return [dataclasses.replace(frame, image=image(frame.image)) for frame in frames]


@pytest.fixture
def doctor(rgbt, tmp_path):
    def run(*streams, edit=lambda message: message, arguments=()):
        messages = (
            (
                f"{TOPICS[frame.camera]}/compressed",
                round((EPOCH + frame.received) * 1e9),
                edit(image_message(frame.image, frame.stamp_ns, (".jpg", ".png")[frame.camera])),
            )
            for frame in arriving(*streams)
        )
        return rgbt("doctor", write_bag(tmp_path / "bag", messages), *arguments)

    return run


def test_a_sound_bag_gets_its_figures_and_no_warning(doctor):
    result = doctor(color(), thermal(start=0.7, seconds=3.3, delay=0.1))
    assert result.status == 0 and result.out.endswith("Nothing is wrong.\n")
    figures = {line[:28].strip(): line[28:] for line in result.out.splitlines()}
    assert (figures["color rate (Hz)"], figures["thermal rate (Hz)"]) == ("15.0", "9.0")
    assert figures["thermal image"] == "160x120 png"


@pytest.mark.slow
def test_a_clock_offset_comes_with_the_setting_for_it(doctor):
    out = doctor(color(clock=EPOCH - 0.6), thermal()).out
    assert float(out.partition("set clock.offset to ")[2].split()[0]) == pytest.approx(
        0.6, abs=0.04
    )


@pytest.mark.slow
def test_trouble_that_passed_is_told_with_its_time(doctor):
    out = doctor(color(seconds=6), thermal(seconds=2), thermal(start=4, seconds=2)).out
    assert "warning: between 2." in out and "the thermal camera has been silent for 2." in out


@pytest.mark.slow
def test_a_capped_lens_is_named(doctor):
    assert "colour image is black" in doctor(changed(color(), np.zeros_like), thermal()).out


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [(), ("--config", "lepton")])
def test_a_missing_preset_is_named_until_it_is_loaded(doctor, arguments):
    with_telemetry = changed(thermal(), lambda image: np.pad(image, ((0, 2), (0, 0))))
    out = doctor(color(), with_telemetry, arguments=arguments).out
    assert ("config/lepton.yaml" in out) != bool(arguments)


def test_frames_that_cannot_be_decoded_are_an_error(doctor):
    def cut(message):
        return dataclasses.replace(message, data=message.data[:12])

    result = doctor(color(seconds=1), thermal(seconds=1), edit=cut)
    assert result.status == 1 and "error: 9 of 9 thermal frames were skipped" in result.out


@pytest.mark.parametrize("arguments", [(), ("--camera", "thermal")])
def test_a_missing_camera_is_a_warning_unless_only_one_is_wanted(doctor, arguments):
    out = doctor(thermal(), arguments=arguments).out
    assert ("warning: no colour image" in out) != bool(arguments)
    assert ("name it with --color-topic, or use --camera thermal" in out) != bool(arguments)
