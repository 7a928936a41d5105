"""Fits the cues' weights on labelled footage.

Usage: python fitting/fit.py FOOTAGE FOLDER [--siamese MODEL]

FOLDER gets all.json, from every video, and half_0.json and half_1.json for check.py. With the
Siamese network's folder, it also gets the same three for running with that network. The tracker's
own decisions shape what it sees next, so each round plays with the weights of the round before.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from footage import Job, held_out, play_all, videos_in, weights_path
from samples import Table
from scipy.special import logit
from training import train

from rgbt_tracking import TrackerSettings
from rgbt_tracking.tracking.association.weights import load_weights

FIRST_GUESS = load_weights(str(Path(__file__).with_name("first_guess.json")))
ROUNDS = "varied", "fixed", "varied", "fixed"
SIAMESE_ROUNDS = "varied", "fixed"
TRIAL_WEIGHT = 3
VARIED_WEIGHT = 0.5  # staged hazards are far commoner than real ones
STRANGER_COST = 1.4  # of taking a stranger for the target, against missing its return
USUAL_LENGTH = 150  # frames; a longer episode has more of the same, and weighs less for each


def fitted(results, calibrated_on=()):
    """A question that never came up keeps its first guess."""
    tables = {}
    for result in results:
        weight = 1 if result.episode.kind == "run" else TRIAL_WEIGHT
        weight *= 1 if result.job.seed is None else VARIED_WEIGHT
        weight /= max(len(result.confidence) / USUAL_LENGTH, 1) ** 0.5
        for question, table in result.samples.items():
            tables.setdefault(question, []).append(table.scaled(weight))
    tables["calibration"] = [claims(each) for each in calibrated_on if each.episode.kind == "run"]
    sums = {name: train(name, Table.joined(each)) for name, each in tables.items() if each}
    if own := sums.get("challenger"):
        sums["challenger"] = own._replace(bias=own.bias - math.log(STRANGER_COST))
    return FIRST_GUESS._replace(**sums)


def claims(result):
    """Of a run that was played with the other half's weights, not yet calibrated."""
    known, on_target = result.on_target()
    claimed = known & result.outcome.tracking
    log_odds = logit(result.confidence[claimed].clip(0, 0.9999))[:, None]
    columns = log_odds, on_target[claimed], np.ones(claimed.sum())
    return Table(*(each.astype(np.float32) for each in columns))


def save(results, last_round, folder, settings):
    """All three share the calibration, which only videos left out can teach."""
    for name, halves in (("half_0", {0}), ("half_1", {1}), ("all", {0, 1})):
        own = [each for each in results if each.job.video.half in halves]
        fitted(own, last_round).save(weights_path(folder, settings, name))


def fit(videos, folder, settings, rounds, results):
    """Adds its rounds to the `results` of any earlier fit."""
    for kind in rounds:
        save(results, [], folder, settings)
        seed = len(results) if kind == "varied" else None
        played = play_all(
            Job(video, held_out(settings, folder, video), detects, seed, True)
            for video in videos
            for detects in {False, video.has_detections and not settings.siamese.model}
        )
        results += played
        print(f"{len(results)} episodes", flush=True)
    save(results, played, folder, settings)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--siamese", metavar="MODEL")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    videos, results = videos_in(args.footage), []
    fit(videos, args.folder, TrackerSettings(), ROUNDS, results)
    if args.siamese:
        settings = TrackerSettings().updated({"siamese.model": args.siamese})
        fit(videos, args.folder, settings, SIAMESE_ROUNDS, results)


if __name__ == "__main__":
    main()
