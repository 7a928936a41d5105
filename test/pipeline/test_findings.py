import dataclasses

import numpy as np
import pytest

from rgbt_tracking.pipeline.findings import Level, findings
from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.tracking.track import Health
from rigs import EPOCH, arriving, color_frames, paired, thermal_frames


def told(color=None, thermal=None, health=(Health.OK, Health.OK), now=3.0, **settings):
    """Each finding's level and text."""
    pairer, registration = Pairer(), Registration(RegistrationSettings(**settings))
    for each in paired(pairer, arriving(color or color_frames(), thermal or thermal_frames(9))):
        registration.observe(each.pair)
    return [(each.level, str(each)) for each in findings(pairer, (), health, registration, now)]


def having(frames, shape=(4, 4), dtype=np.uint16, **fields):
    image = np.zeros(shape, dtype)
    return [dataclasses.replace(frame, image=image, **fields) for frame in frames]


def warnings(*arguments, **options):
    return [text for level, text in told(*arguments, **options) if level > Level.OK]


def test_sound_cameras_give_no_finding():
    assert told() == []


@pytest.mark.parametrize(
    ("thermal", "words"),
    [
        (having(thermal_frames(9), (122, 160)), "config/lepton.yaml"),
        (having(thermal_frames(9), (514, 640)), "config/boson.yaml"),
        (having(thermal_frames(9), (384, 256)), "config/infiray.yaml"),
        (having(thermal_frames(9), dtype=np.uint8, encoding="mono16; jpeg compressed"), "depth"),
        (having(thermal_frames(9), dtype=np.uint8, encoding="mono16"), "depth is lost"),
        (having(thermal_frames(9), stamp_ns=0), "stamps are all zero"),
        (thermal_frames(9, clock=EPOCH + 37), "37.00 s ahead"),
        (thermal_frames(9, clock=EPOCH - 10_800), "10800.00 s behind"),
        (thermal_frames(2), "only 2.0 Hz"),
        (thermal_frames(9) * 2, "only one node"),
        (thermal_frames(9, seconds=1), "thermal camera has been silent for 2.1 s"),
    ],
)
def test_each_fault_is_named(thermal, words):
    assert any(words in text for text in warnings(thermal=thermal))


def test_the_silence_of_both_cameras_is_an_error():
    assert [level for level, _ in told(now=3.6)] == [Level.ERROR, Level.ERROR]


@pytest.mark.parametrize("health", sorted(set(Health) - {Health.OK, Health.ABSENT}))
def test_every_kind_of_bad_health_has_a_fix(health):
    (text,) = warnings(health=(Health.OK, health))
    assert ("rgbt calibrate" in text) == (health == Health.MISALIGNED) and ": " in text


def test_cameras_of_different_shapes_are_told_to_calibrate_until_they_are():
    cameras = having(color_frames(), (1080, 1920), np.uint8), having(thermal_frames(9), (288, 384))
    assert "rgbt calibrate" in warnings(*cameras)[0]
    assert told(*cameras, homography=(3.125, 0, 360, 0, 3.125, 127, 0, 0, 1)) == []


def test_a_camera_that_is_back_from_a_pause_is_not_called_slow():
    thermal = thermal_frames(9, seconds=1) + thermal_frames(9, seconds=2, start=20)
    assert warnings(color_frames(seconds=22), thermal, now=22.0) == []
