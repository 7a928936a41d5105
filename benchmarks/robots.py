"""Steering, placing and following, on simulated robots and without ROS."""

import numpy as np
from harness import run
from simulations.following import pursue
from simulations.panning import is_wrong
from simulations.placing import EXACT, IN_ELLIPSE, NOISY, flights
from simulations.pointing import (
    TRIALS,
    Proportional,
    Trial,
    best_proportional,
    pointing_error,
    tracked_images,
)

from rgbt_tracking.config_file import load_settings
from rgbt_tracking.evaluation.protocol import episodes_of
from rgbt_tracking.guidance.gimbal import GimbalController
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.settings import PipelineSettings


def pointing():
    """A gimbal's pointing error, against a proportional controller at its best gain."""
    print("| Trial | Ours, deg RMS | Proportional | Its gain, 1/s |\n|---|---|---|---|")
    gain = best_proportional(Trial())[1]
    ours, theirs = (
        pointing_error(controller, Trial(), tracked_images)
        for controller in (GimbalController(), Proportional(gain))
    )
    print(f"| 40 degree swing, tracked in images | {ours:.2f} | {theirs:.2f} | {gain:g} |")
    for name, trial in TRIALS.items():
        theirs, gain = best_proportional(trial)
        ours = pointing_error(GimbalController(), trial)
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {gain:g} |")


def placing():
    """How far off a drone places a walker, and whether the covariance says so."""
    for name, errors in (("exact", EXACT), ("noisy", NOISY)):
        misses, squares = flights(errors, 20, 50).T
        print(
            f"{name} poses: {len(misses)} fixes of 1000; miss {np.median(misses):.2f} m at the "
            f"median and {misses.max():.2f} at worst; "
            f"{(squares < IN_ELLIPSE).mean():.1%} in the 95% ellipse"
        )


def following(seeds=20):
    """Whom a robot follows through a crowd, and whether it resumes after losing them."""
    runs = []
    print("seed  on the person, s  on another, s  stopped  resumed")
    for seed in range(seeds):
        runs.append(each := pursue(seed))
        print(
            f"{seed:4}{each.right_seconds:18.1f}{each.wrong_seconds:15.2f}"
            f"{each.stopped!s:>9}{each.resumed!s:>9}",
            flush=True,
        )
    print(
        f"At most {max(each.wrong_seconds for each in runs):.2f} s on another; "
        f"resumed in {sum(each.resumed for each in runs)} of {len(runs)}"
    )


def panning(folders):
    """The trials in which the view turns away from a person, without TF and with it."""
    ranged = load_settings(PipelineSettings(), shipped("config/nav2.yaml"))
    rigs = {
        "no TF": ranged.updated({"world.frame": ""}),
        "TF": PipelineSettings(),
        "TF and a range": ranged,
    }
    trials = [t for path in folders for t in episodes_of(path) if t.kind == "pan"]
    wrong = [[is_wrong(trial, settings) for settings in rigs.values()] for trial in trials]
    for name, verdicts in zip(rigs, zip(*wrong)):
        names = [trial.name for trial, each in zip(trials, verdicts) if each]
        print(f"{name}: {len(names)} of {len(trials)} wrong", *names, sep="\n  ")


if __name__ == "__main__":
    run(pointing, placing, following, panning)
