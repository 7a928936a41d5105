"""The second opinion, on a tiny network. With RGBT_SIAMESE naming a folder, on the real one too."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from rgbt_tracking import Box, MultiTracker, Pair, State, Tracker, TrackerSettings
from rgbt_tracking.box import overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.protocol import episodes_of, score_runs
from rgbt_tracking.evaluation.runs import track
from rgbt_tracking.tracking.siamese.network import BACKBONE, HEAD, load_network
from stage import BLUE, RATE, Figure, Stage, both_algorithms, follow, holds, walk, wrongly_tracking
from tiny_network import write_network


@pytest.fixture(scope="module")
def real():
    return os.environ.get("RGBT_SIAMESE") or pytest.skip("RGBT_SIAMESE names no folder")


@pytest.fixture(scope="module", params=["tiny", "real"])
def model(request, tmp_path_factory):
    if request.param == "real":
        return request.getfixturevalue("real")
    return str(write_network(tmp_path_factory.mktemp("network")))


def using(model, **changes):
    return TrackerSettings().updated({"siamese.model": str(model), **changes})


def test_the_network_finds_its_template(model):
    network, stage = load_network(model), Stage((255, 255))
    first, moved = (Box.around(127.5 + x, 127.5 + y, 48, 80) for x, y in ((0, 0), (48, -32)))
    template = network.features(stage.show(Figure(first))[0][64:191, 64:191])
    log_odds, boxes = network.respond(template, stage.show(Figure(moved))[0])
    assert overlap(boxes[log_odds.argmax()] + (127.5, 127.5, 0, 0), moved) > 0.7
    assert log_odds.max() > 2


@both_algorithms
@pytest.mark.parametrize("cameras", [(0, 1), (0,), (1,)], ids=["both", "color", "thermal"])
def test_its_boxes_and_its_cue_join_the_association(model, algorithm, cameras):
    stage, tracker, traces = Stage(), MultiTracker(algorithm, using(model)), []
    for frame in range(35):
        images = stage.show(Figure(walk(frame)))
        pair = Pair(*(images[c] if c in cameras else None for c in range(2)), frame / RATE)
        found = tracker.update(pair)[0] if frame else tracker.start(pair, walk(0))
        assert holds(found, walk(frame)), frame
        traces.append(json.loads(json.dumps(tracker.trace(1), allow_nan=False)))
    asked = [t for t in traces[5:] if any(c["source"] == "network" for c in t["candidates"])]
    assert len(asked) >= 4
    for trace in asked:
        best = next(each for each in trace["candidates"] if each["source"] == "network")
        assert any(link["taken"] and link["tracklet"] == 0 for link in best["links"])
        assert trace["tracklets"][0]["cues"]["opinion"] > 0.3


@pytest.mark.parametrize(("interval", "updates"), [(1, 6), (3, 1), (6, 6), (20, 6)])
def test_it_runs_about_as_often_as_it_is_told_to(model, interval, updates):
    changes = {"siamese.interval": interval, "tracking.lesson_interval": updates}
    stage, tracker, runs = Stage(), MultiTracker(settings=using(model, **changes)), 0
    tracker.start(Pair(*stage.show(Figure(walk(0))), 0), walk(0))
    for frame in range(1, 61):
        tracker.update(Pair(*stage.show(Figure(walk(frame))), frame / RATE))
        runs += any(each["source"] == "network" for each in tracker.trace(1)["candidates"])
    assert 60 / interval / 1.5 <= runs <= 60 / interval


def test_it_follows_the_cameras_into_the_dark_and_back(model):
    stage, boxes = Stage(), [walk(frame) for frame in range(90)]
    frames = [stage.show(Figure(box)) for box in boxes]
    frames[:20] = [(color, None) for color, _ in frames[:20]]
    frames[40:70] = [(color * 0, thermal) for color, thermal in frames[40:70]]
    assert all(map(holds, follow(None, frames, boxes[0], using(model)), boxes))


@pytest.mark.parametrize("stranger", [False, True])
def test_it_claims_nothing_while_the_target_is_away(model, stranger):
    stage = Stage()
    boxes = [None if 30 <= frame < 80 else walk(frame, step=(0.8, 0)) for frame in range(120)]
    frames = [
        stage.show(
            *[Figure(box)] * bool(box),
            *[Figure(walk(f - 40, (60, 60), (0, 2)), BLUE)] * (stranger and f > 40),
        )
        for f, box in enumerate(boxes)
    ]
    tracks = follow(None, frames, boxes[0], using(model))
    assert not wrongly_tracking(tracks, boxes)
    assert tracks[70].state is State.LOST and holds(tracks[-1], boxes[-1])


def test_a_fixed_size_stays_fixed(model):
    stage = Stage()
    frames = [stage.show(Figure(walk(f, size=(26 + f / 3, 44 + f / 2)))) for f in range(30)]
    tracks = follow(None, frames, walk(0), using(model, **{"tracking.size": "fixed"}))
    assert np.allclose([each.box[2:] for each in tracks], walk(0)[2:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / HEAD).unlink(), f"{HEAD}: No such file"),
        (lambda folder: (folder / BACKBONE).write_text("<html>"), f"{BACKBONE} is not NanoTrack"),
        (lambda folder: (folder / HEAD).write_bytes(b""), f"{HEAD} is not NanoTrack"),
        (lambda folder: write_network(folder, channels=48), "not NanoTrack v3's file: .*48"),
    ],
)
def test_a_bad_file_is_refused_at_once_in_one_line(tmp_path, spoil, cause):
    spoil(write_network(tmp_path))
    with pytest.raises(InputError, match=cause) as refusal:
        Tracker(settings=using(tmp_path))
    assert "\n" not in str(refusal.value)


def test_a_missing_runtime_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="pip install 'onnxruntime"):
        Tracker(settings=using(write_network(tmp_path)))


@pytest.mark.parametrize(
    "change", [{"tracking.published": True}, {"tracking.loss_detection": False}]
)
def test_it_is_never_ignored_in_silence(tmp_path, change):
    with pytest.raises(InputError, match="no effect"):
        Tracker(settings=using(write_network(tmp_path), **change))


def test_nothing_imports_the_runtime_unless_it_is_on():
    code = "import sys, rgbt_tracking as r; r.Tracker(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rgbt_tracking" in modules and {"onnx", "onnxruntime"}.isdisjoint(modules)


def test_the_real_network_fits_boxes_that_the_default_fits_poorly(real, footage):
    clips = "uav123_boat5", "uavdt_s1301", "otb_freeman1"
    runs = [run for name in clips for run in episodes_of(footage / "single_extra" / name)]
    default, helped = (
        score_runs((run, track(run, settings)) for run in runs).success
        for settings in (TrackerSettings(), using(real))
    )
    assert helped > default + 0.05
