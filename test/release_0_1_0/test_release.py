"""What users kept from release 0.1.0 still works. That release wrote the files beside this one."""

import re
from pathlib import Path

import pytest
import yaml

import recorded
from rgbt_tracking import State, TrackerSettings, load_settings
from rgbt_tracking.acquisition.detections import DetectionSettings
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings, WatchdogSettings
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.settings import dotted

HERE = Path(__file__).parent
CONFIGS = sorted((HERE / "config").iterdir())
NODES = {
    "**": PipelineSettings(),
    "tracker_node": PipelineSettings(),
    "gimbal_node": GimbalSettings(),
    "gimbal_watchdog_node": WatchdogSettings(),
    "detections_node": DetectionSettings(),
}
IGNORED = "use_sim_time", "reanchor_below"  # ROS's own, and one that the changelog retires
OPTICS = "--set", "field_of_view=60", "--set", "target_height=1.7"


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """The frames that the release tracked."""
    return recorded.write_folders(tmp_path_factory.mktemp("clip"), 6)


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.name)
def test_every_value_in_a_parameter_file_reaches_its_node(path):
    for heading, section in yaml.safe_load(path.read_text()).items():
        given = {k: v for k, v in dotted(section["ros__parameters"]) if k not in IGNORED}
        settings = NODES[heading.rpartition("/")[2]].updated(given)
        held = {k: list(v) if isinstance(v, tuple) else v for k, _, v in settings.entries()}
        assert given.items() <= held.items()


@pytest.mark.parametrize("name", ["every_parameter", "paper", "tracker", "follow", "lepton"])
def test_a_parameter_file_and_a_calibration_track_together(rgbt, clip, name):
    files = "--config", HERE / f"config/{name}.yaml", "--config", HERE / "rig.yaml"
    run = rgbt("track", clip, "--box", recorded.first_box(), *files)
    assert run.status == 0
    assert recorded.boxes_of(recorded.read_csv(run.out)) == pytest.approx(recorded.truth(6), abs=8)


def test_a_calibration_keeps_its_meaning():
    registration = load_settings(TrackerSettings(), HERE / "rig.yaml").registration
    assert registration.homography == (1, 0, 10, 0, 1, 5, 0, 0, 1)
    assert registration.image_sizes == (320, 240, 320, 240)


def test_the_csv_begins_with_the_same_columns_in_the_same_units(rgbt, clip):
    old = recorded.read_csv(HERE / "tracks.csv")
    new = recorded.read_csv(rgbt("track", clip, "--box", recorded.first_box(), *OPTICS).out)
    assert list(new[0])[: len(old[0])] == list(old[0]) and len(new) == len(old)
    for name in ("frame", "id", "state", "color_health", "thermal_health"):
        assert new[-1][name] == old[-1][name]
    for name in ("x", "y", "w", "h", "azimuth", "elevation", "range"):
        assert float(new[-1][name]) == pytest.approx(float(old[-1][name]), rel=0.15)


def test_a_track_bag_is_reviewed_whole(rgbt, tmp_path):
    pytest.importorskip("rosbags")
    assert rgbt("review", HERE / "tracks.mcap", "--out", tmp_path / "out").status == 0
    old, new = map(recorded.read_csv, (HERE / "tracks.csv", tmp_path / "out/tracks.csv"))
    assert [{name: row[name] for name in old[0]} for row in new] == old


def test_a_track_bags_messages_are_still_the_nodes_own():
    highlevel = pytest.importorskip("rosbags.highlevel")
    serialization = pytest.importorskip("rclpy.serialization")
    from rgbt_tracking.msg import TrackArray

    with highlevel.AnyReader([HERE / "tracks.mcap"]) as reader:
        stored = [bytes(data) for *_, data in reader.messages()]
    tracks = [serialization.deserialize_message(data, TrackArray).tracks[0] for data in stored]
    rows = recorded.read_csv(HERE / "tracks.csv")
    assert [(track.box.x, track.range) for track in tracks] == [
        pytest.approx((float(row["x"]), float(row["range"]))) for row in rows
    ]


def test_the_python_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (HERE / "examples.md").read_text(), re.DOTALL)
    pair, box = recorded.moment(0)
    given = dict(zip(("color", "thermal", *"xywh"), (*pair.images, *box)))
    readme, loop, settings = (dict(given) for _ in examples)
    for example, names in zip(examples, (readme, loop, settings)):
        exec(example, names)
    assert readme["track"].state == loop["track"].state == State.TRACKING
    assert settings["settings"].tracking.coast_time == 2
