"""Calibration from ordinary footage: no chequerboard, and no need for unbroken time."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.calibration.calibration import Calibration
from rgbt_tracking.rig.calibration.fit import fit_points, flipping
from rgbt_tracking.rig.calibration.samples import Sampler
from rgbt_tracking.rig.calibration.search import likely_registrations
from rgbt_tracking.rig.calibration.tiles import TILE, Vote, refined
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.mapping import scaling, transformed
from rgbt_tracking.rig.pair import Camera, Image, size_of

FIRST_ATTEMPT = 20.0  # s into the recording; each later attempt is three times as far in
SEARCHED_SAMPLES = 6
CANDIDATES = 5
ROUGH_SIDE, FINE_SIDE = 160, 256
FEWEST_AGREEING = 25
SMALLEST_SHARE = (
    0.4  # unrelated videos reach 0.15; up to here a fit rests on too little of the view
)


def calibrate(frames: Iterable[Frame]) -> Calibration:
    """Reads only as far as it takes to find a fit that can be trusted, or raises InputError."""
    sampler, start, attempt = Sampler(), None, FIRST_ATTEMPT
    for frame in frames:
        sampler.add(frame)
        start = frame.received if start is None else start
        if frame.received - start > attempt:
            attempt = 3 * (frame.received - start)
            if (vote := _best_vote(sampler)) and _trusted(vote):
                return _calibration(sampler, vote)
    return calibrate_from_samples(sampler)


def calibrate_from_samples(sampler: Sampler) -> Calibration:
    sampler.finish()
    check_both_cameras(sampler)
    vote = _best_vote(sampler)
    if vote and _trusted(vote):
        return _calibration(sampler, vote)
    found = f"only {vote.agreeing} of {vote.tiles} tiles" if vote else "no tiles"
    raise InputError(
        f"no fit can be trusted, as {found} of the view agree on one; record a scene whose "
        "outlines both cameras see, or give point pairs with --points or --click"
    )


def check_both_cameras(sampler: Sampler) -> None:
    if not sampler.samples:
        raise InputError("calibrating takes both cameras, and the input has no moment with both")


def _trusted(vote: Vote) -> bool:
    return vote.agreeing >= FEWEST_AGREEING and vote.share >= SMALLEST_SHARE


def _support(vote: Vote) -> float:
    """Rises with both the number and the share of tiles that agree."""
    return vote.agreeing * vote.share


def _best_vote(sampler: Sampler) -> Vote | None:
    """An uncalibrated rig hides a clock offset, so arrival times get a try beside the stamps."""
    samples = sampler.samples
    if not samples:
        return None
    timings = [[sample.color for sample in samples]]
    if 2 * sum(sample.color is not sample.color_by_arrival for sample in samples) > len(samples):
        timings.append([sample.color_by_arrival for sample in samples])
    thermals = [sample.thermal for sample in samples]
    votes = [_vote(colors, thermals) for colors in timings]
    if not any(vote and _trusted(vote) for vote in votes):
        votes += [_flipped_vote(colors, thermals) for colors in timings[:1]]
    return max(filter(None, votes), key=_support, default=None)


def _flipped_vote(colors: Sequence[Image], thermals: Sequence[Image]) -> Vote | None:
    """For a camera that is mounted upside down, or whose picture is mirrored."""
    for across, down in (True, False), (True, True), (False, True):
        axes = (0,) * down + (1,) * across
        vote = _vote(colors, [np.ascontiguousarray(np.flip(each, axes)) for each in thermals])
        if vote and _trusted(vote):
            flip = flipping(size_of(thermals[0]), across, down)
            return dataclasses.replace(vote, fit=vote.fit.after(flip))
    return None


def _vote(colors: Sequence[Image], thermals: Sequence[Image]) -> Vote | None:
    few = slice(None, None, -(-len(colors) // SEARCHED_SAMPLES))
    candidates = likely_registrations(colors[few], thermals[few], CANDIDATES)
    rough = (refined(colors, thermals, matrix, ROUGH_SIDE, TILE) for matrix in candidates)
    vote = max(filter(None, rough), key=_support, default=None)
    for stride in (TILE, TILE // 2):
        vote = vote and refined(colors, thermals, vote.fit.matrix, FINE_SIDE, stride)
    return vote


def _calibration(sampler: Sampler, vote: Vote) -> Calibration:
    color_size, thermal_size = (sampler.sizes[camera] for camera in Camera)
    shown = sampler.samples[len(sampler.samples) // 2]
    flip = flipping(thermal_size, vote.fit.is_mirrored, False)
    to_thermal = flip @ scaling(size_of(shown.thermal), thermal_size)
    fit = fit_points(
        transformed(to_thermal, vote.fit.thermal_points),
        transformed(scaling(size_of(shown.color), color_size), vote.fit.color_points),
    ).after(flip)
    evidence = f"{vote.agreeing} of {vote.tiles} tiles of the view agree"
    return Calibration(fit, evidence, color_size, thermal_size, shown.color, shown.thermal)
