import gzip
import struct

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.pixels import ThermalSettings

pytest.importorskip("cv_bridge")
messages = pytest.importorskip("sensor_msgs.msg")

PATCHES = np.array(
    [[(30, 30, 220), (30, 220, 30), (220, 30, 30), (30, 200, 240), (128, 128, 128)]], np.uint8
)
CHART = PATCHES.repeat(16, 0).repeat(160, 1)
HEAT = (29_315 + np.arange(120 * 160) % 1400).astype(np.uint16).reshape(120, 160)


def raw(samples, encoding, padding=0, big_endian=False):
    height, width = samples.shape[:2]
    ordered = samples.astype(samples.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(ordered.view(np.uint8).reshape(height, -1), ((0, 0), (0, padding)))
    if encoding == "nv24":  # a row of chroma is twice as long, and is padded at its end
        chroma = np.pad(samples[height // 3 :].reshape(height // 3, -1), ((0, 0), (0, 2 * padding)))
        rows[height // 3 :] = chroma.reshape(-1, rows.shape[1])
    message = messages.Image(width=width, encoding=encoding, step=rows.shape[1])
    message.height = height * 2 // {"nv12": 3, "nv21": 3, "nv24": 6}.get(encoding, 2)
    message.is_bigendian = int(big_endian)
    message.data.frombytes(rows.tobytes())
    return message


def compressed(data, label=""):
    message = messages.CompressedImage(format=label)
    message.data.frombytes(bytes(data))
    return message


def decoded(message, camera=Camera.COLOR, **thermal):
    return Decoder(camera, ThermalSettings(**thermal)).decode(message, 0.0).image


def chart_as(encoding):
    """Written from ROS's definitions and BT.601, without OpenCV's conversions."""
    planes = dict(zip("bgr", CHART.transpose(2, 0, 1).astype(float)), a=np.full((16, 800), 255.0))
    luma = 0.299 * planes["r"] + 0.587 * planes["g"] + 0.114 * planes["b"]
    y = 16 + luma * 219 / 255
    u, v = (128 + (planes[c] - luma) / k * 224 / 255 for c, k in (("b", 1.772), ("r", 1.402)))
    chroma = np.where(np.arange(800) % 2 == (encoding == "nv21"), u, v)
    family = encoding.rstrip("0123456789")
    if encoding == "nv24":
        samples = np.vstack([y, np.dstack([u, v]).reshape(-1, 800)])
    elif family == "nv":
        samples = np.vstack([y, chroma[::2]])
    elif encoding in ("yuv422", "uyvy", "yuv422_yuy2", "yuyv"):
        samples = np.dstack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma])
    elif family.startswith("bayer"):
        samples = np.empty((16, 800))
        for index, name in enumerate(family[-4:]):
            cells = np.s_[index // 2 :: 2, index % 2 :: 2]
            samples[cells] = planes[name][cells]
    else:
        samples = np.dstack([planes[name] for name in {"8UC": "bgr"}.get(family, family)])
    if encoding.endswith("16"):
        return samples.astype(np.uint16) * 257
    return samples.round().astype(np.uint8)


FAMILIES = ["rgb", "bgr", "rgba", "bgra", "bayer_rggb", "bayer_bggr", "bayer_gbrg", "bayer_grbg"]
ENCODINGS = [f"{family}{bits}" for family in FAMILIES for bits in (8, 16)]
ENCODINGS += ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24", "8UC3"]


def assert_is_chart(image, tolerance=2):
    assert (image.shape, image.dtype) == (CHART.shape, np.uint8)
    np.testing.assert_allclose(image[8, 80::160], PATCHES[0].astype(int), atol=tolerance)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (32, True), (3, False)])
def test_a_chart_has_the_same_colours_in_every_encoding(encoding, padding, big_endian):
    assert_is_chart(decoded(raw(chart_as(encoding), encoding, padding, big_endian)))


@pytest.mark.parametrize(
    ("samples", "encoding"),
    [(CHART.astype(np.uint16) * 4, "bgr16"), (CHART.astype(np.float32) / 255, "32FC3")],
)
def test_deep_colour_is_bright_whatever_range_it_fills(samples, encoding):
    assert_is_chart(decoded(raw(samples, encoding)))


@pytest.mark.parametrize("label", ["rgb8; jpeg compressed bgr8", "png", ""])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff"])
def test_compressed_colour_is_decoded_by_content(label, suffix):
    assert_is_chart(decoded(compressed(cv2.imencode(suffix, CHART)[1], label)), 4)


@pytest.mark.parametrize(
    ("label", "stored"),
    [
        ("rgb8; tiff compressed ", "rgb8"),
        ("rgba8; tiff compressed ", "rgba8"),
        ("rgb16; tiff compressed ", "rgb16"),
        ("bgr8; tiff compressed ", "bgr8"),
        ("rgb8; png compressed bgr8", "bgr8"),
        ("bgr8; png compressed rgb8", "rgb8"),
        ("bayer_rggb8; png compressed bgr8", "bgr8"),
    ],
)
def test_the_label_says_in_which_order_the_colours_were_stored(label, stored):
    data = cv2.imencode(f".{label.split()[1]}", chart_as(stored))[1]
    assert_is_chart(decoded(compressed(data, label)))


def test_a_mosaic_that_was_made_grey_is_not_demosaiced_again():
    data = cv2.imencode(".jpg", cv2.cvtColor(CHART, cv2.COLOR_BGR2GRAY))[1]
    image = decoded(compressed(data, "bayer_rggb8; jpeg compressed mono8"))
    assert np.array_equal(image, cv2.imdecode(data, cv2.IMREAD_UNCHANGED))


@pytest.mark.parametrize(("encoding", "step"), [("nv12", 1200), ("nv24", 2400)])
def test_a_step_that_counts_every_plane(encoding, step):
    message = raw(chart_as(encoding), encoding)
    message.step = step
    assert_is_chart(decoded(message))


def test_the_zstd_plugins_images():
    data = struct.pack("<IIBII", 120, 160, 0, 320, 6) + b"mono16" + gzip.compress(HEAT.tobytes())
    assert np.array_equal(decoded(compressed(data, "zstd"), Camera.THERMAL), HEAT)


def test_a_compressed_bayer_mosaic_is_demosaiced():
    data = cv2.imencode(".png", chart_as("bayer_grbg8"))[1]
    assert_is_chart(decoded(compressed(data, "bayer_grbg8; png compressed ")))


@pytest.mark.parametrize(
    ("samples", "encoding"),
    [
        (HEAT, "mono16"),
        (HEAT, "16UC1"),
        (-HEAT.astype(np.int16), "16SC1"),
        (HEAT.astype(np.float32) / 100, "32FC1"),
        (HEAT.astype(np.uint8), "mono8"),
    ],
)
@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (6, True), (1, False)])
def test_thermal_keeps_its_values(samples, encoding, padding, big_endian):
    image = decoded(raw(samples, encoding, padding, big_endian), Camera.THERMAL)
    assert image.dtype == samples.dtype and np.array_equal(image, samples)
    assert np.array_equal(cv2.flip(image, 0), samples[::-1])


