"""`rgbt demo --gimbal`: the simulated gimbal, the tracker and `gimbal_node` in a loop over DDS."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.gimbal import CAMERA_DELAY, SETTLED, angle_between, swing
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.tracking.track import State

SECONDS = 10.5
RATE = 30
WORST_RMS = 5.0  # degrees; past this the loop has failed


def run(video: Path, parameters: Mapping[str, Any]) -> int:
    """`parameters` are the tracker's."""
    from sensor_msgs.msg import JointState

    from rgbt_tracking.nodes.demo.session import watch_nodes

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
            lambda seconds, picture: write(picture, seconds),
            also=[(JointState, "joint_states", joints.append)],
        )
    print(summary(tracks, joints))
    print(f"Watch it in {video}")
    if _rms(_errors(joints)) > WORST_RMS:
        print("rgbt: the gimbal did not keep up with the target", file=sys.stderr)
        return 1
    return 0


def summary(tracks: Sequence[Any], joints: Sequence[Any]) -> str:
    errors = _errors(joints)
    reach = math.degrees(max(abs(swing(_seconds(each))[0]) for each in joints))
    held = np.mean([each.tracks[0].state == State.TRACKING for each in tracks if each.tracks])
    return (
        f"\nThe target swung {reach:.0f} degrees aside; a fixed view has {FIELD_OF_VIEW / 2:.0f}."
        f"\nThe images came {CAMERA_DELAY * 1000:.0f} ms late, and {held:.0%} of them were tracked."
        f"\nPointing error: {_rms(errors):.2f} degrees RMS, "
        f"{max(errors):.2f} at worst.\n"
    )


def _errors(joints: Sequence[Any]) -> list[float]:
    """The gimbal's angles against where the target truly was."""
    settled = [each for each in joints if _seconds(each) > SETTLED]
    return [angle_between(each.position, swing(_seconds(each))) for each in settled]


def _seconds(message: Any) -> float:
    return stamp_ns_of(message.header.stamp) / 1e9


def _rms(values: Sequence[float]) -> float:
    return math.sqrt(np.mean(np.square(values)))
