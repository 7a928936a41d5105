import os
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest
from hypothesis import HealthCheck, settings

from rgbt_tracking.cli.main import main

# Humble's pytest 6.2 has no `pythonpath` setting.
sys.path[:0] = [str(Path(__file__).parents[1] / name) for name in ("test", "benchmarks")]
cv2.setNumThreads(1)  # the tests run side by side
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def footage():
    """The folder of real labelled clips."""
    if not os.environ.get("RGBT_FOOTAGE"):
        pytest.skip("set RGBT_FOOTAGE to a folder of real clips")
    return Path(os.environ["RGBT_FOOTAGE"]).resolve()


@pytest.fixture
def rgbt(capfd):
    """Runs the `rgbt` command in this process, and gives its status, out and err."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def pytest_addoption(parser):
    parser.addoption(
        "--whole-data-sets",
        action="store_true",
        help="check the scores against the toolkit's on every sequence, not on a few",
    )
