import cv2
import numpy as np
import pytest

from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.pair import Camera


@pytest.mark.parametrize(
    ("shape", "dtype", "camera"),
    [
        ((60, 80), np.uint16, Camera.THERMAL),
        ((60, 80), np.uint8, Camera.COLOR),
        ((60, 80, 3), np.uint16, Camera.COLOR),
    ],
)
def test_the_pixels_tell_the_camera_unless_the_user_does(tmp_path, shape, dtype, camera):
    (tmp_path / "0.png").write_bytes(b"damaged")
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros(shape, dtype))
    assert Clip(tmp_path).cameras == (camera,)
    assert Clip(tmp_path, selection=Selection(Camera.COLOR)).cameras == (Camera.COLOR,)
