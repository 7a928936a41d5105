import itertools
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.decoding.transports import depth_of

MILLIMETRES = np.array([[0, 500, 501], [9000, 0, 2500]], np.uint16)


def message(label, *parts):
    return SimpleNamespace(format=label, data=b"".join(map(bytes, parts)))


def png(pixels):
    return cv2.imencode(".png", pixels)[1]


def rvl(pixels):
    """Wilson's coder, a number at a time."""
    numbers, previous = [], 0
    runs = [list(run) for _, run in itertools.groupby(pixels.ravel().tolist(), bool)]
    runs = [[]] * bool(runs[0][0]) + runs
    for zeros, others in itertools.zip_longest(runs[::2], runs[1::2], fillvalue=[]):
        numbers += len(zeros), len(others)
        for value in others:
            numbers.append(
                2 * (value - previous) if value >= previous else 2 * (previous - value) - 1
            )
            previous = value
    digits = ""
    for number in numbers:
        *lower, top = map(int, reversed(f"{number:o}"))
        digits += "".join(f"{8 + each:x}" for each in lower) + str(top)
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", *pixels.shape[::-1], *words)


@pytest.mark.parametrize(
    "sent",
    [
        message("16UC1; png compressed ", png(MILLIMETRES)),
        message("16UC1; compressedDepth", bytes(12), png(MILLIMETRES)),
        message("16UC1; compressedDepth png", bytes(12), png(MILLIMETRES)),
    ],
)
def test_millimetres_are_exact(sent):
    assert np.array_equal(depth_of(sent), MILLIMETRES)


def test_metres_come_back_from_their_inverse():
    a, b = 100 * 101, 1 - 100 * 101 / 10
    inverse = np.array([[0, a / 2.5 + b, a / 0.5 + b]], np.uint16)
    sent = message("32FC1; compressedDepth png", struct.pack("<iff", 0, a, b), png(inverse))
    np.testing.assert_allclose(depth_of(sent), [[np.nan, 2.5, 0.5]], 1e-3)


@given(arrays(np.uint16, array_shapes(min_dims=2, max_dims=2), fill=st.just(0)))
def test_rvl_is_exact(pixels):
    sent = message("16UC1; compressedDepth rvl", bytes(12), rvl(pixels))
    assert np.array_equal(depth_of(sent), pixels)


@given(st.binary(max_size=30))
def test_damaged_rvl_gives_an_image_or_a_reason(junk):
    try:
        sent = message("16UC1; compressedDepth rvl", bytes(12), struct.pack("<II", 3, 2), junk)
        assert depth_of(sent).shape == (2, 3)
    except InputError as error:
        assert "damaged" in str(error)


def test_depth_that_jpeg_has_cut_to_8_bits_gives_no_range():
    data = cv2.imencode(".jpg", np.full((8, 8), 9, np.uint8))[1]
    with pytest.raises(InputError, match="compressedDepth"):
        depth_of(message("16UC1; jpeg compressed mono8", data))
