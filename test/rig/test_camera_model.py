from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines import camera_info
from rgbt_tracking.rig.geometry.camera_model import CameraModel

LENSES = [
    ("plumb_bob", ()),
    ("plumb_bob", (-0.35, 0.12, 0.002, -0.001, -0.015)),
    ("plumb_bob", (0.2, 0.05, 0.0, 0.0, 0.0)),
    ("rational_polynomial", (0.5, -2.6, 0.0007, -0.0002, 1.5, 0.4, -2.4, 1.4)),
    ("equidistant", (-0.01, 0.04, -0.04, 0.007)),
    ("equidistant", ()),
]


@pytest.mark.parametrize(("model", "d"), LENSES)
@given(st.floats(-0.9, 0.9), st.floats(-0.65, 0.65))
def test_rays_invert_opencvs_projection(model, d, x, y):
    info = camera_info((640, 480), 400.0, (331.0, 228.0), d, model)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    lens = np.reshape(info.k, (3, 3)), np.array(d or [0.0] * 4)
    pixel = project(np.array([[[x, y, 1.0]]]), np.zeros(3), np.zeros(3), *lens)[0].ravel() + 0.5
    camera = CameraModel.from_info(info)
    np.testing.assert_allclose(camera.rays(pixel), [[x, y, 1]], atol=1e-5)
    np.testing.assert_allclose(camera.pixels((2 * x, 2 * y, 2)), [pixel], atol=1e-6)


def test_a_pixel_that_no_ray_reaches_has_none():
    camera = CameraModel.from_info(camera_info((640, 480), 300.0, d=(-0.4, 0, 0, 0, 0)))
    corners = camera.rays([(0, 0), (640, 240), (600, 470), (320, 20)])
    assert np.isnan(corners[:, :2]).all()
    assert np.isfinite(camera.rays((400, 300))).all()


def test_binning_and_a_region_of_interest_move_the_pixels():
    roi = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=300)
    whole = CameraModel.from_info(camera_info((640, 480)))
    part = CameraModel.from_info(camera_info((640, 480), binning_x=2, binning_y=2, roi=roi))
    assert part.size == (200, 150)
    np.testing.assert_allclose(part.rays((10, 20)), whole.rays((120, 80)))


def test_a_field_of_view_runs_from_edge_to_edge():
    rays = CameraModel.from_field_of_view((640, 480), 90).rays([(0, 240), (640, 240)])
    np.testing.assert_allclose(rays, [(-1, 0, 1), (1, 0, 1)])
