import argparse
import math
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recorded
from recorded import EPOCH_NS, boxes_of, camera_messages, first_box, read_csv, truth, write_bag
from rgbt_tracking.box import overlap
from rgbt_tracking.cli.track import parse_box
from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import compare, score
from rgbt_tracking.recordings.clips.clip import Clip


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return recorded.write_folders(tmp_path_factory.mktemp("clip"))


def test_a_row_and_a_picture_for_every_frame(rgbt, clip, tmp_path):
    out, video = tmp_path / "a.csv", tmp_path / "a.mp4"
    assert rgbt("track", clip, "--box", first_box(), "--out", out, "--video", video).status == 0
    header = "frame,stamp,id,state,x,y,w,h,confidence,color_weight,thermal_weight,"
    assert out.read_text().startswith(header)
    rows = read_csv(out)
    assert [int(row["frame"]) for row in rows] == list(range(12))
    assert [float(row["stamp"]) for row in rows] == pytest.approx(np.arange(12) / 30)
    assert boxes_of(rows)[0] == pytest.approx(parse_box(first_box()))
    assert overlap(boxes_of(rows), truth(12)).min() > 0.5
    assert all(float(row["color_weight"]) > 0 and row["azimuth"] == "" for row in rows)
    assert cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT) == 12
    assert sorted(tmp_path.iterdir()) == [out, video]


def test_the_siamese_network_is_a_setting(rgbt, clip, tmp_path):
    from tiny_network import write_network  # it skips the test where ONNX is missing

    track, trace = ("track", clip, "--box", first_box()), tmp_path / "trace.jsonl"
    refused = rgbt(*track, "--set", f"siamese.model={tmp_path}")
    assert refused.status and "nanotrack_backbone.onnx" in refused.err
    done = rgbt(*track, "--set", f"siamese.model={write_network(tmp_path)}", "--trace", trace)
    assert overlap(boxes_of(read_csv(done.out)), truth(12)).min() > 0.5
    assert '"network"' in trace.read_text()


def test_a_bag_gives_the_boxes_that_its_frames_do(rgbt, clip, tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages())
    rows, expected = (read_csv(rgbt("track", x, "--box", first_box()).out) for x in (bag, clip))
    assert boxes_of(rows) == pytest.approx(boxes_of(expected), abs=0.01)
    assert rows[1]["stamp"] == "1700000000.033333333"


def test_bearings_from_a_bag_into_a_bag(rgbt, tmp_path):
    info = ("/camera/color/camera_info", EPOCH_NS, recorded.info_message(focal=300.0))
    bag, out = write_bag(tmp_path / "bag", [info, *camera_messages()]), tmp_path / "tracks.mcap"
    options = "--start", 0.19, "--set", "target_height=1.8", "--bag", out
    rows = read_csv(rgbt("track", bag, "--box", first_box(6), *options).out)
    x, _, width, _ = boxes_of(rows)[0]
    assert float(rows[0]["azimuth"]) == pytest.approx(
        math.atan((160 - x - width / 2) / 300), abs=1e-4
    )

    from rosbags.highlevel import AnyReader

    with AnyReader([out]) as reader:  # by the definitions in the bag alone
        arrays = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
    assert len(arrays) == len(rows) == 6
    for array, row in zip(arrays, rows, strict=True):
        stamp, (track,) = array.header.stamp, array.tracks
        assert f"{stamp.sec}.{stamp.nanosec:09d}" == row["stamp"]
        assert (array.header.frame_id, array.image_width, track.range_valid) == (
            "optical",
            320,
            True,
        )
        expected = [float(row[name]) for name in ("x", "azimuth", "range")]
        assert [track.box.x, track.azimuth, track.range] == pytest.approx(expected, abs=1e-5)


def test_the_box_waits_for_a_colour_camera_that_starts_late(rgbt, tmp_path):
    messages = [
        each
        for each in camera_messages(range(36))
        if "boson" in each[0] or each[1] >= EPOCH_NS + 10**9
    ]
    rows = read_csv(
        rgbt("track", write_bag(tmp_path / "bag", messages), "--box", first_box(30)).out
    )
    assert (len(rows), rows[0]["stamp"]) == (6, "1700000001.000000000")


