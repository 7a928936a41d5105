import json
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest

import recorded
from recorded import number_of, numbered, read_csv
from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.pipeline.track_messages import track_array
from rgbt_tracking.review.events import Events
from rgbt_tracking.review.geojson import ROBOT, paths_writer
from rgbt_tracking.review.pictures import Pictures
from rgbt_tracking.review.plot import BINS, Plot
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.track import Health, State, Track
from rgbt_tracking.world.geodesy import Fix

OK = Health.OK, Health.OK


def stamp_ns(index):
    return recorded.EPOCH_NS + index * 10**9 // 30


def report(index, states=(State.TRACKING,), primary_id=1, health=OK, size=(320, 240)):
    """`states` are those of targets 1, 2 and so on; None for one that does not run."""
    tracks = [
        Track(
            number,
            0.0,
            state,
            Box(10.0 * number, 20, 60, 80),
            0.9 - 0.4 * state,
            0.25,
            0.75,
            (0, 0),
        )
        for number, state in enumerate(states, 1)
        if state is not None
    ]
    targets = tuple(map(LocatedTrack, tracks))
    return Report(
        stamp_ns(index), "optical", Pair(None, None, 0.0), size, primary_id, health, targets
    )


def bag_with_tracks(path, others=(), topics=("/tracks",), storage="MCAP"):
    from rgbt_tracking.recordings.bags.own_types import register_own_types

    register_own_types(types := recorded.message_types())

    def make(kind, **fields):
        return types.types[kind](**fields)

    tracks = [
        (t, stamp_ns(i) + 10**7, track_array(report(i), make)) for i in range(6) for t in topics
    ]
    messages = sorted([*tracks, *others], key=lambda each: each[1])
    return recorded.write_bag(path, messages, storage, types=types)


@pytest.fixture(autouse=True)
def needs_rosbags():
    pytest.importorskip("rosbags")


