import json
import pickle

import numpy as np
import pytest

from recorded import truth, write_folders
from rgbt_tracking.evaluation import playback
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.protocol import episodes_of
from rgbt_tracking.evaluation.runs import plan_runs
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.tracking.tracker import MultiTracker


@pytest.fixture
def street(tmp_path, monkeypatch):
    """Two people on 12 frames at 30 Hz. A detection's x is its frame, and frame 6 has none."""
    monkeypatch.chdir(tmp_path)
    folder = write_folders(tmp_path / "street", 12)
    (folder / "people").mkdir()
    (folder / "groundtruth.txt").rename(folder / "people" / "1.txt")
    labels = truth(12)
    labels[:2], labels[8:10], labels[10:] = np.nan, 0, np.nan
    np.savetxt(folder / "people" / "7.txt", labels)
    rows = [[frame, frame, 5, 10, 20, 0.9] for frame in range(12) if frame != 6]
    np.savetxt(folder / "detections.csv", rows, delimiter=",")
    return folder


def test_each_person_runs_while_labelled(street):
    assert [(each.name, each.frames) for each in episodes_of(street)] == [
        ("street_1 run from 0", range(12)),
        ("street_7 run from 2", range(2, 10)),
    ]
    runs = plan_runs(find_clips([street])[1], backward=True, limit=4)
    assert [each.frames for each in runs] == [range(2, 6), range(5, 1, -1)]


def test_the_tracker_gets_detections_at_the_rate(rgbt, street, monkeypatch):
    given, update = [], MultiTracker.update
    monkeypatch.setattr(MultiTracker, "update", lambda *a: given.append(a[1]) or update(*a))
    run = rgbt("eval", street, "--detections", 10, "--identity", "--jobs", 1, "--no-files")
    assert "crowd: 2 people, 2 runs of graph_struck_detections" in run.out
    assert "no identity trial fits" in run.out
    found = [None if each.detections is None else list(each.detections[:, 0]) for each in given]
    assert found[:11] == [None, None, [3], None, None, [], None, None, [9], None, None]
    assert found[11:] == found[2:9]


@pytest.mark.parametrize(("most_held", "decodings"), [(2**30, 1), (0, 2)])
def test_people_share_the_frames_that_fit_in_memory(street, monkeypatch, most_held, decodings):
    monkeypatch.setattr(playback, "_MOST_HELD", most_held)
    copies = [pickle.loads(pickle.dumps(each.playback)) for each in find_clips([street])]
    gapped, backward = list(copies[0].pairs([1, 2, 9])), list(copies[1].pairs(range(9, 0, -4)))
    assert len({id(gapped[2].color), id(backward[0].color)}) == decodings
    colors = [each.color for each in Clip(street).pairs()]
    for pair, frame in zip(gapped + backward, [1, 2, 9, 9, 5, 1], strict=True):
        assert np.array_equal(pair.color, colors[frame])


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"detections.csv": None}, "--detections 5", "has no detections.csv"),
        ({"people/1.txt": None, "people/7.txt": None}, "", "ID.txt"),
        ({"people/7.txt": "1,2,3,4\n"}, "", "7.txt has 1 rows"),
        ({"people/7.txt": "0,0,0,0\n" * 12}, "", "7.txt: no label has a box"),
        ({}, "--identity --no-run --compare street", "need the tracker"),
    ],
)
def test_mistakes_get_one_line(rgbt, street, files, options, cause):
    for name, content in files.items():
        (street / name).unlink()
        if content:
            (street / name).write_text(content)
    run = rgbt("eval", street, *options.split())
    assert (run.status != 0, cause in run.err, run.err.count("\n")) == (True, True, 1)


@pytest.mark.slow
def test_a_real_crowd(rgbt, footage, tmp_path):
    crowd = footage / "crowd" / "mot15_tud_stadtmitte"
    run = rgbt("eval", crowd, "--identity", "--detections", 10, "--jobs", 1, "--out", tmp_path)
    board = json.loads((tmp_path / "scores.json").read_text())["crowd"]["graph_struck_detections"]
    counts = {kind: each["count"] for kind, each in board["identity"].items()}
    assert (board["runs"], counts) == (7, {"blind": 2, "pan": 4, "all": 6})
    assert board["overall"]["success"] > 0.5
    wrong = np.mean([each["wrong"] for each in board["trials"].values()])
    assert run.out.splitlines()[-1].split()[:3] == ["all", "6", f"{wrong:.3f}"]