@pytest.mark.parametrize(("delay_ms", "ahead_s"), [(0, 0), (100, 0), (0, 500), (0, -500)])
def test_a_thermal_box_is_not_put_on_earlier_colour_frames(rgbt, tmp_path, delay_ms, ahead_s):
    messages = []
    for topic, received, message in camera_messages(range(18)):
        if "boson" not in topic:
            messages.append((topic, received, message))
        elif received >= EPOCH_NS + 3 * 10**8:
            message.header.stamp.sec += ahead_s
            messages.append((topic, received + delay_ms * 10**6, message))
    bag = write_bag(tmp_path / "bag", sorted(messages, key=lambda each: each[1]))
    rows = read_csv(rgbt("track", bag, "--box", first_box(9), "--box-camera", "thermal").out)
    assert (len(rows), rows[0]["stamp"]) == (9, "1700000000.300000000")


@pytest.mark.parametrize(("name", "option"), [("a.MP4", "--video"), ("a.mcap", "--bag")])
def test_a_csv_does_not_replace_a_video_or_a_bag(rgbt, clip, tmp_path, name, option):
    (tmp_path / name).write_text("kept")
    run = rgbt("track", clip, "--box", first_box(), "--out", tmp_path / name)
    assert (run.status, (tmp_path / name).read_text()) == (1, "kept")
    assert option in run.err


@pytest.mark.parametrize(("camera", "other"), [("color", "thermal"), ("thermal", "color")])
def test_one_camera(rgbt, clip, camera, other):
    for source in ([clip, "--camera", camera], [clip / camera]):
        run = rgbt("track", *source, "--box", first_box())
        assert float(read_csv(run.out)[-1][f"{other}_weight"]) == 0
        assert overlap(boxes_of(read_csv(run.out)), truth(12)).min() > 0.5
        assert run.err.count("\n") == 1


def test_the_box_can_come_from_a_config(rgbt, clip, tmp_path):
    (tmp_path / "a.yaml").write_text(f"initial_box: [{first_box()}]\nalgorithm: compressive_kalman")
    options = "--box", first_box(), "--algorithm", "compressive_kalman"
    configured = rgbt("track", clip, "--config", tmp_path / "a.yaml").out
    assert configured == rgbt("track", clip, *options).out != rgbt("track", clip, *options[:2]).out


def test_each_box_and_point_is_a_target_until_the_end(rgbt, clip):
    point = "{:.0f},{:.0f}".format(*recorded.moment(0)[1].center)
    starts = "--box", "200,20,30,30", "--point", point, "--box", "20,20,30,30"
    run = rgbt("track", clip, *starts, "--end", 0.1)
    rows = read_csv(run.out)
    assert [(int(row["frame"]), int(row["id"])) for row in rows] == [
        (frame, target) for frame in range(3) for target in (1, 2, 3)
    ]
    first, grown, last = boxes_of(rows[:3])
    assert (first[0], last[0]) == (200, 20) and overlap(grown, truth(1)[0]) > 0.3
    assert "3 frames and 3 targets" in run.err


def test_the_first_frame_is_written_at_its_own_size(rgbt, clip, tmp_path):
    run = rgbt("track", clip, "--first-frame", tmp_path / "a.png", "--start", 0.3)
    assert (run.status, run.out) == (0, "")
    same = (cv2.imread(str(tmp_path / "a.png")) == recorded.moment(9)[0].color).all(axis=2)
    assert 0.9 < same.mean() < 1


