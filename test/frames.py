"""TF for the tests."""

from scipy.spatial.transform import Rotation

from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.pose import OPTICAL_AXES

OPTICAL = Rotation.from_matrix(OPTICAL_AXES)


def transform(parent, child, seconds=0.0, at=(0, 0, 0), yaw=0.0, pitch=0.0, optical=False):
    """Pitch is downward. An `optical` child looks along the turned x."""
    turned = Rotation.from_euler("ZY", (yaw, pitch))
    quaternion = (turned * OPTICAL if optical else turned).as_quat()
    return Transform(parent, child, round(seconds * 1e9), tuple(at), tuple(quaternion))