def test_a_bag_of_tracks_alone_gives_all_but_the_video(rgbt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "--box", recorded.first_box(), "--set", "field_of_view=60", "--set", "target_height=2"
    tracked = rgbt("track", recorded.write_folders(tmp_path / "clip"), *options, "--bag", "a.mcap")
    run = rgbt("review", "a.mcap")
    assert run.status == 0 and "no video, as a.mcap has no camera images" in run.err
    out = tmp_path / "a_review"
    assert sorted(path.name for path in out.iterdir()) == ["events.txt", "plot.png", "tracks.csv"]
    assert (out / "tracks.csv").read_text() == tracked.out
    assert "Target 1 is the primary" in run.out and (out / "events.txt").read_text() == run.out
    assert cv2.imread(str(out / "plot.png")).std() > 10


def test_a_bags_name_keeps_its_dots(rgbt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    next(bag_with_tracks(tmp_path / "bag").glob("*.mcap")).rename("run_14.05.mcap")
    assert rgbt("review", "run_14.05.mcap").status == 0
    assert (tmp_path / "run_14.05_review" / "tracks.csv").exists()


def test_the_video_shows_the_recorded_boxes_and_not_new_ones(rgbt, tmp_path):
    bag = bag_with_tracks(tmp_path / "bag", recorded.camera_messages(range(6)), storage="SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3")) as database:  # as Humble records
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version=3;"
        )
    assert rgbt("review", bag, "--out", tmp_path / "out", "--start", 0.05).status == 0
    assert len(read_csv(tmp_path / "out/tracks.csv")) == 4
    video = cv2.VideoCapture(str(tmp_path / "out/overlay.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == 4
    picture = video.read()[1].astype(int)
    for x in (20, 140, 660, 780):  # the box's sides, in both pictures
        assert np.abs(picture[120, x] - (90, 230, 60)).max() < 70
    expected = cv2.resize(recorded.moment(2)[0].color, (640, 480))
    assert np.abs(picture[:480, 200:640] - expected[:, 200:]).mean() < 6


def test_mistakes_get_one_line_and_write_nothing(rgbt, tmp_path):
    rigs = bag_with_tracks(tmp_path / "rigs", topics=("/a/tracks", "/b/tracks"))
    images = recorded.write_bag(tmp_path / "images", recorded.camera_messages(range(1)))
    for arguments, cause in [
        ([rigs], "--tracks-topic from /a/tracks, /b/tracks"),
        ([rigs, "--tracks-topic", "a/tracks", "--start", 9], "before --start"),
        ([images], "holds no tracks"),
        ([recorded.write_folders(tmp_path / "clip", 1)], "not a bag"),
    ]:
        run = rgbt("review", *arguments, "--out", tmp_path / "out")
        assert (run.status, run.err.count("\n")) == (1, 1) and cause in run.err
        assert not (tmp_path / "out").exists()


def test_events():
    events, dark = Events(), (Health.DARK, Health.OK)
    story = [
        *[((), 0, OK)] * 3,
        *[((State.TRACKING,), 1, OK)] * 3,
        ((State.COASTING,), 1, dark),
        *[((State.TRACKING,), 1, OK)] * 3,
        *[((State.LOST,), 1, dark)] * 10,
        *[((State.TRACKING, State.TRACKING), 2, OK)] * 10,
        ((State.TRACKING, None), 0, OK),
    ]
    for index, moment in enumerate(story):
        events.add(report(index, *moment), index / 10)
    events.add(report(0, (State.TRACKING,), 0), 9.0)
    for seconds in (9.5, 10.5):
        events.add_diagnosis(f"silent for {seconds} s: check it", seconds)
    assert [(float(line[:8]), line.split("  ")[-1].strip()[:29]) for line in events.lines()] == [
        (0.3, "Target 1 starts at 10,20,60,8"),
        (0.3, "Target 1 is the primary"),
        (1.0, "Target 1 is lost: it is out o"),
        (1.0, "The colour camera is DARK"),
        (2.0, "Target 2 starts at 20,20,60,8"),
        (2.0, "Target 2 is the primary"),
        (2.0, "Target 1 is back: seen again "),
        (2.0, "The colour camera is OK again"),
        (3.0, "Target 2 is stopped"),
        (3.0, "There is no primary"),
        (9.0, "Tracks come again, after none"),
        (9.0, "The stamps jump back by 1.0 s"),
        (9.5, "Diagnostics: silent for 9.5 s"),
    ]


@pytest.mark.parametrize("late", [-0.02, 0.4])
@pytest.mark.parametrize(
    ("stamps", "reported", "recorded_images"),
    [
        (range(40), range(0, 40, 3), range(40)),
        (range(60), range(60), [*range(10), *range(50, 60)]),
        ([*range(20), *range(20)], range(40), range(40)),
    ],
    ids=["a slow tracker", "a recorder that misses images", "a looped bag"],
)
def test_each_report_gets_its_own_image_or_none(stamps, reported, recorded_images, late):
    images = list(numbered(60))
    frames = [
        Frame(Camera.COLOR, images[i], stamp_ns(stamps[i]), i / 30 + late) for i in recorded_images
    ]
    pictures = Pictures(frames, PipelineSettings())
    for index in reported:
        color = pictures.shown(report(stamps[index]), index / 30).pair.color
        nearest = min(recorded_images, key=lambda each: abs(each - index))
        assert (color is None) if abs(nearest - index) > 6 else number_of(color) == nearest


def test_a_long_plot_is_no_larger_and_keeps_a_brief_dip():
    plot = Plot("run", (0, 200))
    for index in range(6000):
        plot.add(report(index, [State.LOST if index == 4321 else State.TRACKING]), index / 30)
    _, values = plot.line(("target", 1))
    assert len(values) <= 2 * BINS + 1 and np.nanmin(values) == pytest.approx(0.1)


def test_the_map_draws_no_line_across_a_loss(tmp_path):
    def fix(east, **fields):
        return Fix(stamp_ns(0), "", 48.0, 11 + east, np.nan, np.eye(3))._replace(**fields)

    with paths_writer(tmp_path / "map.geojson") as paths:
        for seconds in (0, 1, 9, 10):
            paths.add(1, fix(seconds), seconds)
            paths.add(ROBOT, fix(0, status=-1), seconds)
    features = json.loads((tmp_path / "map.geojson").read_text())["features"]
    assert [(f["properties"]["name"], f["geometry"]["coordinates"]) for f in features] == [
        ("target 1", [[11, 48], [12, 48]]),
        ("target 1", [[20, 48], [21, 48]]),
        ("target 1, last position", [21, 48]),
    ]
