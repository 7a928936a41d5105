import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.acquisition.detections import DetectionSettings
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.errors import InputError
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings, WatchdogSettings
from rgbt_tracking.pipeline.settings import PipelineSettings

NAMES = [name for name, _, _ in PipelineSettings().entries()]


@pytest.fixture
def load(tmp_path):
    def load(*contents):
        paths = [tmp_path / f"{index}.yaml" for index in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(PipelineSettings(), *paths)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "target_height: 2\n",
        "target_height: 2e0\n",
        "\ufefftarget_height: 2.0\r\n\r\n",
        "target_height: 2".encode("utf-16"),
        "/**:\n  ros__parameters:\n    target_height: 2\n    use_sim_time: true\n",
        "robot:\n  tracker_node:\n    ros__parameters: {target_height: 2}\n",
        "my_tracker:\n  ros__parameters: {target_height: 2}\n",
        "/a/tracker_node:\n  ros__parameters: {target_height: 2}\n"
        "gimbal_node:\n  ros__parameters: {gain: 3}\n",
    ],
)
def test_forms_of_one_setting(load, text):
    settings = load(text)
    assert settings == PipelineSettings(target_height=2.0)
    assert isinstance(settings.target_height, float)


def test_integer_box_and_homography(load):
    settings = load(
        "initial_box: [1, 2, 30, 40]\nregistration:\n  homography: [[2,0,5],[0,2,6],[0,0,1]]"
    )
    assert settings.initial_box == (1.0, 2.0, 30.0, 40.0)
    assert settings.registration.homography == (2, 0, 5, 0, 2, 6, 0, 0, 1)


def test_later_files_win_and_empty_ones_change_nothing(load):
    settings = load("target_height: 1\nfield_of_view: 60", "# nothing", "target_height: 3")
    assert (settings.target_height, settings.field_of_view) == (3, 60)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("target_hieght: 2", "'target_hieght'; did you mean target_height"),
        ("/**:\n  ros__parameters:\n    thermal: {stackd: true}", "thermal.stackd"),
        ("/**:\n  ros__parameters:\n  target_height: 2", "outside ros__parameters"),
        ("a:\n  ros__parameters: {}\nb:\n  ros__parameters: {}", "is for tracker_node"),
        ("target_height: 1\ntarget_height: 2", "line 2 sets 'target_height' again"),
        ("target_height: 1,8", "takes numbers"),
        ("target_height: .nan", "finite"),
        ("thermal:\n\tstacked: true", "line 2"),
        ("a: &a [*a]", "aliases"),
        ("- 1", "name: value"),
        ("[" * 5000, "not valid YAML"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named(load, text, cause):
    with pytest.raises(InputError, match=cause) as error:
        load(text)
    assert "0.yaml" in str(error.value)


VALUES = st.recursive(
    st.text("019.-+e:xnaif~!'\" ", max_size=6) | st.sampled_from(["true", "!!int x", "!!set {a}"]),
    lambda inner: st.lists(inner, max_size=9).map(lambda items: f"[{', '.join(items)}]"),
    max_leaves=12,
)


@given(st.builds("{}: {}".format, st.sampled_from(NAMES), VALUES) | st.binary(max_size=30))
def test_any_file_gives_settings_or_one_line(load, content):
    try:
        assert isinstance(load(content), PipelineSettings)
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "name",
    [
        "tilt.reverse",
        "tilt.max_speed",
        "tlit.sign",
        "Pan.joint",
        "pan",
        "reversed",
        "gian",
        "timout",
    ],
)
def test_a_slip_seems_meant_for_the_gimbal(name):
    assert GimbalSettings().seems_to_mean(name)


@pytest.mark.parametrize("strict", [GimbalSettings(), WatchdogSettings(), DetectionSettings()])
def test_other_nodes_settings_do_not(strict):
    nodes = PipelineSettings(), GimbalSettings(), DetectionSettings()
    others = {name for node in nodes for name, _, _ in node.entries()}
    others |= {"reanchor_below", "update_rate", "joints", "camera_name", "robot_description"}
    others -= {name for name, _, _ in strict.entries()}
    assert [name for name in others if strict.seems_to_mean(name)] == []
