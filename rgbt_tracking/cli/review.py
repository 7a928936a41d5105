"""`rgbt review`: show what the tracker did in a recorded run."""

from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import progress_bar
from rgbt_tracking.display.overlay import draw_overlay
from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.interrupts import interrupts_deferred
from rgbt_tracking.recordings.open import bag_files
from rgbt_tracking.recordings.outputs.files import check_outputs, whole_file
from rgbt_tracking.recordings.outputs.track_csv import csv_writer
from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.recording import Located, Selection
from rgbt_tracking.review.events import Events
from rgbt_tracking.review.geojson import ROBOT, paths_writer
from rgbt_tracking.review.pictures import Pictures
from rgbt_tracking.review.plot import Plot

if TYPE_CHECKING:
    from rgbt_tracking.review.run import Run

FILES = VIDEO, CSV, EVENTS, PLOT, MAP = (
    "overlay.mp4",
    "tracks.csv",
    "events.txt",
    "plot.png",
    "map.geojson",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="a bag with the tracker's `tracks`")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: BAG's name and _review")
    parser.add_argument("--no-video", action="store_true", help="write only the rest")
    group = parser.add_argument_group("reading")
    options.add_span_arguments(group)
    group.add_argument("--tracks-topic", default="", metavar="TOPIC", help="one of several rigs'")
    options.add_topic_arguments(group, "color", "thermal")
    options.add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with from_pip("rosbags", "reading a bag"):
        from rgbt_tracking.review.cameras import recorded_cameras
        from rgbt_tracking.review.run import Run
    if not (files := bag_files(args.bag)):
        raise InputError(f"{args.bag} is not a bag")
    topics = {name: getattr(args, name) for name in ("color_topic", "thermal_topic", "fix_topic")}
    selection = Selection(start=args.start, end=args.end, **topics)
    recorded = Run(args.bag, files, selection, args.tracks_topic)
    settings = options.settings_from(args, recorded.settings())
    cameras = (
        None if args.no_video else recorded_cameras(args.bag, files, recorded, settings, selection)
    )
    pictures = Pictures(cameras.events(), settings) if cameras else None

    bag = args.bag.with_suffix("") if args.bag.suffix in (".zstd", ".active") else args.bag
    home = bag.stem if files == [args.bag] else files[0].parent.resolve().name
    out = args.out or Path(f"{home}_review")
    out.mkdir(parents=True, exist_ok=True)
    check_outputs([out / name for name in FILES], [*files, *args.config])
    with interrupts_deferred() as signals:
        written = _review(recorded, pictures, out, home, signals)
        notes = [f"wrote {', '.join(written)} to {out}" + ", as far as it got" * bool(signals)]
        if not (pictures or args.no_video):
            notes.append(f"there is no video, as {args.bag} has no camera images")
        if pictures and pictures.missing:
            notes.append(f"the images of {pictures.missing} frames were not recorded")
        if MAP not in written:
            notes.append(f"there is no map, as {args.bag} has no latitudes and longitudes")
        if stale := [name for name in FILES if name not in written and (out / name).exists()]:
            notes.append(f"{out} also has {', '.join(stale)}, from an earlier review")
        print((out / EVENTS).read_text("utf-8"), end="", flush=True)
        print(*(f"rgbt: {note}" for note in notes), sep="\n", file=sys.stderr)


def _review(
    recorded: Run, pictures: Pictures | None, out: Path, title: str, signals: list[int]
) -> list[str]:
    """Writes the review's files, and returns their names."""
    from rgbt_tracking.review.run import Diagnosed

    events, plot, reports = Events(), Plot(title, recorded.span), 0
    with ExitStack() as stack:
        if pictures:
            add_picture = stack.enter_context(video_writer(out / VIDEO, recorded.rate))
        paths = stack.enter_context(paths_writer(out / MAP))
        add_rows = stack.enter_context(csv_writer(out / CSV))
        advance = stack.enter_context(progress_bar(recorded.count, "frame"))
        for event in recorded.events():
            seconds = event.received - recorded.began
            if isinstance(event, Located):
                paths.add(ROBOT, event.fix, seconds)
            elif isinstance(event, Diagnosed):
                events.add_diagnosis(event.message, seconds)
            else:
                report, reports = event.report, reports + 1
                add_rows(report)
                events.add(report, seconds)
                plot.add(report, seconds)
                if report.primary and (place := report.primary.placement) and place.fix:
                    paths.add(report.primary_id, place.fix, seconds)
                if pictures:
                    shown = pictures.shown(report, event.received)
                    add_picture(draw_overlay(shown, pictures.registration, None, seconds), seconds)
                advance(1)
                if signals:
                    break
        if not reports:
            raise InputError(f"there are no tracks on {recorded.topic} between --start and --end")
        with whole_file(out / EVENTS) as draft:
            draft.write_text("".join(f"{line}\n" for line in events.lines()), "utf-8")
        plot.write(out / PLOT)
    return [*[VIDEO] * bool(pictures), CSV, EVENTS, PLOT, *[MAP] * bool(paths)]
