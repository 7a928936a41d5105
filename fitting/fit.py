"""Fits the cues' weights on labelled footage.

Usage: python fitting/fit.py FOOTAGE FOLDER

FOLDER gets all.json, from every video, and half_0.json and half_1.json for check.py. The tracker's
own decisions shape what it sees next, so each round plays with the weights of the round before.
"""

import argparse
from pathlib import Path

import numpy as np
from footage import Job, held_out, play_all, videos_in
from prior import PRIOR, signs
from samples import Table
from scipy.special import logit
from training import chain_batches, cross_entropy, table_batches, train

from rgbt_tracking import TrackerSettings
from rgbt_tracking.tracking.association.cues import IDENTITY_CUES, MATCH_CUES
from rgbt_tracking.tracking.association.weights import Weights

ROUNDS = "varied", "varied", "fixed", "varied", "varied", "fixed"
TRIAL_WEIGHT = 3
USUAL_LENGTH = 150  # frames; a longer episode has more of the same, and weighs less for each
# Larger networks and weaker decay fit the videos that they have seen, and do worse on the others.
MATCH_UNITS, MATCH_DECAY = 16, 3e-4
IDENTITY_UNITS, IDENTITY_DECAY = 16, 3e-3
STEPS = 700


def fitted(results, calibrates):
    links, chains = [], []
    for result in results:
        weight = 1 if result.episode.kind == "run" else TRIAL_WEIGHT
        weight = np.float32(weight / max(len(result.confidence) / USUAL_LENGTH, 1) ** 0.5)
        if table := result.samples.links:
            links.append(table.scaled(weight))
        chains += [each._replace(table=each.table.scaled(weight)) for each in result.samples.chains]
    return Weights(
        train(
            table_batches(links, cross_entropy, 32),
            PRIOR.match.weights,
            signs(MATCH_CUES),
            MATCH_UNITS,
            MATCH_DECAY,
            STEPS,
        ),
        train(
            chain_batches(chains, 16),
            PRIOR.identity.weights,
            signs(IDENTITY_CUES),
            IDENTITY_UNITS,
            IDENTITY_DECAY,
            STEPS,
        ),
        calibration(results) if calibrates else PRIOR.calibration,
    )


def calibration(results):
    """From the claims in the plain runs, which were all played with the other half's weights."""
    tables = []
    for result in results:
        if result.job.seed is None and result.episode.kind == "run":
            known, on_target = result.on_target()
            claims = known & result.outcome.tracking
            log_odds = logit(result.confidence[claims].clip(0, 0.9999))[:, None]
            columns = log_odds, on_target[claims], np.full(claims.sum(), 1 / known.sum())
            tables.append(Table(*(each.astype(np.float32) for each in columns)))
    return train(
        table_batches(tables, cross_entropy, 1), PRIOR.calibration.weights, np.ones(1), 0, 0, STEPS
    )


def save_halves(results, folder, calibrates=False):
    for half in (0, 1):
        own = [each for each in results if each.job.video.half == half]
        (fitted(own, calibrates) if own else PRIOR).save(folder / f"half_{half}.json")


def fit(footage, folder):
    videos, results = videos_in(footage), []
    folder.mkdir(parents=True, exist_ok=True)
    for number, kind in enumerate(ROUNDS):
        save_halves(results, folder)
        seed = number if kind == "varied" else None
        results += play_all(
            Job(video, held_out(TrackerSettings(), folder, video), detects, seed, True)
            for video in videos
            for detects in {False, video.has_detections}
        )
        print(f"Round {number + 1} of {len(ROUNDS)}: {len(results)} episodes", flush=True)
    save_halves(results, folder, calibrates=True)
    fitted(results, calibrates=True).save(folder / "all.json")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    fit(args.footage, args.folder)
