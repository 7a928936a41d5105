import dataclasses
import itertools
import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

from recorded import (
    EPOCH_NS,
    TOPICS,
    camera_messages,
    image_message,
    info_message,
    message_types,
    moment,
    write_bag,
)
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Depth, Info, Selection, Transforms
from rgbt_tracking.recordings.replay import replay
from rgbt_tracking.rig.pair import Camera


def assert_scene(path, indices=range(12), selection=None):
    frames = list(open_recording(path, None, selection).frames())
    assert len(frames) == 2 * len(indices)
    for frame, (index, camera) in zip(frames, itertools.product(indices, Camera), strict=True):
        assert (frame.camera, frame.stamp_ns) == (camera, EPOCH_NS + index * 10**9 // 30)
        assert np.array_equal(frame.image, moment(index)[0].images[camera])


def storage_file(bag):
    return next(path for path in bag.iterdir() if path.name != "metadata.yaml")


def cut(path, share=0.6, zeros=0):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))] + bytes(zeros))


def split_bag(folder, storage="MCAP", compression=None):
    folder.mkdir()
    for number, indices in zip((2, 9, 10), (range(4), range(4, 8), range(8, 12)), strict=True):
        part = folder.with_name(f"run_{number}")
        write_bag(part, camera_messages(indices), storage, compression)
        shutil.move(storage_file(part), folder)
    return folder


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *itertools.product(["MCAP", "SQLITE3"], [None, "FILE", "MESSAGE"]),
        ("MCAP", "STORAGE"),
    ],
)
def test_ros2_with_and_without_metadata(tmp_path, storage, compression):
    bag = write_bag(tmp_path / "bag", camera_messages(), storage, compression)
    assert_scene(bag)
    (bag / "metadata.yaml").unlink()
    assert_scene(bag)
    assert_scene(storage_file(bag))


def test_humble_has_no_message_definitions(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages(), "SQLITE3")
    with closing(sqlite3.connect(storage_file(bag))) as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
        )
    assert_scene(bag)


@pytest.mark.parametrize("compression", [None, "LZ4"])
def test_ros1(tmp_path, compression):
    info = ("camera/color/camera_info", EPOCH_NS, info_message(ros1=True))
    bag = write_bag(tmp_path / "a.bag", [info, *camera_messages(ros1=True)], "ROS1", compression)
    assert_scene(bag)
    event = next(open_recording(bag).events())
    assert (event.camera, event.message.k[0]) == (Camera.COLOR, 300)


@pytest.mark.parametrize(("storage", "compression"), [("MCAP", None), ("SQLITE3", "FILE")])
def test_split(tmp_path, storage, compression):
    bag = split_bag(tmp_path / "bag", storage, compression)
    assert_scene(bag)
    assert_scene(bag, range(6, 12), Selection(start=0.19))


def test_a_part_without_images_still_counts(tmp_path):
    bag = split_bag(tmp_path / "bag")
    types = message_types().types
    early = ("/tf_static", EPOCH_NS - 10**9, types["tf2_msgs/msg/TFMessage"]([]))
    shutil.move(storage_file(write_bag(tmp_path / "run_0", [early])), bag)
    assert isinstance(next(open_recording(bag).events()), Transforms)
    assert_scene(bag, range(6, 12), Selection(start=1.19))


def test_another_file_among_the_parts_is_left_out(tmp_path):
    bag = split_bag(tmp_path / "bag")
    message = message_types().types["std_msgs/msg/Bool"](True)
    other = write_bag(tmp_path / "other", [("/a", EPOCH_NS - 9 * 10**9, message)])
    shutil.move(storage_file(other), bag / "tracks.mcap")
    assert_scene(bag, range(6, 12), Selection(start=0.19))


def test_a_rate_is_refused_and_not_ignored(tmp_path):
    with pytest.raises(InputError, match="--speed"):
        open_recording(split_bag(tmp_path / "bag"), None, Selection(rate=2))


def test_two_bags_in_one_folder_are_not_joined(tmp_path):
    for name in ("a.bag", "b.bag"):
        write_bag(tmp_path / name, camera_messages([0, 90], ros1=True), "ROS1")
    with pytest.raises(InputError, match="two bags"):
        open_recording(tmp_path)


@pytest.mark.parametrize(
    ("storage", "compression", "zeros"),
    [
        *itertools.product(["MCAP", "SQLITE3"], [None, "FILE"], [0]),
        *itertools.product(["MCAP"], ["STORAGE"], [0, 2**21]),
    ],
)
def test_a_cut_bag_gives_what_is_whole(tmp_path, caplog, storage, compression, zeros):
    bag = write_bag(tmp_path / "bag", camera_messages(range(30)), storage, compression)
    cut(storage_file(bag), zeros=zeros)
    colors = list(open_recording(bag, None, Selection(Camera.COLOR)).frames())
    assert 10 <= len(colors) <= 19
    for index, frame in enumerate(colors):
        assert np.array_equal(frame.image, moment(index)[0].color)
    assert "cut short" in caplog.text


