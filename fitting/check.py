"""Scores each half of the videos with the weights that were fitted on the other half.

Usage: python fitting/check.py FOOTAGE FOLDER [--algorithm A] [--detections] [--set NAME=VALUE ...]
"""

import argparse
from pathlib import Path

import numpy as np
import yaml
from footage import ALGORITHMS, SETS, Job, held_out, play_all, videos_in

from rgbt_tracking import TrackerSettings
from rgbt_tracking.evaluation.protocol import score_runs
from rgbt_tracking.evaluation.verdicts import tally, verdict


def report(results):
    rows = {}
    for name in SETS:
        played = [each for each in results if each.job.video.folder.parent.name == name]
        if score := score_runs((each.episode, each.outcome) for each in played):
            rows[name] = score.success, score.tracking_on_target, score.on_target_tracking
    rows["mean"] = np.mean(list(rows.values()), axis=0)
    print(f"{'':14}success  TRACKING is on target  on target is TRACKING")
    for name, (success, precision, recall) in rows.items():
        print(f"{name:14}{success:7.3f}{precision:23.1%}{recall:23.1%}")
    trials = [each for each in results if each.episode.kind != "run"]
    for kind, counted in tally(
        [verdict(each.episode, each.outcome.boxes, each.outcome.tracking) for each in trials]
    ).items():
        back = "" if counted.back is None else f", {counted.back:.0%} back"
        print(f"{kind:6}{counted.count:4} trials, {counted.wrong:.1%} wrong{back}")
    _report_calibration([each for each in results if each.episode.kind == "run"])


def _report_calibration(runs):
    confidence, on_target = [], []
    for each in runs:
        known, on = each.on_target()
        confidence.append(each.confidence[known])
        on_target.append(on[known])
    confidence, on_target = np.concatenate(confidence), np.concatenate(on_target)
    for level in (0.6, 0.8, 0.95):
        near = abs(confidence - level) < 0.05
        share = f", {on_target[near].mean():.0%} on target" if near.any() else ""
        print(f"confidence {level} +- 0.05: {near.sum()} frames{share}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--algorithm", choices=ALGORITHMS, default=ALGORITHMS[0])
    parser.add_argument("--detections", action="store_true", help="the crowds alone, with them")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    args = parser.parse_args()
    changes = {
        name: yaml.safe_load(value) for name, _, value in (s.partition("=") for s in args.set)
    }
    settings = TrackerSettings(args.algorithm).updated(changes)
    videos = [
        each for each in videos_in(args.footage) if each.has_detections or not args.detections
    ]
    report(
        play_all(
            Job(each, held_out(settings, args.folder, each), args.detections) for each in videos
        )
    )


if __name__ == "__main__":
    main()
