"""Writes the simulated scene as the recordings that users bring."""

import csv
import itertools
from fractions import Fraction
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from rgbt_tracking.recordings.simulation import Scene

RATE = 30
EPOCH_NS = 1_700_000_000 * 10**9
TOPICS = "/camera/color/image_raw", "/boson/image_raw"


@cache
def scene(size=(320, 240)):
    return Scene(size, story=False)


def moment(index, size=(320, 240)):
    """The pair and the true box of a frame, from where the target walks fastest."""
    return scene(size).pair(5 + index / RATE), scene(size).box(5 + index / RATE)


def first_box(index=0, size=(320, 240)):
    return ",".join(f"{value:.1f}" for value in moment(index, size)[1])


def truth(count):
    return np.array([scene().box(5 + index / RATE) for index in range(count)])


def write_folders(folder, count=12, cameras=("color", "thermal"), name="{:05d}.png"):
    """A clip of frame folders. A camera named None is left out."""
    for camera, subfolder in enumerate(cameras):
        if subfolder:
            (folder / subfolder).mkdir(parents=True)
            for index in range(count):
                image = moment(index)[0].images[camera]
                cv2.imwrite(str(folder / subfolder / name.format(index + 1)), image)
    np.savetxt(folder / "groundtruth.txt", truth(count), "%.1f", ",")
    return folder


def write_video(path, images, rate=RATE, codec="mpeg4", pixels="yuv420p", times=None, **options):
    """`times` are in seconds, for a rate that varies."""
    av = pytest.importorskip("av")
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, {"qmax": "4", **options})
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base = (
            pixels,
            Fraction(1, 1000 if times else rate),
        )
        for index, image in enumerate(images):
            if not index:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else pixels)
            frame.pts = round(1000 * times[index]) if times else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def numbered(count):
    """Frames that spell their index in binary stripes, which survive compression."""
    for index in range(count):
        bits = np.unpackbits(np.uint8([index])) * np.uint8(255)
        yield np.tile(bits.repeat(16)[:, None], (32, 1, 3))


def number_of(image):
    return int(np.packbits(np.atleast_3d(image)[16, 8::16, 0] > 128)[0])


def video_packets(images, codec="libx264", **options):
    """Each packet's frame number and bytes, in the order that an encoder sends them."""
    av = pytest.importorskip("av")
    encoder = av.CodecContext.create(codec, "w")
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, RATE)
    encoder.options = ({"preset": "ultrafast"} if "x26" in codec else {}) | options
    encoder.thread_count = 1
    for index, image in enumerate(itertools.chain(images, [None])):
        frame = None
        if image is not None:
            if not index:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = index
        yield from ((p.pts, np.frombuffer(bytes(p), np.uint8)) for p in encoder.encode(frame))


def read_csv(source):
    text = source.read_text() if isinstance(source, Path) else source
    return list(csv.DictReader(text.splitlines()))


def boxes_of(rows):
    return np.array([[float(row[name]) for name in "xywh"] for row in rows])


def message_types(ros1=False):
    typesys = pytest.importorskip("rosbags.typesys")
    return typesys.get_typestore(typesys.Stores.ROS1_NOETIC if ros1 else typesys.Stores.ROS2_HUMBLE)


def header(stamp_ns, ros1=False):
    types = message_types(ros1).types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
    return types["std_msgs/msg/Header"](*[0] * ros1, stamp, "optical")


def image_message(image, stamp_ns, compressed=".png", ros1=False):
    """`compressed` is a file suffix, or None for raw pixels."""
    types = message_types(ros1).types
    if compressed:
        data = cv2.imencode(compressed, image)[1].ravel()
        return types["sensor_msgs/msg/CompressedImage"](
            header(stamp_ns, ros1), compressed[1:], data
        )
    encoding = "bgr8" if image.ndim == 3 else f"mono{8 * image.itemsize}"
    data = np.frombuffer(image.tobytes(), np.uint8)
    return types["sensor_msgs/msg/Image"](
        header(stamp_ns, ros1), *image.shape[:2], encoding, 0, image[0].nbytes, data
    )


def info_message(focal=300.0, ros1=False):
    """Of a 320x240 camera without distortion."""
    types = message_types(ros1).types
    matrix = np.array([[focal, 0, 159.5], [0, focal, 119.5], [0, 0, 1]])
    return types["sensor_msgs/msg/CameraInfo"](
        *(header(EPOCH_NS, ros1), 240, 320, "plumb_bob", np.zeros(5), matrix.ravel()),
        *(np.eye(3).ravel(), np.column_stack([matrix, np.zeros(3)]).ravel(), 0, 0),
        types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
    )


def camera_messages(indices=range(12), compressed=".png", ros1=False, size=(320, 240)):
    """Both cameras' (topic, receive time, message)."""
    for index in indices:
        stamp_ns = EPOCH_NS + index * 10**9 // RATE
        for camera, image in enumerate(moment(index, size)[0].images):
            suffix = ".png" if camera and compressed else compressed
            yield (
                TOPICS[camera] + "/compressed" * bool(compressed),
                stamp_ns + (camera + 1) * 10**6,
                image_message(image, stamp_ns, suffix, ros1),
            )


def write_bag(path, messages, storage="MCAP", compression=None, types=None):
    """`storage` is MCAP, SQLITE3 or ROS1; `compression` is rosbags' name for a mode or format."""
    types = types or message_types(storage == "ROS1")
    from rosbags import rosbag1, rosbag2

    if storage == "ROS1":
        writer, serialize = rosbag1.Writer(path), types.serialize_ros1
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        serialize = types.serialize_cdr
        if compression:
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, received_ns, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            writer.write(connections[topic], received_ns, serialize(message, kind))
    return path
