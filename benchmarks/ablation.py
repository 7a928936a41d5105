"""What each part of the trackers earns: mean success with that part turned off.

Usage: python benchmarks/ablation.py FOOTAGE [--jobs 2]

FOOTAGE holds `paired` and `single`, each a folder of clips. Every clip is run forward and backward.
"""

import argparse
from pathlib import Path

from rgbt_tracking import Camera, TrackerSettings, load_settings
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.runs import plan_runs, track_all
from rgbt_tracking.evaluation.scoreboard import scoreboard
from rgbt_tracking.installed import shipped

ADDITIONS = (
    "camera_motion",
    "velocity",
    "likelihood",
    "parallax",
    "loss_detection",
    "wide_search",
    "look_alikes",
)
CHANGES = {
    "graph_struck": [
        ("graph_struck.patch_weights", False),
        ("graph_struck.learned_affinity", False),
        ("tracking.camera_weights", "equal"),
        ("tracking.camera_weights", "paper"),
        ("tracking.size", "scale"),
        ("tracking.size", "fixed"),
        *((f"tracking.{name}", False) for name in ADDITIONS),
    ],
    "compressive_kalman": [("compressive_kalman.kalman_filter", False)],
}


def report(name, settings, groups, jobs):
    cells = []
    for clips in groups:
        runs = [run for clip in clips for run in plan_runs(clip, backward=True)]
        results = [(runs[index], outcome) for index, outcome in track_all(runs, settings, jobs)]
        score = scoreboard(results, {clip.name: {} for clip in clips}).overall
        cells += [f"{score.success:.3f}", f"{score.tracking_on_target:.3f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    groups = [find_clips([args.footage / name]) for name in ("paired", "single")]
    print("| | paired | on target | single | on target |")
    for algorithm, changes in CHANGES.items():
        defaults = TrackerSettings(algorithm)
        report(algorithm, defaults, groups, args.jobs)
        report(
            "paper.yaml", load_settings(defaults, shipped("config/paper.yaml")), groups, args.jobs
        )
        for camera in Camera:
            clips = find_clips([args.footage / "paired"], camera=camera)
            report(f"{camera.name.lower()} only", defaults, [clips], args.jobs)
        for name, value in changes:
            two_cameras = name.endswith(("camera_weights", "parallax"))
            chosen = groups[:1] if two_cameras else groups
            report(
                f"`{name}: {str(value).lower()}`",
                defaults.updated({name: value}),
                chosen,
                args.jobs,
            )


if __name__ == "__main__":
    main()
