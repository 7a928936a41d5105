"""What a node's process takes from its surroundings."""

import os
import re
import subprocess
import sys
from unittest import mock

import pytest

from rgbt_tracking.installed import DDS_PROFILE, shipped
from rgbt_tracking.nodes.runtime.process import node_command, use_shared_memory


@pytest.mark.parametrize(
    "settings",
    [
        {"ROS_LOCALHOST_ONLY": "1"},
        {"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"},
        {"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"},
        {"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"},
        {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"},
    ],
)
def test_the_users_dds_settings_are_left_alone(settings):
    with mock.patch.dict(os.environ, settings, clear=True):
        use_shared_memory()
        assert dict(os.environ) == settings


def test_the_shipped_profile_is_for_those_who_have_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, {"ROS_LOCALHOST_ONLY": "0"}, clear=True):
        use_shared_memory()
        assert os.environ.pop(DDS_PROFILE).endswith("shared_memory.xml")
        (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
        use_shared_memory()
        assert DDS_PROFILE not in os.environ


def test_nodes_start_without_scipy():
    """Importing it takes nearly half of a start, and tens of megabytes."""
    names = "tracker_node", "gimbal_node", "simulator_node"
    imports = "".join(f", rgbt_tracking.nodes.{name}" for name in names)
    code = f"import sys{imports}; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def profile(name):
    return re.sub(r"<!--.*?-->", "", shipped(f"config/{name}.xml").read_text(), flags=re.DOTALL)


def test_two_drivers_and_the_tracker_fit_in_dockers_shared_memory():
    driver, tracker = (
        int(re.search(r"<segment_size>(\d+)", profile(name))[1])
        for name in ("shared_memory", "shared_memory_small")
    )
    assert 2 * driver + tracker < 0.75 * 2**26 and driver > 2 * 1920 * 1080 * 3


def test_the_network_profiles_differ_only_in_fast_dds_3s_names():
    old = profile("lossy_network").replace("heartbeatPeriod", "heartbeat_period")
    assert old.replace("nackResponseDelay", "nack_response_delay") == profile(
        "lossy_network_fastdds3"
    )


@pytest.mark.parametrize("setting", [{"HOME": "/proc/home"}, {"ROS_LOG_DIR": "/proc"}])
def test_a_log_folder_that_cant_be_written_names_the_setting(ros, setting):
    others = {k: v for k, v in os.environ.items() if k not in ("ROS_HOME", "ROS_LOG_DIR")}
    command = node_command("gimbal_watchdog_node")
    result = subprocess.run(command, env=others | setting, capture_output=True, timeout=60)
    assert result.returncode == 1 and b"set ROS_LOG_DIR" in result.stderr
