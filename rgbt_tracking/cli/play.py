"""`rgbt play`: publish a recording as camera topics."""

from __future__ import annotations

import argparse
import contextlib
import logging

from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import with_progress
from rgbt_tracking.interrupts import Interrupted, interrupts_deferred
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.recording import Recording

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_arguments(parser)
    options.add_detection_arguments(parser)
    group = parser.add_argument_group("publishing on color/image and thermal/image")
    group.add_argument("--loop", action="store_true", help="start again at the end")
    group.add_argument(
        "--speed", type=options.number(float, 0.01, 100), default=1.0, help="1 is as recorded"
    )
    group.add_argument(
        "--wait",
        type=options.number(float, 0),
        default=10.0,
        metavar="SECONDS",
        help="how long to wait for a subscriber before starting (default 10)",
    )
    group.add_argument("--compressed", action="store_true", help="as JPEG, or PNG for 16 bits")
    group.add_argument("--best-effort", action="store_true", help="instead of reliable")
    group.add_argument("--clock", action="store_true", help="also publish /clock")
    options.add_ros_arguments(group)
    options.add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = options.settings_from(args)
    recording = options.recording_from(args, settings)
    # A signal is the usual way to end a publisher, so it is no failure.
    with contextlib.suppress(Interrupted), interrupts_deferred() as signals:
        _play(recording, settings, args, signals)


def _play(
    recording: Recording, settings: PipelineSettings, args: argparse.Namespace, signals: list[int]
) -> None:
    from rgbt_tracking.nodes.commands.player import Player
    from rgbt_tracking.nodes.runtime.process import tune_process, use_shared_memory
    from rgbt_tracking.nodes.runtime.session import lone_node

    tune_process()
    use_shared_memory()
    with lone_node("rgbt_play", args.ros_args) as node:
        player = Player(
            node,
            recording.cameras,
            lambda: bool(signals),
            args.clock,
            settings.projection,
            compressed=args.compressed,
            reliable=not args.best_effort,
        )
        if not player.wait_for_subscribers(args.wait) and not signals:
            log.warning("not every image topic has a subscriber; playing all the same")
        while not signals:
            with contextlib.closing(with_progress(recording)) as events:
                player.play(events, args.speed)
            if not args.loop:
                break
        player.settle()
