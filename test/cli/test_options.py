import argparse

import pytest

from rgbt_tracking.cli import follow_demo, options
from rgbt_tracking.errors import InputError


def settings_of(*arguments):
    parser = argparse.ArgumentParser()
    options.add_settings_arguments(parser)
    return options.settings_from(parser.parse_args(arguments))


def test_a_shipped_config_by_name():
    assert settings_of("--config", "lepton").thermal.telemetry
    assert not settings_of().thermal.telemetry


def test_set_wins_over_files():
    assert not settings_of(
        "--set", "thermal.telemetry=false", "--config", "lepton"
    ).thermal.telemetry


@pytest.mark.parametrize("text", ["initial_box=1,2,3e1,40", "initial_box:=[1, 2, 30, 40]"])
def test_set_takes_lists_as_typed(text):
    assert settings_of("--set", text).initial_box == (1, 2, 30, 40)


@pytest.mark.parametrize(
    ("text", "cause"), [("target_height", "NAME=VALUE"), ("target_height=-1", "from 0")]
)
def test_set_refuses_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        settings_of("--set", text)


def test_set_takes_an_empty_text():
    assert settings_of("--set", "world.frame=").world.frame == ""  # as the shell passes =""


def test_a_demos_setting_can_be_set_back_to_its_default(rgbt, monkeypatch):
    given = []
    monkeypatch.setattr(follow_demo, "run", lambda _, parameters, seed: given.append(parameters))
    rgbt("demo", "--follow")
    rgbt("demo", "--follow", "--set", "target_height=0")
    assert [each.get("target_height", 0) for each in given] == [1.7, 0]
