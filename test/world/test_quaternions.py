"""SciPy's rotations are the oracle."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rgbt_tracking.world.quaternions import angle_of, matrix_of, scaled

parts = st.floats(-1, 1)


@given(st.tuples(parts, parts, parts, parts.filter(lambda w: abs(w) > 1e-3)), st.floats(0, 2))
@example((0, 0, 0, -1), 0.5)
@example((1e-9, 0, 0, 1), 2.0)
def test_any_length_and_either_sign_give_scipys_rotation(quaternion, share):
    rotation = Rotation.from_quat(quaternion)
    assert matrix_of(quaternion) == pytest.approx(rotation.as_matrix(), abs=1e-12)
    assert angle_of(quaternion) == pytest.approx(rotation.magnitude(), abs=1e-12)
    part = Rotation.from_rotvec(share * rotation.as_rotvec())
    assert matrix_of(scaled(quaternion, share)) == pytest.approx(part.as_matrix(), abs=1e-12)
