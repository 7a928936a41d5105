import dataclasses
import importlib.util
import subprocess

import pytest

from live_rig import Rig, frames, holds, on_target, stamp_ns
from rgbt_tracking.nodes.runtime.process import node_command

INSTALLED = importlib.util.find_spec("message_filters") is not None
needs_message_filters = pytest.mark.skipif(not INSTALLED, reason="needs message_filters")


def send(rig, indices, thermal_late_ns):
    for index in indices:
        color, thermal = frames(index)
        rig.send([color, dataclasses.replace(thermal, stamp_ns=thermal.stamp_ns + thermal_late_ns)])


@needs_message_filters
@pytest.mark.parametrize(("sync", "late_ns"), [("exact", 0), ("approximate", 5_000_000)])
def test_pairs_every_pass_of_a_loop(graph, sync, late_ns):
    rig = Rig(graph, graph.start("tracker_node", on_target(sync=sync)))
    for _ in range(2):
        rig.tracks.clear()
        send(rig, range(30), late_ns)
        assert holds(rig.tracks_at(stamp_ns(29)))
        assert sum(map(holds, rig.tracks)) >= 29


@needs_message_filters
def test_exact_says_so_when_stamps_never_match(graph):
    rig = Rig(graph, graph.start("tracker_node", on_target(sync="exact")))
    send(rig, range(20), 1000)
    assert "sync: nearest" in rig.status()[0]
    assert not rig.tracks
    assert graph.set_parameter("tracker_node", "sync", "nearest").successful
    assert holds(rig.show(3))


@pytest.mark.skipif(INSTALLED, reason="needs an install without message_filters")
def test_is_refused_without_message_filters(ros):
    command = node_command("tracker_node", {"sync": "exact"})
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "needs message_filters" in result.stderr
