"""`rgbt calibrate`: find the registration between the cameras, and write it as settings."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import with_progress
from rgbt_tracking.display.alignment import draw_alignment
from rgbt_tracking.display.choose_points import choose_points
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.tables import read_rows
from rgbt_tracking.recordings.outputs.files import (
    check_outputs,
    check_suffix,
    whole_file,
    write_png,
)
from rgbt_tracking.rig.calibration.automatic import calibrate
from rgbt_tracking.rig.calibration.calibration import Calibration
from rgbt_tracking.rig.calibration.points import calibrate_from_points, first_moment
from rgbt_tracking.rig.frame import Frame

_CAMERAS = {
    "color": "colou?r|rgb|visible|vis|eo|c",
    "thermal": "thermal|therm|infrared|lwir|t?ir|t",
}
POINT_HEADINGS = {
    f"{camera}_{axis}": f"({names})(image|img|camera|pixel)?({letters})|({letters})({names})"
    for camera, names in _CAMERAS.items()
    for axis, letters in (("x", "x|u|col"), ("y", "y|v|row"))
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="F.yaml", help="the settings file to write"
    )
    parser.add_argument(
        "--picture", type=Path, metavar="F.png", help="the overlay (default: F.overlay.png)"
    )
    by_hand = parser.add_argument_group("point pairs, in place of the automatic fit")
    ways = by_hand.add_mutually_exclusive_group()
    ways.add_argument(
        "--pair",
        action="append",
        type=lambda text: options.numbers(text, 4, "a pair is CX,CY,TX,TY"),
        metavar="CX,CY,TX,TY",
        help="one thing's colour and thermal pixel; give at least three",
    )
    ways.add_argument("--points", type=Path, metavar="FILE", help="the same, a pair on each line")
    ways.add_argument("--click", action="store_true", help="click them, on the frames at --start")
    options.add_input_arguments(parser)
    options.add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    recording = options.recording_from(args, options.settings_from(args))
    picture = args.picture or args.out.parent / f"{args.out.stem}.overlay.png"
    check_suffix(picture, ".png")
    inputs = [*recording.files, *args.config, *filter(None, [args.points])]
    check_outputs([args.out, picture], inputs)
    if len(recording.cameras) < 2:
        raise InputError(f"calibrating takes both cameras, and {args.input} gives only one")
    with closing(with_progress(recording, shown=not args.click)) as events:
        found = _calibration(args, (event for event in events if isinstance(event, Frame)))
    with whole_file(args.out) as settings_draft:
        settings_draft.write_text(found.yaml(), "utf-8")
        write_png(picture, draw_alignment(found))
    print(*found.summary(), sep="\n")
    print(f"wrote {args.out}; check in {picture} that the outlines lie on their objects")


def _calibration(args: argparse.Namespace, frames: Iterable[Frame]) -> Calibration:
    if args.click:
        moment = first_moment(frames)
        pairs = choose_points(moment)
        # Printed first, so that a refusal doesn't cost the clicks.
        typed = ("--pair " + ",".join(f"{value:.1f}" for value in pair) for pair in pairs)
        print("rgbt:", *typed, file=sys.stderr)
        return calibrate_from_points(pairs, moment)
    if args.points:
        pairs = read_rows(args.points, (4,), POINT_HEADINGS)
        return calibrate_from_points(pairs, first_moment(frames))
    if args.pair:
        return calibrate_from_points(np.array(args.pair), first_moment(frames))
    return calibrate(frames)
