import cv2
import numpy as np
import pytest

from rgbt_tracking.config_file import load_settings
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import readable, thermal_image
from rigs import picture, swinging

HEAT = picture(Camera.THERMAL, swinging(0))


def preset(name):
    return load_settings(PipelineSettings(), shipped(f"config/{name}.yaml")).thermal


@pytest.mark.parametrize(("name", "size"), [("lepton", (160, 120)), ("boson", (640, 512))])
def test_a_preset_drops_telemetry_from_either_end_and_nothing_else(name, size):
    clean = cv2.resize(HEAT, size)
    telemetry = np.zeros((2, size[0]), np.uint16)
    telemetry[0, :20] = np.arange(20) * 3000
    for rows in ([clean], [clean, telemetry], [telemetry, clean]):
        assert np.array_equal(thermal_image(np.vstack(rows), preset(name)), clean)


def test_the_other_presets_give_the_cameras_own_values():
    stacked = np.vstack([HEAT // 2, HEAT])
    assert np.array_equal(thermal_image(stacked, preset("infiray")), HEAT)
    celsius = HEAT.astype(np.float32) / 100 - 273.15
    assert np.array_equal(thermal_image(celsius, preset("oak_t")), celsius)
    assert np.array_equal(thermal_image(HEAT, preset("gazebo")), HEAT)


@pytest.mark.parametrize(
    "image", [HEAT - 28_000, HEAT.astype(np.float32) / 100 - 273, HEAT.astype(np.int16) - 32_000]
)
def test_readable_ignores_the_unit(image):
    expected = readable(HEAT)
    assert (expected.min(), expected.max()) == (0, 255)
    np.testing.assert_allclose(readable(image), expected.astype(int), atol=1)


def test_readable_ignores_stuck_pixels_and_nans():
    image = HEAT.astype(np.float32)
    image[0, :5] = 0, 65_535, np.nan, np.inf, -np.inf
    np.testing.assert_allclose(readable(image)[1:], readable(HEAT)[1:].astype(int), atol=3)


def test_readable_shows_a_tiny_target_in_an_empty_sky():
    sky = np.full((512, 640), 2900, np.uint16)
    assert np.ptp(readable(sky)) == 0 and np.ptp(readable(sky * np.nan)) == 0
    sky[103:106, 103:106] = 3000
    assert readable(sky)[104, 104] == 255 and readable(sky)[0, 0] == 0
