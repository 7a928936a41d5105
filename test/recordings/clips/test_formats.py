"""Videos, TIFFs and folders as cameras and data sets write them."""

import json
import sys

import cv2
import numpy as np
import pytest

from recorded import first_box, moment, number_of, numbered, write_video
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.pair import Camera

HEAT = [moment(index)[0].thermal for index in range(5)]


def lay_out(folder, listing):
    """Entry n is two frames that spell n: a video, a folder, or with `#`, loose files."""
    for image, entry in zip(numbered(20), listing.split()):
        if "#" in entry or entry.endswith("/"):
            for index in range(2):
                path = folder / (entry + "#.png" * entry.endswith("/")).replace("#", str(index))
                path.parent.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(path), image)
        else:
            write_video(folder / entry, [image] * 2)
    return folder


def entries_read(recording):
    return tuple(None if x is None else number_of(x) for x in next(recording.pairs()).images)


def test_16_bit_video_keeps_its_depth(tmp_path):
    frames = list(Clip(write_video(tmp_path / "a.mkv", HEAT, 30, "ffv1", "gray16le")).frames())
    assert frames[0].camera == Camera.THERMAL
    assert np.array_equal([frame.image for frame in frames], HEAT)


def test_10_bit_colour_has_the_same_colours(tmp_path):
    color = moment(0)[0].color
    frame = next(Clip(write_video(tmp_path / "a.mkv", [color], 30, "ffv1", "yuv444p10le")).frames())
    assert np.abs(frame.image - color.astype(int)).mean() < 2


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_varying_rate_keeps_its_times(tmp_path, suffix):
    times = [0, 0.03, 0.07, 0.1, 1.3, 1.4, 1.5]
    write_video(tmp_path / f"color{suffix}", numbered(7), codec="libx264", times=times)
    write_video(tmp_path / "thermal.mp4", numbered(20), rate=10)
    clip = Clip(tmp_path)
    assert [f.stamp_ns / 1e9 for f in clip.frames() if not f.camera] == pytest.approx(times)
    assert [pair.stamp for pair in clip.pairs()] == pytest.approx(times)
    assert [number_of(pair.thermal) for pair in clip.pairs()] == [0, 0, 1, 1, 13, 14, 15]
    part = Clip(tmp_path, None, Selection(Camera.COLOR, start=0.5, end=1.45))
    assert [number_of(frame.image) for frame in part.frames()] == [4, 5]


def test_a_cut_video_gives_what_is_whole(tmp_path):
    path = write_video(tmp_path / "a.mkv", numbered(200))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    numbers = [number_of(frame.image) for frame in Clip(path).frames()]
    assert len(numbers) > 50 and numbers[:-1] == list(range(len(numbers) - 1))


def test_every_page_of_a_tiff_is_a_frame(tmp_path):
    cv2.imwritemulti(str(tmp_path / "part1.tif"), [*HEAT[:3], HEAT[0][:20, :20].copy()])
    cv2.imwritemulti(str(tmp_path / "part2.tif"), HEAT[3:])
    assert np.array_equal([frame.image for frame in open_recording(tmp_path).frames()], HEAT)
    backward = open_recording(tmp_path / "part2.tif").pairs(range(1, -1, -1))
    assert np.array_equal([pair.thermal for pair in backward], HEAT[:2:-1])


@pytest.mark.parametrize(
    ("listing", "color", "thermal", "passed_over"),
    [
        ("color/ ir/", 0, 1, ""),
        ("LWIR/ RGB/ depth/", 1, 0, "depth"),
        ("img/", 0, None, ""),
        ("ir/", None, 0, ""),
        ("color.mp4 second.mp4", 0, None, "second.mp4"),
        ("visible.mp4 visible/ infrared/", 1, 2, "visible.mp4"),
        ("RGB.mp4 IR.mp4", 0, 1, ""),
        ("run_thermal.avi run_rgb.avi", 1, 0, ""),
        ("DJI_0007_W.MP4 DJI_0007_T.MP4 DJI_0007_Z.MP4", 0, 1, "DJI_0007_Z.MP4"),
        ("DJI_20240501101500_000#_V.JPG DJI_20240501101500_000#_T.JPG", 0, 1, ""),
        ("00#_rgb.png 00#_ir.png 00#_mask.png", 0, 1, "000_mask.png"),
        ("00#.png 00#_ir.png", 0, 1, ""),
        ("00#.png 00#_depth.png", 0, None, "000_depth.png"),
        ("flight.mp4", 0, None, ""),
    ],
)
def test_cameras_are_found_and_the_rest_is_named(
    tmp_path_factory, caplog, listing, color, thermal, passed_over
):
    clip = open_recording(lay_out(tmp_path_factory.mktemp("take"), listing))
    assert (len(clip), entries_read(clip)) == (2, (color, thermal))
    assert f"passing over {passed_over}" in caplog.text if passed_over else not caplog.text


