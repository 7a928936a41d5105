import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.errors import InputError
from rgbt_tracking.limits import MAX_FRAME_PIXELS
from rgbt_tracking.rig.decoding.compressed import decompress

IMAGE = np.random.default_rng(0).integers(0, 255, (33, 47), np.uint8)
FILES = {suffix: cv2.imencode(suffix, IMAGE)[1].tobytes() for suffix in (".jpg", ".png", ".tiff")}


@pytest.mark.parametrize(("suffix", "code"), [(".jpg", ">H"), (".png", ">I"), (".tiff", "<H")])
def test_a_frame_that_claims_a_huge_size_is_refused_by_its_header(suffix, code):
    data = FILES[suffix]
    assert decompress(data).shape == IMAGE.shape
    for side in IMAGE.shape:
        data = data.replace(struct.pack(code, side), struct.pack(code, 16_000))
    with pytest.raises(InputError, match="16000x16000 image is past the limit"):
        decompress(data)


def test_a_thumbnail_inside_a_jpeg_is_not_taken_for_its_size():
    thumbnail = FILES[".jpg"]
    huge = thumbnail.replace(struct.pack(">HH", 33, 47), struct.pack(">HH", 30_000, 30_000))
    segment = b"\xff\xe1" + struct.pack(">H", len(thumbnail) + 2) + thumbnail
    with pytest.raises(InputError, match="past the limit"):
        decompress(huge[:2] + segment + huge[2:])


@given(st.sampled_from(list(FILES)), st.integers(0, 2000), st.binary(max_size=6), st.booleans())
def test_a_damaged_file_gives_an_image_or_a_reason(suffix, place, junk, cut):
    data = FILES[suffix]
    rest = b"" if cut else data[place + len(junk) :]
    try:
        height, width = decompress(data[:place] + junk + rest).shape[:2]
        assert 0 < height * width <= MAX_FRAME_PIXELS
    except InputError as error:
        assert "image" in str(error)
