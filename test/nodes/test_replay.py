"""Recordings through the node: the same input gives the same tracks."""

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock

import recorded
from live import RGBT
from live_rig import RATE, Rig, box_of, frames, holds, on_target, stamp_ns
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera


def boxes_by_stamp(messages):
    """Without the reports of silence that a pause on a busy machine brings."""
    absent = TrackArray.HEALTH_ABSENT
    heard = [m for m in messages if (m.color_health, m.thermal_health) != (absent, absent)]
    return {stamp_ns_of(m.header.stamp): box_of(m.tracks[0]) for m in heard}


@pytest.mark.slow
@pytest.mark.parametrize("with_clock", [False, True])
def test_every_pass_of_a_loop_gives_the_same_tracks(graph, with_clock):
    """Without /clock, simulated time stands still."""
    clock = graph.publisher(Clock, "clock", connect=False)
    process = graph.start("tracker_node", on_target(use_sim_time=True), ["-r", "/clock:=clock"])
    rig = Rig(graph, process)
    indices = range(0, 10 * RATE, 3)
    passes = []
    for _ in range(3):
        rig.tracks.clear()
        for index in indices:
            if with_clock:
                clock.publish(Clock(clock=header(stamp_ns(index), "").stamp))
            rig.send(frames(index))
        assert holds(rig.tracks_at(stamp_ns(indices[-1])))
        passes.append(boxes_by_stamp(m for m in rig.tracks if m.primary_id == 1))
    assert len(passes[0]) == len(indices)
    assert passes[0] == passes[1] == passes[2]

    rig.send(frames(indices[-5])[:1])  # one late frame
    rig.index = indices[-1] + 3
    assert holds(rig.show())
    assert rig.status()[1]["time jumps"] == "2"


@pytest.mark.slow
def test_a_bag_gives_the_same_boxes_offline(graph, tmp_path):
    messages = list(recorded.camera_messages(range(75)))
    late_thermal = [(topic, at + 10**8, message) for topic, at, message in messages[1::6]]
    arriving = sorted(messages[::2] + late_thermal, key=lambda item: item[1])
    bag = recorded.write_bag(tmp_path / "bag", arriving)
    # A process of its own: this one's BLAS has threads, which round differently.
    track = ["track", bag, "--box", recorded.first_box(), "--out", tmp_path / "tracks.csv"]
    assert graph.run([*RGBT, *track]).wait(60) == 0
    offline = recorded.boxes_of(recorded.read_csv(tmp_path / "tracks.csv"))

    box = [float(number) for number in recorded.first_box().split(",")]
    rig = Rig(graph, graph.start("tracker_node", {"initial_box": box}))
    for frame in open_recording(bag).frames():
        rig.send([frame])
        if (frame.camera, frame.stamp_ns) == (Camera.THERMAL, stamp_ns(0)):
            rig.tracks_at(stamp_ns(3))  # four pairs fall due, and a busy node would skip some
    rig.tracks_at(stamp_ns(74))

    assert len(offline) == 75
    np.testing.assert_allclose(list(boxes_by_stamp(rig.tracks).values()), offline, atol=1e-5)
