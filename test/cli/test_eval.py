import json
import shutil

import cv2
import numpy as np
import pytest

from recorded import truth, write_folders
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.runs import plan_runs
from rgbt_tracking.rig.pair import Camera


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folders(tmp_path / "set" / "car", 12)
    write_folders(tmp_path / "set" / "red_car", 8, cameras=(None, "thermal"))
    return tmp_path / "set"


def scores(out="eval_results"):
    with open(f"{out}/scores.json") as file:
        return json.load(file)["clips"]


def test_table_plots_and_result_files(rgbt, dataset, tmp_path):
    (dataset / "car" / "occlusion.tag").write_text("0\n" * 9 + "1\n" * 3)
    run = rgbt("eval", dataset, "--jobs", 1)
    ours = scores()["graph_struck"]
    assert run.status == 0
    assert ours["overall"]["success"] > 0.6
    assert f"{ours['overall']['success']:.3f}" in run.out
    assert "of TRACKING frames are on the target" in run.out
    assert ours["attributes"]["occlusion"]["frames"] == 3
    for kind in ("success", "precision"):
        assert cv2.imread(f"eval_results/clips_{kind}.png").std() > 10
    assert np.loadtxt("eval_results/graph_struck/red_car.txt", delimiter=",").shape == (8, 4)

    rgbt("eval", dataset, "--jobs", 2, "--out", "again", "--compare", "eval_results/graph_struck")
    curves = [each["overall"]["success_curve"] for each in scores("again").values()]
    assert curves == [ours["overall"]["success_curve"]] * 2


def test_other_trackers_files(rgbt, dataset, tmp_path):
    (tmp_path / "$peer_{$").mkdir()
    for name, count in (("car", 12), ("red_car", 8)):
        x, y, width, height = np.loadtxt(dataset / name / "groundtruth.txt", delimiter=",").T
        corners = np.column_stack([x, y, x + width, y, x + width, y + height, x, y + height])
        corners[count - 1] = np.nan
        np.savetxt(tmp_path / "$peer_{$" / f"SGT_{name}.txt", corners)
    assert rgbt("eval", dataset, "--compare", "$peer_{$", "--no-run").status == 0
    theirs = scores()["$peer_{$"]["overall"]
    assert theirs["success"] > 0.93
    assert theirs["tracking_on_target"] is None


def test_camera_algorithm_and_more_runs(rgbt, dataset):
    more = "--starts", 2, "--backward", "--step", 1, 3, "--jobs", 1
    run = rgbt("eval", dataset, "--camera", "color", "--algorithm", "compressive_kalman", *more)
    ours = scores()["compressive_kalman_color"]
    assert (run.status, list(ours["clips"]), ours["runs"]) == (0, ["car"], 8)
    assert len(ours["kinds"]) == 5
    assert all(kind["success"] > 0.5 for kind in ours["kinds"].values())


def test_runs_start_only_where_there_is_a_box(dataset):
    labels = truth(12)
    labels[[0, 6, 7]], labels[11] = np.nan, 0
    np.savetxt(dataset / "car" / "groundtruth.txt", labels)
    runs = plan_runs(find_clips([dataset / "car"])[0], starts=2, backward=True)
    assert [(run.frames, run.plain) for run in runs] == [
        (range(1, 12), True),
        (range(5, 12), False),
        (range(10, -1, -1), False),
        (range(4, -1, -1), False),
    ]


def test_clips_of_one_name_are_kept_apart(dataset):
    shutil.copytree(dataset / "car", dataset / "night" / "car")
    assert [each.name for each in find_clips([dataset])] == ["set_car", "night_car", "red_car"]


def test_a_refused_box_costs_only_its_clip(rgbt, dataset):
    np.savetxt(dataset / "red_car" / "groundtruth.txt", [[900, 900, 20, 20], *truth(7)])
    run = rgbt("eval", dataset, "--jobs", 1)
    assert (run.status, "red_car fails from frame 0" in run.err) == (0, True)
    assert scores()["graph_struck"]["clips"]["car"]["success"] > 0.6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "does not exist"),
        ("peer", "no labelled clip"),
        ("set --no-run", "--compare"),
        ("set --compare peer", "no result file for car"),
        ("set/red_car --compare peer", "2 boxes"),
        ("set/red_car --camera color", "has that camera"),
        ("set --attributes peer", "attr_txt"),
        ("set --jobs 0", "whole number"),
        ("set --set algoritm=x", "did you mean algorithm"),
    ],
)
def test_mistakes_get_one_line(rgbt, dataset, tmp_path, arguments, cause):
    (tmp_path / "peer").mkdir()
    (tmp_path / "peer" / "red_car.txt").write_text("1,2,3,4\n" * 2)
    (tmp_path / "peer" / "bus.txt").write_text("1,2,3,4\n")
    run = rgbt("eval", *arguments.split())
    assert run.status != 0
    assert cause in run.err
    assert run.err.count("\n") == 1
    assert not (tmp_path / "eval_results").exists()


def test_results_never_replace_those_they_are_compared_with(rgbt, dataset, tmp_path):
    (tmp_path / "graph_struck").mkdir()
    (tmp_path / "graph_struck" / "red_car.txt").write_text("1,2,3,4\n" * 8)
    run = rgbt("eval", dataset / "red_car", "--out", ".", "--compare", "graph_struck")
    assert "would write over" in run.err
    assert (tmp_path / "graph_struck" / "red_car.txt").read_text() == "1,2,3,4\n" * 8


@pytest.fixture
def two_sizes(dataset):
    """Its thermal images are half as large as its colour images and `groundtruth.txt`."""
    for path in (dataset / "car" / "thermal").iterdir():
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        cv2.imwrite(str(path), cv2.resize(image, None, fx=0.5, fy=0.5))
    return dataset / "car"


def test_labels_in_another_cameras_pixels_are_refused(rgbt, two_sizes):
    run = rgbt("eval", two_sizes, "--camera", "thermal")
    assert (run.status, "no labels in thermal pixels" in run.err) == (1, True)
    (two_sizes / "groundtruth.txt").rename(two_sizes / "groundtruth_thermal.txt")
    run = rgbt("eval", two_sizes)
    assert (run.status, "no labels in color pixels" in run.err) == (1, True)


def test_cameras_of_two_sizes_are_each_scored_by_their_own_labels(two_sizes):
    np.savetxt(two_sizes / "groundtruth_thermal.txt", truth(12) / 2)
    for camera, scale in ((None, 1), (Camera.COLOR, 1), (Camera.THERMAL, 0.5)):
        (source,) = find_clips([two_sizes], camera=camera)
        assert source.labels == pytest.approx(truth(12)[None] * scale, abs=0.1)
