import dataclasses

import cv2
import numpy as np
import pytest

from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.pair import Pair
from rgbt_tracking.rig.timing.clock import Basis, ClockSettings
from rgbt_tracking.rig.timing.pairing import Pairer
from rigs import (
    EPOCH,
    arriving,
    color_frames,
    gliding,
    paired,
    resting,
    swinging,
    thermal_frames,
)


def offsets(frames, pairer=None):
    """The offset in use after each frame."""
    pairer = pairer or Pairer()
    return np.array([(pairer.add(frame), pairer.clock.offset)[1] for frame in frames])


@pytest.mark.parametrize(
    ("offset", "rate", "delay", "within"),
    [
        (0.6, 9, 0, 2),
        (-0.6, 9, 0, 2),
        (0.6, 30, 0, 2),
        (0.95, 60, 0, 2),
        (0.6, 8.7, 0.4, 5),
        (0.2, 9, 0.2, 4),
    ],
)
def test_an_offset_is_measured_from_movement_and_corrected(offset, rate, delay, within):
    color = color_frames(seconds=within + 1, clock=EPOCH - offset, path=swinging)
    thermal = thermal_frames(rate, within + 1, delay=delay, path=swinging)
    pairer = Pairer()
    pairs = paired(pairer, arriving(color, thermal))
    assert pairer.clock.basis == Basis.MOTION
    for each in pairs[-20:]:
        color, thermal = each.frames
        true_lag = color.received - (thermal.received - delay)
        assert each.pair.thermal_lag - each.pair.color_lag == pytest.approx(true_lag, abs=0.04)


@pytest.mark.parametrize(
    ("offset", "delay", "path", "wait"),
    [
        (0.6, 0, swinging, 1.3),
        (0, 0.4, swinging, 1.3),
        (0, 0.4, resting, 1.8),
        (0, 0.1, resting, 0.1),
    ],
)
def test_the_first_pair_waits_only_while_the_clock_is_in_doubt(offset, delay, path, wait):
    color = color_frames(path=path)
    thermal = thermal_frames(9, clock=EPOCH + offset, delay=delay, path=path)
    first, *_ = paired(Pairer(), (f for f in arriving(color, thermal) if f.received <= wait))
    assert first.frames == (color[0], thermal[0])
    assert first.pair.thermal_lag == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("restarted", [0.2, 0.0, 0.9])
def test_a_restarted_drivers_new_offset_is_found(restarted):
    before = color_frames(clock=EPOCH - 0.6, path=swinging)
    after = color_frames(seconds=3, start=4, clock=EPOCH - restarted, path=swinging)
    found = offsets(arriving(before, after, thermal_frames(9, 7, path=swinging)))
    assert found[len(before)] == pytest.approx(0.6, abs=0.04)
    assert found[-1] == pytest.approx(restarted, abs=0.04 if restarted else 0)


@pytest.mark.parametrize("path", [swinging, gliding, resting])
@pytest.mark.parametrize(
    ("delay", "shift"), [(0, 0), (0.1, 0), (0.4, 0), (-0.6, 0), (0, 12), (0, -30), (0.4, -16)]
)
def test_a_right_clock_is_never_corrected_for_late_delivery_or_parallax(path, delay, shift):
    thermal = thermal_frames(8.7, 6, delay=delay, path=path, shift=shift)
    assert not offsets(arriving(color_frames(seconds=6, path=path), thermal)).any()


def test_parallax_that_mimics_the_delivery_delay_is_found_out_when_the_movement_turns():
    thermal = thermal_frames(8.7, 6, delay=0.3, path=swinging, shift=20)
    found = offsets(arriving(color_frames(seconds=6, path=swinging), thermal))
    assert not found[-60:].any()


def test_a_still_scene_trusts_the_stamps():
    color = color_frames(seconds=6, clock=EPOCH - 0.6, path=resting)
    assert not offsets(arriving(color, thermal_frames(9, 6, path=resting))).any()


@pytest.mark.parametrize("offset", [37, -37, 3 * 3600, -EPOCH])
def test_different_clocks_are_paired_from_the_first_frame(offset):
    color, thermal = color_frames(), thermal_frames(clock=EPOCH + offset, delay=0.001)
    pairer = Pairer()
    pairs = paired(pairer, arriving(color, thermal))
    assert [each.frames for each in pairs] == list(zip(color, thermal))
    assert pairer.clock.offset == pytest.approx(offset, abs=0.002)


def test_movement_refines_what_arrival_times_found():
    thermal = thermal_frames(9, 6, clock=EPOCH + 37, delay=0.3, path=swinging)
    found = offsets(arriving(color_frames(seconds=6, path=swinging), thermal))
    assert found[-1] == pytest.approx(37, abs=0.04)


def test_a_calibrated_narrow_thermal_camera_is_compared_where_it_looks():
    thermal = [
        dataclasses.replace(frame, image=cv2.resize(frame.image[30:, 60:], (200, 180)))
        for frame in thermal_frames(9, clock=EPOCH + 0.6, path=swinging)
    ]
    color = color_frames(path=swinging)
    registration = Registration(RegistrationSettings((1, 0, 120, 0, 1, 60, 0, 0, 1)))
    registration.observe(Pair(color[0].image, thermal[0].image, 0))
    found = offsets(arriving(color, thermal), Pairer(registration=registration))
    assert found[-1] == pytest.approx(0.6, abs=0.04)


def test_a_given_offset_applies_at_once_and_can_be_pinned():
    frames = arriving(color_frames(path=swinging), thermal_frames(9, path=swinging))
    assert set(offsets(frames, Pairer(ClockSettings(0.3, measure=False)))) == {0.3}
    found = offsets(frames, Pairer(ClockSettings(0.3)))
    assert found[0] == 0.3 and found[-1] == pytest.approx(0, abs=0.04)


def test_broken_thermal_values_do_not_stop_the_measurement():
    def broken(frame):
        image = frame.image.astype(np.float32)
        image[::9, ::7], image[50, 50] = np.nan, np.inf
        return dataclasses.replace(frame, image=image)

    thermal = map(broken, thermal_frames(9, clock=EPOCH + 0.6, path=swinging))
    assert offsets(arriving(color_frames(path=swinging), thermal))[-1] == pytest.approx(
        0.6, abs=0.04
    )
