"""`rgbt doctor`: say what is wrong with live cameras or a recording, and what fixes it."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace

from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import with_progress
from rgbt_tracking.pipeline.examination import Examination
from rgbt_tracking.pipeline.findings import Finding, Level, figures, missing_fix
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.recordings.replay import feed
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera

LIVE_SECONDS = 5.0
_LABELS = {Level.OK: "note", Level.WARN: "warning", Level.ERROR: "error"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_arguments(parser, optional=True)
    parser.add_argument(
        "--seconds",
        type=options.number(float, 0.1),
        help=f"how long to look (default: all of INPUT; without one, live topics for "
        f"{LIVE_SECONDS:g} s)",
    )
    options.add_settings_arguments(parser)
    options.add_ros_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """The status is 1 if the tracker would get no images to work on."""
    examination = Examination(options.settings_from(args))
    decoders, found = (_recorded if args.input else _live)(examination, args)
    for name, value in figures(examination.pipeline.pairer, decoders).items():
        print(f"{name:28}{value}")
    print()
    found = [
        each
        for each in found
        if each.camera in (None, options.CAMERAS.get(args.camera, each.camera))
    ]
    for finding in sorted(found, key=lambda each: -each.level):
        print(f"{_LABELS[finding.level]}: {finding.problem}")
        if finding.fix:
            print(f"  fix: {finding.fix}")
    worst = max((finding.level for finding in found), default=Level.OK)
    if worst == Level.OK:
        print("Nothing is wrong.")
    return int(worst == Level.ERROR)


def _recorded(
    examination: Examination, args: argparse.Namespace
) -> tuple[Sequence[Decoder], list[Finding]]:
    recording = options.recording_from(args, examination.pipeline.settings)
    start = None
    for event in with_progress(recording):
        start = event.received if start is None else start
        if args.seconds and event.received - start > args.seconds:
            break
        if isinstance(event, Frame):
            examination.add(event, recording.decoders)
        else:
            feed(event, examination.pipeline)
    return recording.decoders, list(map(_for_a_recording, examination.verdict(recording.decoders)))


def _for_a_recording(finding: Finding) -> Finding:
    """Rewords the fix for a missing camera, as a recording has no driver to start."""
    if finding.camera is None or finding.fix != missing_fix(finding.camera):
        return finding
    name, other = (each.name.lower() for each in (finding.camera, Camera(1 - finding.camera)))
    return replace(finding, fix=f"name it with --{name}-topic, or use --camera {other}")


def _live(
    examination: Examination, args: argparse.Namespace
) -> tuple[Sequence[Decoder], list[Finding]]:
    from rgbt_tracking.nodes.commands.doctor import visit
    from rgbt_tracking.nodes.runtime.process import tune_process, use_shared_memory

    tune_process()
    use_shared_memory()
    selection = Selection(
        options.CAMERAS.get(args.camera),
        color_topic=args.color_topic,
        thermal_topic=args.thermal_topic,
    )
    topics, decoders, found = visit(
        examination, selection.camera_topics, args.seconds or LIVE_SECONDS, args.ros_args
    )
    for camera, topic in topics.items():
        print(f"{camera.name.lower() + ' topic':28}{topic}")
    return decoders, found
