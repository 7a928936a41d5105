import cv2
import numpy as np
import pytest

from recorded import moment, number_of, numbered, write_folders, write_video
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips import video as video_module
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.layouts import layout_of
from rgbt_tracking.recordings.clips.streams import in_natural_order
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.pair import Camera


def test_frames_come_in_numeric_order_at_their_own_depth(tmp_path):
    write_folders(tmp_path, cameras=("Color", "THERMAL"), name="img{}.PNG")
    (tmp_path / "Color" / "._img1.PNG").write_text("left by macOS")
    (tmp_path / "Color" / "Thumbs.db").write_text("left by Windows")
    pairs = list(Clip(tmp_path).pairs())
    assert len(pairs) == 12
    for index, pair in enumerate(pairs):
        assert np.array_equal(pair.color, moment(index)[0].color)
        assert np.array_equal(pair.thermal, moment(index)[0].thermal)
        assert pair.stamp == pytest.approx(index / 30)


def test_names_that_are_stamps():
    names = ["9.5.png", "10.125.png", "10.25.png", "1700000000000000001.png"]
    assert in_natural_order(reversed(names)) == names


@pytest.mark.parametrize("indices", [range(200), range(130, 200, 3), range(199, -1, -2)])
@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts", ".h264"])
def test_a_video_in_any_direction(tmp_path, monkeypatch, indices, suffix):
    monkeypatch.setattr(video_module, "_REWIND_BYTES", 2**18)
    video = write_video(tmp_path / f"12:30{suffix}", numbered(200), codec="libx264", g="25", bf="2")
    pairs = list(Clip(video).pairs(indices))
    assert [number_of(pair.color) for pair in pairs] == list(indices)
    assert np.diff([pair.stamp for pair in pairs]) == pytest.approx(abs(indices.step) / 30)


def test_videos_at_different_rates(tmp_path):
    write_video(tmp_path / "color.mp4", numbered(30))
    write_video(tmp_path / "thermal.mp4", numbered(10), rate=10)
    clip = Clip(tmp_path)
    pair = list(clip.pairs())[7]
    assert (number_of(pair.thermal), pair.thermal_lag) == (2, pytest.approx(1 / 30))
    stamps = [frame.stamp_ns for frame in clip.frames()]
    assert (len(stamps), stamps) == (clip.frame_count, sorted(stamps))


def test_start_rate_and_camera(tmp_path):
    video = write_video(tmp_path / "flight.mp4", numbered(20))
    frames = list(open_recording(video, None, Selection(Camera.THERMAL, 1.5, 10)).frames())
    assert [number_of(frame.image) for frame in frames] == [15, 16, 17, 18, 19]
    assert (frames[0].camera, frames[0].stamp_ns) == (Camera.THERMAL, 1_500_000_000)


def test_a_damaged_frame_is_named_and_skipped(tmp_path, caplog):
    write_folders(tmp_path, 3)
    (tmp_path / "thermal" / "00002.png").write_bytes(b"")
    assert [pair.thermal is None for pair in Clip(tmp_path).pairs()] == [False, True, False]
    assert "00002.png" in caplog.text


@pytest.mark.parametrize("name", ["{}.png", "{}.tif", "{}.bmp"])
def test_a_frame_that_cannot_be_opened_is_named_and_skipped(tmp_path, caplog, name):
    frame = write_folders(tmp_path, 3, name=name) / "color" / name.format(2)
    frame.unlink()
    frame.symlink_to("gone")
    assert [pair.color is None for pair in Clip(tmp_path).pairs()] == [False, True, False]
    assert frame.name in caplog.text


def test_a_frame_that_cannot_be_converted_is_named_and_skipped(tmp_path, caplog):
    write_folders(tmp_path, 3, name="{}.tif")
    cv2.imwrite(str(tmp_path / "thermal" / "2.tif"), np.zeros((240, 320, 3), np.float64))
    assert [pair.thermal is None for pair in Clip(tmp_path).pairs()] == [False, True, False]
    # OpenCV 4.5 refuses the file itself, and later ones only its pixels.
    assert "skipped frame 1" in caplog.text or "2.tif" in caplog.text


def test_a_missing_frame_would_shift_the_pairs(tmp_path):
    (write_folders(tmp_path, 3) / "thermal" / "00002.png").unlink()
    with pytest.raises(InputError, match="3 colour and 2 thermal"):
        Clip(tmp_path)


def test_a_missing_label_would_shift_the_others(tmp_path):
    (write_folders(tmp_path, 3) / "groundtruth.txt").write_text("1,2,3,4\n\n1,2,3,4\n")
    with pytest.raises(InputError, match="2 rows where 3 frames"):
        Clip(tmp_path).labels()


@pytest.mark.parametrize(
    ("folder", "entries", "layout"),
    [
        ("a", "v/ i/ groundTruth_v.txt init.txt", "GTOT"),
        ("a", "visible/ infrared/ visible.txt infrared.txt init.txt", "RGBT234"),
        ("a", "visible/ infrared/ init.txt", "RGBT210"),
        ("RGB_T210/a", "visible/ infrared/ visible.txt init.txt", "RGBT210"),
        ("LasHeR/testingset/a", "visible/ infrared/ visible.txt init.txt", "LasHeR"),
        ("LasHeR/RGB-T234/a", "visible/ infrared/ visible.txt init.txt", "RGBT234"),
        ("a", "rgb/ ir/ rgb.txt ir.txt", "VTUAV"),
    ],
)
def test_layouts(tmp_path, folder, entries, layout):
    (tmp_path / folder).mkdir(parents=True)
    for entry in entries.split():
        path = tmp_path / folder / entry
        path.mkdir() if entry.endswith("/") else path.touch()
    assert layout_of(tmp_path / folder).name == layout


def test_vtuav_labels_every_tenth_frame(tmp_path):
    (tmp_path / "rgb").mkdir()
    for index, image in enumerate(numbered(21)):
        cv2.imwrite(str(tmp_path / "rgb" / f"{index:06d}.bmp"), image)
    (tmp_path / "rgb.txt").write_text("1 1 5 5\n2 2 5 5\n3 3 5 5\n")
    clip = Clip(tmp_path)
    assert np.flatnonzero(np.isfinite(clip.labels()[0, :, 0])).tolist() == [0, 10, 20]
    assert [number_of(pair.color) for pair in clip.pairs()] == list(range(21))


def test_real_gtot_labels_are_corners(footage):
    clip = Clip(footage / "layouts/GTOT/Quarreling")
    assert clip.labels()[0, 0].tolist() == [199, 108, 17, 45]
    assert next(clip.pairs()).thermal.ndim == 2
