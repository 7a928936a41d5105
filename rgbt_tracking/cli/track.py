"""`rgbt track`: follow targets through every frame of a recording."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from rgbt_tracking.box import Box
from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import with_progress
from rgbt_tracking.display.choose_box import choose_box
from rgbt_tracking.display.overlay import draw_overlay
from rgbt_tracking.display.ruler import with_rulers
from rgbt_tracking.errors import InputError
from rgbt_tracking.interrupts import Interrupted, interrupts_deferred
from rgbt_tracking.pipeline.findings import Level, about_candidates, about_world, findings
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.request import StartRequest
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.outputs.files import check_outputs, write_png
from rgbt_tracking.recordings.outputs.track_bag import bag_writer
from rgbt_tracking.recordings.outputs.track_csv import csv_writer
from rgbt_tracking.recordings.outputs.track_trace import trace_writer
from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.recording import Recording
from rgbt_tracking.recordings.replay import from_first_frame, replay
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State

Writer = Callable[[Report, float], None]

_OTHER_OUTPUTS = {".mp4": "--video", ".mcap": "--bag"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--box",
        type=lambda text: StartRequest(parse_box(text)),
        action="append",
        dest="starts",
        metavar="X,Y,W,H",
        help="a target on the first frame: top-left corner and size in pixels; may be repeated",
    )
    parser.add_argument(
        "--point",
        type=lambda text: StartRequest(point=parse_point(text)),
        action="append",
        dest="starts",
        metavar="X,Y",
        help="a target by a point on it; may be repeated. With neither, you draw a box",
    )
    parser.add_argument(
        "--first-frame",
        type=Path,
        metavar="F.png",
        help="write the first frame with rulers, to read a box off; with no target, only that",
    )
    parser.add_argument(
        "--box-camera", choices=options.CAMERAS, help="whose pixels targets are in (default color)"
    )
    parser.add_argument("--out", type=Path, metavar="F.csv", help="default: standard output")
    parser.add_argument("--video", type=Path, metavar="F.mp4", help="write the overlay as a video")
    parser.add_argument("--bag", type=Path, metavar="F.mcap", help="write the tracks as a bag")
    parser.add_argument(
        "--trace", type=Path, metavar="F.jsonl", help="write why each frame was decided as it was"
    )
    options.add_input_arguments(parser)
    options.add_detection_arguments(parser)
    options.add_settings_arguments(parser)


def parse_box(text: str) -> Box:
    return Box(*options.numbers(text, 4, "a box is four numbers, X,Y,W,H"))


def parse_point(text: str) -> tuple[float, float]:
    x, y = options.numbers(text, 2, "a point is two numbers, X,Y")
    return x, y


def run(args: argparse.Namespace) -> None:
    settings = options.settings_from(args)
    recording = options.recording_from(args, settings)
    settings = recording.fit(settings)
    files = [args.out, args.video, args.bag, args.trace, args.first_frame]
    check_outputs(files, [*recording.files, *args.config])
    if args.out and (option := _OTHER_OUTPUTS.get(args.out.suffix.lower())):
        raise InputError(f"--out writes a CSV; for {args.out}, use {option}")
    camera = _box_camera(args, settings, recording)
    starts = args.starts or [StartRequest(Box(*each)) for each in [settings.initial_box] if each]
    if args.first_frame:
        write_png(args.first_frame, with_rulers(_first_frame(recording, camera)))
        if not starts:
            print(f"rgbt: wrote {args.first_frame}; now give --box or --point", file=sys.stderr)
            return
    if not recording.has_detections:  # nothing will name an old frame
        settings = settings.updated({"history.seconds": 0})
    pipeline = Pipeline(
        settings.updated({"initial_box": (), "initial_camera": camera.name.lower()})
    )
    pipeline.initial.others = starts or [StartRequest(_drawn_box(recording, camera))]
    states: Counter[State] = Counter()
    interrupt = None
    with ExitStack() as outputs:
        writers = _writers(args, recording, pipeline, outputs)
        events = with_progress(recording, shown=bool(args.out) or not sys.stdout.isatty())
        try:
            for report, received in replay(from_first_frame(events, camera), pipeline):
                if not report.targets:  # the other camera's images, from before the box's
                    continue
                with interrupts_deferred():
                    for write in writers:
                        write(report, received)
                    states.update(track.state for track in report.tracks)
        except Interrupted as error:
            interrupt = error
        except InputError as error:
            raise InputError(str(error).removeprefix("initial_box: ")) from None
        if not states:
            raise interrupt or _unreadable(recording, camera)
        with interrupts_deferred():
            outputs.close()
    _summarize(recording, pipeline, states, interrupted=bool(interrupt))
    if interrupt:
        raise interrupt


def _box_camera(
    args: argparse.Namespace, settings: PipelineSettings, recording: Recording
) -> Camera:
    camera = options.CAMERAS[args.box_camera or settings.initial_camera]
    if camera in recording.cameras:
        return camera
    if camera == Camera.COLOR and not args.box_camera:
        return Camera.THERMAL
    raise InputError(f"the box is in {camera.name.lower()} pixels, but {recording} has none")


def _first_frame(recording: Recording, camera: Camera) -> Frame:
    frame = next((each for each in recording.frames() if each.camera == camera), None)
    if frame is None:
        raise _unreadable(recording, camera)
    return frame


def _drawn_box(recording: Recording, camera: Camera) -> Box:
    box = choose_box(_first_frame(recording, camera))
    print("rgbt: --box", ",".join(f"{value:g}" for value in box), file=sys.stderr)
    return box


def _unreadable(recording: Recording, camera: Camera) -> InputError:
    reasons = [f": {each.last_error}" for each in recording.decoders if each.camera == camera]
    problem = f"no {camera.name.lower()} image of {recording} can be read{''.join(reasons)}"
    return InputError(problem.removesuffix(": "))


def _writers(
    args: argparse.Namespace, recording: Recording, pipeline: Pipeline, outputs: ExitStack
) -> list[Writer]:
    """The CSV comes last and so closes first: it is kept even if the video then fails."""
    writers: list[Writer] = []
    if args.video:
        add_picture = outputs.enter_context(video_writer(args.video, recording.rate))

        def draw(report: Report, _: float) -> None:
            tracker = pipeline.tracker
            weights = tracker.patch_weights(report.primary_id)
            add_picture(draw_overlay(report, tracker.registration, weights), report.pair.stamp)

        writers.append(draw)
    if args.bag:
        writers.append(outputs.enter_context(bag_writer(args.bag)))
    if args.trace:
        add_lines = outputs.enter_context(trace_writer(args.trace, pipeline.tracker))
        writers.append(lambda report, _: add_lines(report))
    add_rows = outputs.enter_context(csv_writer(args.out))
    return [*writers, lambda report, _: add_rows(report)]


def _summarize(
    recording: Recording, pipeline: Pipeline, states: Counter[State], interrupted: bool
) -> None:
    shares = ", ".join(f"{states[state]} {state.name.lower()}" for state in State)
    verb = "interrupted after" if interrupted else "tracked"
    tracker = pipeline.tracker
    targets = len(tracker.tracks)
    frames = f"{states.total() // targets} frames" + f" and {targets} targets" * (targets > 1)
    lines = [f"{verb} {frames} of {recording}: {shares}"]
    now = max(each.newest.received for each in pipeline.pairer.traffic if each.newest)
    found = findings(pipeline.pairer, recording.decoders, tracker.health, tracker.registration, now)
    found += about_candidates(pipeline.candidates)
    wants_place = pipeline.settings.world.ground or bool(pipeline.localization.transforms)
    found += [
        f for f in about_world(pipeline.localization, wants_place, False) if f.level > Level.OK
    ]
    lines += [str(each) for each in found if each.camera in (None, *recording.cameras)]
    lines += pipeline.geometry_problems
    print(*(f"rgbt: {line}" for line in lines), sep="\n", file=sys.stderr)
