"""`rgbt demo --follow`: a simulated robot follows one person through a crowd."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.display.map import SIDE, draw_map
from rgbt_tracking.evaluation.pursuit import Pursuit
from rgbt_tracking.guidance.following import Following, Goal
from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW
from rgbt_tracking.recordings.simulation.robot import RATE, Robot
from rgbt_tracking.rig.pair import Image


def run(video: Path, parameters: Mapping[str, Any], seed: int) -> int:
    """`parameters` are the tracker's."""
    from rgbt_tracking.nodes.demo.robot import follow_in_simulation

    robot, following, pursuit = Robot(seed), Following(), Pursuit()

    def on_frame(picture: Image, goal: Goal | None) -> None:
        pursuit.note(robot, goal)
        people = [(person.at(robot.seconds), person.jacket) for person in robot.people]
        hindrance = following.hindrance(robot.seconds)
        caption = f"standing: {hindrance}" if hindrance else "following"
        place = complex(*goal.point[:2]) if goal else None
        chart = draw_map(pursuit.trail, robot.heading, FIELD_OF_VIEW, people, place, caption)
        write(np.hstack([picture, chart]))

    with video_writer(video, RATE, (OVERLAY_SIZE[0] + SIDE, SIDE)) as write:
        print("A simulated robot and tracker_node are starting.", flush=True)
        follow_in_simulation(robot, following, parameters, on_frame)
    print(summary(pursuit))
    print(f"Watch it in {video}")
    if not pursuit.succeeded:
        print("rgbt: the robot did not keep to its person", file=sys.stderr)
    return int(not pursuit.succeeded)


def summary(pursuit: Pursuit) -> str:
    return (
        f"\nThe robot drove {pursuit.metres:.2f} m. It followed its person for "
        f"{pursuit.right_seconds:.1f} s, and others for {pursuit.wrong_seconds:.1f} s."
        f"\nWhen they were hidden it {'stopped' if pursuit.stopped else 'did not stop'}, "
        f"and afterwards it {'resumed' if pursuit.resumed else 'did not resume'}.\n"
    )
