import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks/network.py"


def can_make_machines():
    tools = all(map(shutil.which, ("ip", "unshare"))) and os.access("/dev/net/tun", os.W_OK)
    return tools and not subprocess.run(["unshare", "--net", "--mount", "true"]).returncode


@pytest.mark.realtime
@pytest.mark.skipif(not can_make_machines(), reason="needs root, iproute2 and /dev/net/tun")
def test_the_track_outlasts_packet_loss_and_a_cut():
    result = subprocess.run(
        [sys.executable, BENCHMARK, "lossy"], capture_output=True, text=True, timeout=150
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "after the cut" in result.stdout
