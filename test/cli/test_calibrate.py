import cv2
import numpy as np
import pytest

from recorded import boxes_of, first_box, read_csv, truth, write_folders
from rgbt_tracking.box import overlap
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.pipeline.settings import PipelineSettings

PAIRS = ["70,50,10,10", "210,50,150,10", "70,150,10,110", "200,140,140,100"]
SHIFT = [1, 0, 60, 0, 1, 40, 0, 0, 1]


@pytest.fixture
def clip(tmp_path):
    """Its thermal camera sees only the colour's pixels from (60, 40) on."""
    folder = write_folders(tmp_path / "clip", 4)
    for path in (folder / "thermal").iterdir():
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[40:, 60:])
    return folder


def homography(path):
    return load_settings(PipelineSettings(), path).registration.homography


def test_it_writes_a_config_and_a_picture_that_satisfy_the_doctor(rgbt, clip, tmp_path):
    assert "px apart\n  fix: record some movement, run `rgbt calibrate" in rgbt("doctor", clip).out
    result = rgbt("calibrate", clip, "--out", tmp_path / "rig.yaml")
    assert result.status == 0 and "error 0." in result.out
    assert homography(tmp_path / "rig.yaml") == pytest.approx(SHIFT, rel=0.02, abs=0.01)
    assert cv2.imread(str(tmp_path / "rig.overlay.png")).std() > 10
    after = rgbt("doctor", clip, "--config", tmp_path / "rig.yaml").out
    assert "aligned to 0 colour px" in after and "Nothing is wrong" in after


def test_typed_pairs_and_a_spreadsheets_file_agree(rgbt, clip, tmp_path):
    text = "\r\n".join(["Color_x,color_y,thermal_x,thermal_y", *PAIRS, "", ""]).replace(",", ";")
    (tmp_path / "points.csv").write_bytes(text.encode("utf-8-sig"))
    rgbt("calibrate", clip, "--out", tmp_path / "a.yaml", "--points", tmp_path / "points.csv")
    rgbt("calibrate", clip, "--out", tmp_path / "b.yaml", *(f"--pair={pair}" for pair in PAIRS))
    for name in ("a.yaml", "b.yaml"):
        np.testing.assert_allclose(homography(tmp_path / name), SHIFT, atol=1e-5)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Color X;Color Y;Thermal X;Thermal Y", "{0},0;{1},0;{2},0;{3},0"),
        ("thermal_x,thermal_y,color_x,color_y", "{2},{3},{0},{1}"),
        ("Rig 2\n\nwhat,RGB x (px),RGB y (px),x_ir,y_ir,notes", 'lamp,{0},{1},{2},{3},"far, dim"'),
    ],
)
def test_points_are_read_by_their_headings(rgbt, clip, tmp_path, header, row):
    lines = [header, *(row.format(*pair.split(",")) for pair in PAIRS)]
    (tmp_path / "points.csv").write_text("\n".join(lines))
    rgbt("calibrate", clip, "--out", tmp_path / "a.yaml", "--points", tmp_path / "points.csv")
    np.testing.assert_allclose(homography(tmp_path / "a.yaml"), SHIFT, atol=1e-5)


def test_a_mirrored_camera_tracks_once_it_is_calibrated(rgbt, tmp_path):
    clip, rig = write_folders(tmp_path / "clip"), tmp_path / "rig.yaml"
    for path in (clip / "thermal").iterdir():
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[:, ::-1])
    pairs = (f"--pair={x},{y},{320 - x},{y}" for x, y in ((20, 20), (300, 30), (100, 200)))
    assert "mirrored left to right" in rgbt("calibrate", clip, "--out", rig, *pairs).out
    rows = read_csv(rgbt("track", clip, "--config", rig, "--box", first_box()).out)
    assert overlap(boxes_of(rows), truth(12)).min() > 0.5
    assert float(rows[-1]["thermal_weight"]) > 0.2


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--pair=1,2,3"], "CX,CY,TX,TY"),
        (["--pair=1,2,3,4"], "point pairs, not 1"),
        (["--camera=color"], "both cameras"),
        (["--picture=x.jpg"], ".png"),
        (["--click"], "--points"),
    ],
)
def test_a_refusal_is_one_line_and_keeps_the_old_file(rgbt, clip, monkeypatch, arguments, reason):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    out = clip.parent / "rig.yaml"
    out.write_text("old")
    result = rgbt("calibrate", clip, "--out", out, *arguments)
    assert result.status and reason in result.err and result.err.count("\n") == 1
    assert out.read_text() == "old" and not out.with_suffix(".overlay.png").exists()


def test_the_points_file_is_never_overwritten(rgbt, clip, tmp_path):
    points = tmp_path / "points.txt"
    points.write_text("\n".join(PAIRS))
    assert "over the input" in rgbt("calibrate", clip, "--out", points, "--points", points).err