@pytest.mark.parametrize("listing", ["a.mp4 b.mp4", "rgb_left/ rgb_right/ ir/", "cam0/ cam1/"])
def test_a_doubt_lists_the_candidates(tmp_path, listing):
    first, second = listing.replace("/", "").split()[:2]
    with pytest.raises(InputError, match=f"can't tell.*{first}, {second}"):
        open_recording(lay_out(tmp_path, listing))


def test_a_dji_video_brings_its_thermal_twin(tmp_path):
    names = ["101500_0001_T", "120001_0001_T", "120000_0001_W", "120100_0002_T"]
    lay_out(tmp_path, " ".join(f"DJI_20240501{name}.MP4" for name in names))
    assert entries_read(open_recording(tmp_path / f"DJI_20240501{names[2]}.MP4")) == (2, 1)
    assert entries_read(open_recording(tmp_path / f"DJI_20240501{names[3]}.MP4")) == (None, 3)


ANTI_UAV = json.dumps({"exist": [1, 0], "gt_rect": [[1, 2, 3, 4], []]})


@pytest.mark.parametrize(
    ("listing", "labels", "layout", "cameras"),
    [
        ("img/", {"groundtruth_rect.txt": "1,2,3,4\n0,0,0,0"}, "OTB", (0,)),
        (
            "img/",
            {"groundtruth_rect.1.txt": "", "groundtruth_rect.2.txt": "1 2 3 4\n0 0 0 0"},
            "OTB",
            (0,),
        ),
        ("color/ ir/", {"groundtruth.txt": "1,2,4,2,4,6,1,6\n0,0,0,0,0,0,0,0"}, "clips", (0, 1)),
        ("0000000#.jpg", {"groundtruth.txt": "1,2,3,4\n0,0,0,0"}, "clips", (0,)),
        ("visible.mp4 infrared.mp4", {"visible.json": ANTI_UAV}, "Anti-UAV", (0, 1)),
        ("00000#.jpg", {"IR_label.json": ANTI_UAV}, "Anti-UAV", (1,)),
    ],
)
def test_data_sets(tmp_path, listing, labels, layout, cameras):
    for name, text in labels.items():
        (lay_out(tmp_path / "car", listing) / name).write_text(text)
    (found,) = find_clips([tmp_path])
    assert (found.clip.layout.name, found.clip.cameras) == (layout, cameras)
    assert found.labels.tolist() == [[[1, 2, 3, 4], [0, 0, 0, 0]]]


@pytest.mark.parametrize(
    ("name", "said"), [("a.seq", "SEQ.*split_seqs"), ("a.CSQ", "CSQ.*exiftool")]
)
def test_flirs_recordings_are_named_with_a_way_to_convert_them(tmp_path, name, said):
    (tmp_path / name).write_bytes(b"FFF\0" + bytes(500))
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=said):
            open_recording(path)


def test_radiometric_jpegs_are_thermal_and_named(tmp_path, caplog):
    jpeg = cv2.imencode(".jpg", moment(0)[0].color)[1].tobytes()
    (tmp_path / "0001.jpg").write_bytes(jpeg[:2] + b"\xff\xe1\0\x0eFLIR\0\1\0\0FFF\0" + jpeg[2:])
    assert open_recording(tmp_path).cameras == (Camera.THERMAL,)
    assert "radiometric JPEG" in caplog.text and "exiftool" in caplog.text
    with pytest.raises(InputError, match="radiometric JPEG"):
        open_recording(tmp_path / "0001.jpg")


@pytest.mark.parametrize(("package", "name"), [("av", "a.mp4"), ("rosbags", "a.mcap")])
def test_what_needs_pip_says_so_in_one_line(rgbt, tmp_path, monkeypatch, package, name):
    for module in [each for each in sys.modules if each.startswith(f"{package}.")]:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setitem(sys.modules, package, None)
    for module in ("clips.video", "bags.bag", "bags.parts", "bags.storage"):
        monkeypatch.delitem(sys.modules, f"rgbt_tracking.recordings.{module}", raising=False)
    (tmp_path / name).write_bytes(bytes(9))
    run = rgbt("track", tmp_path / name, "--box", first_box())
    assert (run.status, run.err.count("\n")) == (1, 1) and f"pip install '{package}>=" in run.err
