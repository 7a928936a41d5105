"""Cameras that were recorded as video packets."""

import sqlite3
from contextlib import closing

import pytest

import recorded
from recorded import EPOCH_NS, number_of, numbered, video_packets
from rgbt_tracking.box import overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Selection

FFMPEG, FOXGLOVE = (
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "foxglove_msgs/msg/CompressedVideo",
)
IMAGE, THEORA = "sensor_msgs/msg/CompressedImage", "theora_image_transport/msg/Packet"
DEFINITIONS = {
    FFMPEG: "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
    "uint8 flags\nbool is_bigendian\nuint8[] data",
    FOXGLOVE: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format",
    THEORA: "std_msgs/Header header\nuint8[] data",
}
QUIET = {"x265-params": "log-level=none:pools=none"}


def stamp_ns(index, rate=30):
    return EPOCH_NS + index * 10**9 // rate


def bag_of(path, packets, kind=FFMPEG, label="h264", others=(), storage="MCAP", rate=30):
    types, typesys = recorded.message_types(), pytest.importorskip("rosbags.typesys")
    if kind in DEFINITIONS:
        types.register(typesys.get_types_from_msg(DEFINITIONS[kind], kind))
    messages = []
    for sent, (index, data) in enumerate(packets):
        header = recorded.header(stamp_ns(index, rate))
        fields = {
            FFMPEG: (header, 0, 0, label, index, 0, False, data),
            FOXGLOVE: (header.stamp, header.frame_id, data, label),
            IMAGE: (header, label, data),
            THEORA: (header, data),
        }
        messages.append(
            ("/camera/image_raw/h264", stamp_ns(sent, rate), types.types[kind](*fields[kind]))
        )
    messages = sorted([*messages, *others], key=lambda each: each[1])
    return recorded.write_bag(path, messages, storage, types=types)


def assert_frames(recording, indices, rate=30):
    frames = [(number_of(f.image), f.stamp_ns, f.frame_id) for f in recording.frames()]
    assert frames == [(index, stamp_ns(index, rate), "optical") for index in indices]


@pytest.mark.parametrize(
    ("kind", "label", "codec", "options"),
    [
        (FFMPEG, "libx264", "libx264", {"bf": "2"}),
        (FFMPEG, "hevc;yuv420p;bgr8;rgb8", "libx265", QUIET),
        (FOXGLOVE, "h265", "libx265", QUIET),
        (FOXGLOVE, "vp9", "libvpx-vp9", {}),
        (IMAGE, "h264", "libx264", {}),
        (IMAGE, "", "libx265", QUIET),
    ],
)
def test_every_frame_comes_with_its_own_stamp(tmp_path, kind, label, codec, options):
    bag = bag_of(tmp_path / "bag", video_packets(numbered(12), codec, **options), kind, label)
    assert_frames(open_recording(bag), range(12))


@pytest.mark.parametrize("kind", [FFMPEG, FOXGLOVE])
def test_humbles_bags_have_no_definitions(tmp_path, kind):
    bag = bag_of(tmp_path / "bag", video_packets(numbered(3)), kind, storage="SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version=3;"
        )
    assert_frames(open_recording(bag), range(3))


@pytest.mark.parametrize(("start", "end"), [(3, 5), (17, 19)])
def test_a_start_between_key_frames_is_exact(tmp_path, start, end):
    bag = bag_of(tmp_path / "bag", video_packets(numbered(100), g="20"), rate=5)
    recording = open_recording(bag, None, Selection(start=start, end=end))
    assert_frames(recording, range(5 * start, 5 * end), rate=5)
    assert recording.decoders[0].bad == 0


@pytest.mark.parametrize(("codec", "options"), [("libx264", {}), ("libx265", QUIET)])
def test_packets_before_the_first_key_frame_are_counted(tmp_path, codec, options):
    packets = list(video_packets(numbered(20), codec, g="10", tune="zerolatency", **options))[4:]
    recording = open_recording(bag_of(tmp_path / "bag", packets, label=codec))
    assert_frames(recording, range(10, 20))
    assert recording.decoders[0].bad == 6 and "key frame" in recording.decoders[0].last_error


def test_h264_colour_is_tracked_beside_raw_thermal(rgbt, tmp_path):
    thermal = [each for each in recorded.camera_messages(compressed=None) if "boson" in each[0]]
    packets = video_packets(recorded.moment(index)[0].color for index in range(12))
    run = rgbt(
        "track", bag_of(tmp_path / "bag", packets, others=thermal), "--box", recorded.first_box()
    )
    rows = recorded.read_csv(run.out)
    assert overlap(recorded.boxes_of(rows), recorded.truth(12)).min() > 0.5
    assert float(rows[-1]["color_weight"]) > 0.1 and rows[-1]["color_health"] == "OK"


@pytest.mark.parametrize(
    ("kind", "said"), [(THEORA, "Theora.*republish"), (FFMPEG, "'cfhd' video")]
)
def test_video_that_cant_be_read_is_not_passed_over(tmp_path, kind, said):
    thermal = [each for each in recorded.camera_messages(range(1)) if "boson" in each[0]]
    junk = [(0, recorded.np.ones(9, "uint8"))]
    with pytest.raises(InputError, match=said):
        open_recording(bag_of(tmp_path / "bag", junk, kind, "cfhd", thermal))