def test_a_box_over_the_edge_is_clipped(rgbt, clip):
    assert boxes_of(read_csv(rgbt("track", clip, "--box", "-5,10,45,40").out))[0, 0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere --box 1,1,20,20", "does not exist"),
        ("empty --box 1,1,20,20", "holds no recording"),
        ("text.mp4 --box 1,1,20,20", "not a video"),
        ("CLIP --box 1,1,20", "four numbers"),
        ("CLIP --box 1,1,20,nan", "four numbers"),
        ("CLIP --box 900,1,20,20", "outside"),
        ("CLIP --box 1,1,0,20", "box"),
        ("CLIP", "--box"),
        ("CLIP --point 1", "two numbers"),
        ("CLIP --point 900,9", "outside"),
        ("CLIP --box 1,1,20,20 --start 0.2 --end 0.1", "after --start"),
        ("CLIP --first-frame a.jpg", ".png"),
        ("CLIP --box 1,1,20,20 --start 9", "before --start"),
        ("CLIP --box 1,1,20,20 --config no.yaml", "no.yaml"),
        ("CLIP --box 1,1,20,20 --video no/a.mp4", "no/a.mp4"),
        ("CLIP --box 1,1,20,20 --video a.gif", "MP4"),
        ("CLIP --box 1,1,20,20 --classes person", "--detections"),
        ("CLIP --box 1,1,20,20 --video CLIP/color/a.mp4", "inside the input"),
        ("CLIP --box 1,1,20,20 --color-topic /a", "not a bag"),
        ("CLIP --box 1,1,20,20 --camera color --box-camera thermal", "thermal pixels"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(
    rgbt, clip, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISPLAY", "")
    monkeypatch.setenv("WAYLAND_DISPLAY", "")
    (tmp_path / "empty").mkdir()
    for name in ("text.mp4", "a.csv"):
        (tmp_path / name).write_text("kept")
    run = rgbt("track", *arguments.replace("CLIP", str(clip)).split(), "--out", "a.csv")
    assert run.status != 0
    (ours,) = (line for line in run.err.splitlines() if line[0] != "[")  # old FFmpeg adds one
    assert cause in ours
    assert (tmp_path / "a.csv").read_text() == "kept"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("text", ["1,2,30,40", "1 2 30 40", "[1, 2, 30.0, 4e1]", " (1;2;30;40) "])
def test_boxes_as_typed(text):
    assert parse_box(text) == (1, 2, 30, 40)


@given(st.text("0123456789,;.-e naif[]", max_size=20) | st.text(max_size=8))
def test_any_text_is_a_finite_box_or_refused(text):
    try:
        assert np.isfinite(parse_box(text)).all()
    except argparse.ArgumentTypeError as error:
        assert "four numbers" in str(error)


def test_help_loads_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "rgbt_tracking.cli.main", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "calibrate" in run.stdout
    assert not [name for name in ("numpy", "cv2", "rclpy") if name in run.stderr]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "algorithm"),
    [("layouts/RGBT234/elecbike3", "graph_struck"), ("paired/aftertree", "compressive_kalman")],
)
def test_success_on_real_footage(rgbt, footage, folder, algorithm):
    """The median of three starts, as a quarter of a pixel can decide a close crossing."""
    clip = Clip(footage / folder)
    labels, convention, successes = clip.labels(), CONVENTIONS[clip.layout], []
    for nudge in (-0.25, 0, 0.25):
        box = ",".join(map(str, labels[0, 0] + nudge))
        rows = read_csv(rgbt("track", clip.path, "--box", box, "--algorithm", algorithm).out)
        successes.append(score([compare(boxes_of(rows), labels, convention)], convention).success)
    assert np.median(successes) >= 0.6


def test_a_bags_rectified_topic_goes_by_its_projection(rgbt, tmp_path):
    info = recorded.info_message(focal=300.0)
    info.p[[0, 5]] = 150.0

    def azimuth(name):
        messages = [
            (topic.replace("color/image_raw", f"color/{name}"), *rest)
            for topic, *rest in recorded.camera_messages(range(2))
        ]
        described = ("/camera/color/camera_info", recorded.EPOCH_NS, info)
        bag = recorded.write_bag(tmp_path / name, [described, *messages])
        return float(recorded.read_csv(rgbt("track", bag, "--box=0,100,20,40").out)[0]["azimuth"])

    assert np.tan([azimuth("image_raw"), azimuth("image_rect")]) == pytest.approx([0.5, 1], 1e-4)
