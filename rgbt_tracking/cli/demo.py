"""`rgbt demo`: simulated cameras and the tracker node, as separate processes over DDS."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.box import Box, overlap
from rgbt_tracking.cli import options
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.simulation import CHAPTERS, Scene
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Image

SECONDS = 11.0
RATE = 30
ON_TARGET = 0.4  # overlap with the true box


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--video", type=Path, help="default: rgbt_demo.mp4, rgbt_gimbal.mp4 or rgbt_follow.mp4"
    )
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        "--gimbal", action="store_true", help="put the cameras on a gimbal, and close the loop"
    )
    kinds.add_argument(
        "--follow", action="store_true", help="drive a robot after one person in a crowd"
    )
    parser.add_argument(
        "--seed", type=options.number(int, 0), default=0, help="which crowd, for --follow"
    )
    options.add_settings_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.gimbal:
        from rgbt_tracking.cli import gimbal_demo

        return gimbal_demo.run(args.video or Path("rgbt_gimbal.mp4"), _parameters(args))
    if args.follow:
        from rgbt_tracking.cli import follow_demo

        parameters = _parameters(args, shipped("config/nav2.yaml"))
        return follow_demo.run(args.video or Path("rgbt_follow.mp4"), parameters, args.seed)
    from rgbt_tracking.nodes.demo.session import watch_nodes

    video = args.video or Path("rgbt_demo.mp4")
    parameters = _parameters(args, shipped("config/demo.yaml"))
    with video_writer(video, RATE) as write:
        print("Simulated cameras and tracker_node are starting, as two processes.", flush=True)
        tracks = watch_nodes(
            {"tracker_node": parameters, "simulator_node": {}},
            SECONDS,
            lambda seconds, picture: write(_captioned(picture, seconds), seconds),
        )
    print(summary(tracks))
    print(f"Watch it in {video}")
    return 0


def summary(messages: Sequence[Any]) -> str:
    """How well the box held in each chapter, and which camera held it."""
    scene = Scene()
    # The simulator stamps by the clock, and the story begins on its first image.
    stamps_ns = [stamp_ns_of(message.header.stamp) for message in messages]
    rows = np.array(
        [
            (
                seconds := (stamp_ns - stamps_ns[0]) / 1e9,
                overlap(scene.box(seconds), Box.from_message(t.box)),
                t.color_weight,
                t.thermal_weight,
            )
            for stamp_ns, message in zip(stamps_ns, messages)
            for t in message.tracks
        ]
    ).reshape(-1, 4)
    lines = [f"\n{'':26}frames  on target  colour weight  thermal weight"]
    for (start, title), (end, _) in zip(CHAPTERS, (*CHAPTERS[1:], (math.inf, ""))):
        chapter = rows[(start <= rows[:, 0]) & (rows[:, 0] < end)]
        if len(chapter):
            held, (color, thermal) = (chapter[:, 1] > ON_TARGET).mean(), chapter[:, 2:].mean(axis=0)
            lines.append(f"{title:26}{len(chapter):6}{held:11.0%}{color:15.2f}{thermal:16.2f}")
    return "\n".join(lines) + "\n"


def _parameters(args: argparse.Namespace, *files: Path) -> dict[str, Any]:
    """The tracker's: the user's settings on top of the demo's files."""
    return options.settings_from(args, load_settings(PipelineSettings(), *files)).changes()


def _captioned(picture: Image, seconds: float) -> Image:
    title = [title for start, title in CHAPTERS if start <= max(seconds, 0)][-1]
    picture = picture.copy()
    (width, _), _ = cv2.getTextSize(title, cv2.FONT_HERSHEY_DUPLEX, 0.8, 1)
    picture[:44, : width + 28] = 24
    cv2.putText(picture, title, (14, 30), cv2.FONT_HERSHEY_DUPLEX, 0.8, (255,) * 3, 1, cv2.LINE_AA)
    return picture