@pytest.mark.parametrize("label", ["png", "16UC1; png compressed "])
def test_a_16_bit_png_is_exact(label):
    message = compressed(cv2.imencode(".png", HEAT)[1], label)
    assert np.array_equal(decoded(message, Camera.THERMAL), HEAT)


def test_a_stacked_frame_gives_its_data_half_or_its_picture_once_converted():
    data = cv2.resize(HEAT, (256, 192))
    stacked = np.vstack([np.full_like(data, 0x8040), data]).view(np.uint8).reshape(384, 256, 2)
    assert np.array_equal(decoded(raw(stacked, "yuv422_yuy2"), Camera.THERMAL, stacked=True), data)
    converted = raw(cv2.cvtColor(stacked, cv2.COLOR_YUV2RGB_YUY2), "rgb8")
    picture = decoded(converted, Camera.THERMAL, stacked=True)
    assert picture.shape == (192, 256) and picture.min() == picture.max()


def damaged(**fields):
    message = raw(CHART, "bgr8")
    for name, value in fields.items():
        setattr(message, name, value)
    return message


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (damaged(height=17), "takes 40800 bytes, and 38400 came"),
        (damaged(step=800), "step is 800"),
        (damaged(width=0), "empty"),
        (damaged(width=2**31), "past the limit"),
        (damaged(encoding="h264"), "unknown image encoding 'h264'"),
        (damaged(encoding="8UC2"), "2 channels"),
        (compressed(b"\0\0\0\1\x67\x42", "h264"), "h264 video"),
        (compressed(b"\0\0\0\1\x40\x01"), "hevc video"),
        (compressed(b"short", "zstd"), "cut short"),
        (compressed(b""), "not a JPEG, PNG or TIFF"),
        (compressed(cv2.imencode(".png", HEAT)[1][:60]), "cut short"),
        (compressed(b"\x89PNG" + bytes(12) + struct.pack(">II", 30_000, 30_000)), "past the limit"),
    ],
)
def test_a_bad_frame_is_counted_and_skipped(message, reason):
    decoder = Decoder(Camera.COLOR)
    assert decoder.decode(message, 0.0) is None
    assert decoder.bad == 1 and reason in decoder.last_error
    assert_is_chart(decoder.decode(raw(CHART, "bgr8"), 0.0).image)


DEPTHS = ["8U", "8S", "16U", "16S", "32S", "32F", "64F"]
any_encoding = st.sampled_from(ENCODINGS + [f"{d}C{n}" for d in DEPTHS for n in range(1, 6)])
small = st.integers(0, 9)


@pytest.mark.parametrize("camera", Camera)
@given(any_encoding, small, small, st.integers(0, 300), st.integers(0, 2700), st.booleans())
def test_any_message_gives_an_image_or_a_reason(camera, encoding, width, height, step, size, flag):
    message = messages.Image(width=width, height=height, step=step, encoding=encoding)
    message.is_bigendian = int(flag)
    message.data.frombytes(np.random.default_rng(size).bytes(2700 - size))
    decoder = Decoder(camera, ThermalSettings(telemetry=flag, stacked=size % 2 == 1))
    if frame := decoder.decode(message, 0.0):
        assert frame.image.size and frame.image.shape[2:] in ([(), (3,)], [()])[camera]
        assert camera == Camera.THERMAL or frame.image.dtype == np.uint8
    else:
        assert decoder.last_error
