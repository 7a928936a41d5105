"""`rgbt demo --gimbal`: the simulated gimbal, the tracker and `gimbal_node` in a loop over DDS."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rgbt_tracking.recordings.simulated_gimbal import CAMERA_DELAY, SETTLED, angle_between, swing
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.video import video_writer
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.tracking.track import State

SECONDS = 10.5
RATE = 30


def run(video: Path, parameters: Mapping[str, Any]) -> int:
    """`parameters` are the tracker's."""
    from sensor_msgs.msg import JointState

    from rgbt_tracking.nodes.demo import watch_nodes

    nodes = {
        "tracker_node": {"initial_box": Scene(path=swing).box(0), **parameters},
        "gimbal_node": {},
        "gimbal_simulator_node": {},
    }
    joints: list[JointState] = []
    with video_writer(video, RATE) as write:
        print("A simulated gimbal, tracker_node and gimbal_node are starting.", flush=True)
        tracks = watch_nodes(
            nodes,
            SECONDS,
            lambda _, picture: write(picture),
            also=[(JointState, "joint_states", joints.append)],
        )
    print(summary(tracks, joints))
    print(f"Watch it in {video}")
    return 0


def summary(tracks: Sequence[Any], joints: Sequence[Any]) -> str:
    """The gimbal's angles against where the target truly was."""
    timed = [(stamp_ns_of(each.header.stamp) / 1e9, each.position) for each in joints]
    errors = [angle_between(view, swing(seconds)) for seconds, view in timed if seconds > SETTLED]
    reach = math.degrees(max(abs(swing(seconds)[0]) for seconds, _ in timed))
    held = np.mean([each.tracks[0].state == State.TRACKING for each in tracks if each.tracks])
    return (
        f"\nThe target swung {reach:.0f} degrees aside; a fixed view has {FIELD_OF_VIEW / 2:.0f}."
        f"\nThe images came {CAMERA_DELAY * 1000:.0f} ms late, and {held:.0%} of them were tracked."
        f"\nPointing error: {np.sqrt(np.mean(np.square(errors))):.2f} degrees RMS, "
        f"{max(errors):.2f} at worst.\n"
    )
