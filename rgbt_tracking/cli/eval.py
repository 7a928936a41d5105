"""`rgbt eval`: score the tracker, and other trackers' result files, against labels."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import sys
from contextlib import closing
from pathlib import Path

from rgbt_tracking.cli import options
from rgbt_tracking.cli.progress import progress_bar
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.attributes import attributes_of
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.episode import Episode, Outcome
from rgbt_tracking.evaluation.plots import PLOTS, draw_plot
from rgbt_tracking.evaluation.result_files import DECIMALS, read_result, write_result
from rgbt_tracking.evaluation.runs import Run, plan_runs, track_all
from rgbt_tracking.evaluation.scoreboard import Scoreboard, scoreboard
from rgbt_tracking.evaluation.table import table
from rgbt_tracking.evaluation.trials import plan_trials
from rgbt_tracking.evaluation.verdicts import Verdict, verdict
from rgbt_tracking.recordings.clips.layouts import LAYOUTS, Layout
from rgbt_tracking.recordings.outputs.files import check_outputs, whole_file
from rgbt_tracking.tracking.settings import TrackerSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    count = options.number(int, 1, 1000)
    add = parser.add_argument
    add("datasets", type=Path, nargs="+", metavar="DATASET", help="a clip, or a folder of clips")
    add("--layout", type=str.lower, choices=LAYOUTS, help="score by this set's convention")
    add("--attributes", type=Path, metavar="DIR", help="where attr_txt/ or AttriSeqsTxt/ is")
    options.add_camera_argument(parser)
    add("--identity", action="store_true", help="also run the exit, blind and pan trials")
    add(
        "--detections",
        type=options.number(float, 0.01),
        metavar="HZ",
        help="give the tracker each clip's detections.csv at this rate",
    )
    add("--jobs", type=count, metavar="N", help="clips at a time (default: one a core)")
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, default="eval_results", metavar="DIR", help="default: %(default)s")
    add("--no-files", action="store_true", help="only print the table")
    add = parser.add_argument_group("other trackers").add_argument
    add(
        "--compare",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="DIR",
        help="folders of result files, one a tracker",
    )
    add("--no-run", action="store_true", help="score only the folders of --compare")
    add = parser.add_argument_group("more runs from the same clips").add_argument
    add("--starts", type=count, default=1, metavar="N", help="start at N points along each clip")
    add("--backward", action="store_true", help="also play each clip backward")
    add("--step", type=count, nargs="+", default=[1], metavar="N", help="use every Nth frame")
    options.add_settings_arguments(parser)


def run(args: argparse.Namespace) -> None:
    settings = options.settings_from(args)
    camera, layout = options.CAMERAS.get(args.camera), LAYOUTS.get(args.layout)
    sources = find_clips(
        args.datasets, settings.thermal, camera, layout, args.detections, args.identity
    )
    attributes = {
        each.name: attributes_of(each.clip.path, len(each.clip), args.attributes)
        for each in sources
    }
    runs = [r for each in sources for r in plan_runs(each, args.starts, args.backward, args.step)]
    trials = [trial for each in sources if args.identity for trial in plan_trials(each)]
    ours = settings.algorithm + f"_{args.camera}" * bool(args.camera)
    ours += "_detections" * bool(args.detections)
    outcomes = _compared(args, runs, taken=[] if args.no_run else [ours])
    results = None if args.no_files or args.no_run else args.out / ours
    if not args.no_files:
        inputs = [file for each in sources for file in each.clip.files] + args.config
        _prepare(args.out, results, inputs, args.compare)
    tried: list[tuple[Episode, Outcome]] = []
    if not args.no_run:
        tracked = _track([*runs, *trials], settings, args.jobs, results)
        outcomes = {ours: tracked[: len(runs)]} | outcomes
        tried += zip(trials, tracked[len(runs) :], strict=True)

    boards: dict[Layout, dict[str, Scoreboard]] = {}
    for layout in dict.fromkeys(each.clip.layout for each in sources):
        chosen = [index for index, each in enumerate(runs) if each.source.clip.layout == layout]
        verdicts = {ours: _verdicts(tried, layout)} if args.identity else {}
        boards[layout] = {
            tracker: scoreboard(
                [(runs[index], found[index]) for index in chosen], attributes, verdicts.get(tracker)
            )
            for tracker, found in outcomes.items()
        }
    print(*(table(*each) for each in boards.items()), sep="\n\n", flush=True)
    if not args.no_files:
        _write_reports(args.out, boards)


def _verdicts(tried: list[tuple[Episode, Outcome]], layout: Layout) -> dict[str, Verdict]:
    return {
        trial.name: verdict(trial, outcome.boxes, outcome.tracking)
        for trial, outcome in tried
        if trial.source.clip.layout == layout and outcome.tracking is not None
    }


def _compared(
    args: argparse.Namespace, runs: list[Run], taken: list[str]
) -> dict[str, list[Outcome]]:
    if args.no_run and not args.compare:
        raise InputError("--no-run leaves nothing to score without --compare")
    if args.no_run and (args.identity or args.detections):
        raise InputError("--identity and --detections need the tracker, so not --no-run")
    if args.compare and not all(each.plain for each in runs):
        raise InputError("result files hold plain runs, so --compare can't go with more runs")
    names = [folder.resolve().name for folder in args.compare]
    return {
        name if (names + taken).count(name) == 1 else f"{folder}/": [
            read_result(folder, each) for each in runs
        ]
        for name, folder in zip(names, args.compare, strict=True)
    }


def _prepare(out: Path, results: Path | None, inputs: list[Path], compared: list[Path]) -> None:
    """Find a folder that can't be written before the runs, rather than after them."""
    folder = results or out
    if any(each.resolve() == folder.resolve() for each in compared):
        raise InputError(f"the results would write over {folder}; choose another --out")
    homes = {each.resolve().parent for each in inputs if each.suffix.lower() == ".txt"}
    if folder.resolve() in homes:
        raise InputError(f"{folder} holds a clip's labels; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    check_outputs([out / "scores.json"], inputs)


def _track(
    runs: list[Episode], settings: TrackerSettings, jobs: int | None, results: Path | None
) -> list[Outcome]:
    """Each result file is written as its run ends, so an interrupt keeps those that are done."""
    outcomes = {}
    finishing = track_all(runs, settings, jobs or len(os.sched_getaffinity(0)))
    frames = sum(len(each.frames) for each in runs)
    with closing(finishing), progress_bar(frames, "frame") as advance:
        for index, outcome in finishing:
            # As written, so that the files score exactly what the table says.
            outcomes[index] = dataclasses.replace(outcome, boxes=outcome.boxes.round(DECIMALS))
            done = runs[index]
            if results and isinstance(done, Run) and done.plain:
                write_result(results / f"{done.source.name}.txt", done, outcomes[index])
            advance(len(done.frames))
    return [outcomes[index] for index in range(len(runs))]


def _write_reports(out: Path, boards: dict[Layout, dict[str, Scoreboard]]) -> None:
    with whole_file(out / "scores.json") as draft:
        named = {layout.name: each for layout, each in boards.items()}
        draft.write_text(json.dumps(named, default=vars))
    for layout, trackers in boards.items():
        for kind in PLOTS:
            scores = {name: board.overall for name, board in trackers.items()}
            draw_plot(out / f"{layout.name}_{kind}.png", kind, layout, scores)
    print(f"rgbt: wrote scores, plots and results to {out}", file=sys.stderr)