def test_a_cut_ros1_bag_names_its_repair(tmp_path):
    bag = write_bag(tmp_path / "a.bag", camera_messages(ros1=True), "ROS1")
    cut(bag)
    with pytest.raises(InputError, match="rosbag reindex"):
        open_recording(bag)


def test_messages_left_in_sqlites_log_are_not_lost_silently(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages(), "SQLITE3")
    with closing(sqlite3.connect(storage_file(bag))) as recorder:
        recorder.executescript("PRAGMA journal_mode = WAL; DELETE FROM messages WHERE id = 1;")
        with pytest.raises(InputError, match="wal_checkpoint"):
            open_recording(bag)


def test_the_whole_parts_of_a_cut_split_bag_are_read(tmp_path, caplog):
    bag = split_bag(tmp_path / "bag", "SQLITE3")
    cut(bag / "run_10.db3", share=0)
    assert_scene(bag, range(8))
    assert "run_10.db3" in caplog.text


def test_a_bad_frame_is_counted_and_skipped(tmp_path):
    messages = list(camera_messages(range(3)))
    messages[2][2].data = messages[2][2].data[:100]
    recording = open_recording(write_bag(tmp_path / "bag", messages))
    assert len(list(recording.frames())) == 5
    assert [decoder.bad for decoder in recording.decoders] == [1, 0]


def test_raw_images_depth_and_an_info_from_before_the_start(tmp_path):
    pytest.importorskip("cv_bridge")
    late_ns = EPOCH_NS + 10**9
    depth = image_message(np.full((240, 320), 2500, np.uint16), late_ns, None)
    messages = [
        (TOPICS[0].replace("image_raw", "camera_info"), EPOCH_NS, info_message()),
        *camera_messages(compressed=None),
        ("/camera/depth/image_rect_raw", late_ns, depth),
        ("/camera/aligned_depth_to_color/image_raw", late_ns, depth),
    ]
    bag = write_bag(tmp_path / "bag", messages)
    assert_scene(bag)
    events = list(open_recording(bag, None, Selection(start=0.9)).events())
    assert [type(event) for event in events] == [Info, Depth]
    assert (events[1].stamp_ns, events[1].image[0, 0]) == (late_ns, 2500)


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_memory_does_not_grow_with_the_bag(tmp_path, storage):
    def peak(count):
        bag = write_bag(tmp_path / f"bag{count}", camera_messages(range(count)), storage)
        tracemalloc.start()
        try:
            assert sum(1 for _ in open_recording(bag).frames()) == 2 * count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(90) < peak(15) + 2**21  # the longer bag is 15 MB larger


def test_compressed_depth_is_read_and_other_streams_are_named(tmp_path, caplog):
    depth = image_message(np.full((240, 320), 2500, np.uint16), EPOCH_NS)
    packed = dataclasses.replace(
        depth, format="16UC1; compressedDepth", data=np.pad(depth.data, (12, 0))
    )
    messages = [
        ("/camera/aligned_depth_to_color/image_raw/compressedDepth", EPOCH_NS, packed),
        ("/camera/depth/image_rect_raw/compressed", EPOCH_NS, depth),
        *camera_messages(range(1)),
    ]
    bag = write_bag(tmp_path / "bag", messages)
    for selection, unused in (
        (None, "depth/image_rect_raw/compressed"),
        (Selection(depth_topic="camera/depth/image_rect_raw"), "aligned_depth_to_color"),
    ):
        (event,) = (e for e in open_recording(bag, None, selection).events() if type(e) is Depth)
        assert event.image[0, 0] == 2500 and f"passing over /camera/{unused}" in caplog.text


@pytest.mark.parametrize(("missing", "is_step"), [(0, True), (30, False)])
def test_a_step_of_the_recorders_clock_is_told_from_an_outage(tmp_path, missing, is_step):
    def after_the_gap():
        for topic, received_ns, message in camera_messages(range(12 + missing, 16 + missing), None):
            message.header.stamp.sec += 7200 * is_step
            yield topic, received_ns + 7200 * is_step * 10**9, message

    bag = write_bag(tmp_path / "bag", [*camera_messages(compressed=None), *after_the_gap()])
    pipeline = Pipeline()
    stamps = [report.pair.stamp for report, _ in replay(open_recording(bag).events(), pipeline)]
    assert np.diff(stamps).max() == pytest.approx((missing + 1) / 30, abs=1e-3)
    assert (len(stamps), pipeline.pairer.steps) == (16, is_step)
