import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rgbt_tracking.nodes.topics.image_output import image_message
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.pair import Camera

DEPTHS = st.sampled_from([np.uint16, np.int16, np.float32, np.float64])
SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=9)


@given(
    arrays(DEPTHS, SHAPES, elements=st.integers(0, 30_000)), st.booleans(), st.integers(0, 2**60)
)
def test_thermal_images_survive_the_trip_exactly(image, compressed, stamp_ns):
    image = image[:, ::-1]  # not contiguous
    message = image_message(image, header(stamp_ns, "thermal"), compressed)
    frame = Decoder(Camera.THERMAL).decode(message, 0.0)
    np.testing.assert_array_equal(frame.image, image)
    assert (frame.stamp_ns, frame.frame_id) == (stamp_ns, "thermal")
