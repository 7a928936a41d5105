"""Calibration from points that a user has matched."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.calibration.automatic import check_both_cameras
from rgbt_tracking.rig.calibration.calibration import Calibration
from rgbt_tracking.rig.calibration.fit import Fit, affine, fit_points, flipping, misses, similarity
from rgbt_tracking.rig.calibration.samples import Sampler
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.mapping import Matrix, transformed
from rgbt_tracking.rig.pair import Camera

FEWEST_PAIRS, MOST_PAIRS = 3, 2000
LARGEST_ERROR = 0.03  # of the colour image's diagonal
CLICK_ERROR = 1.0  # px


def first_moment(frames: Iterable[Frame]) -> Sampler:
    sampler = Sampler()
    for frame in frames:
        sampler.add(frame)
        if sampler.samples:
            return sampler
    sampler.finish()
    check_both_cameras(sampler)
    return sampler


def calibrate_from_points(pairs: Matrix, sampler: Sampler) -> Calibration:
    """Each row of `pairs` is colour x, y, then thermal x, y. Raises InputError for a poor fit."""
    if not FEWEST_PAIRS <= len(pairs) <= MOST_PAIRS:
        raise InputError(f"give {FEWEST_PAIRS} to {MOST_PAIRS} point pairs, not {len(pairs)}")
    color_size, thermal_size = (sampler.sizes[camera] for camera in Camera)
    inside = ((pairs >= 0) & (pairs <= (*color_size, *thermal_size))).all(axis=1)
    if not inside.all():
        raise InputError(
            "point pair {} lies outside the images, which are {}x{} and {}x{}; a pair is colour "
            "x, y, then thermal x, y".format(inside.argmin() + 1, *color_size, *thermal_size)
        )
    color, thermal = pairs[:, :2], pairs[:, 2:]
    flip = flipping(thermal_size, _is_mirrored(thermal, color), False)
    thermal = transformed(flip, thermal)
    kept = _without_slips(thermal, color)
    fit = fit_points(thermal[kept], color[kept]).after(flip)
    _check_trust(fit, math.hypot(*color_size))
    evidence = f"{len(kept)} point pairs agree"
    if slips := [str(index + 1) for index in range(len(pairs)) if index not in kept]:
        evidence += f"; left out: {', '.join(slips[:10])}{', ...' * (len(slips) > 10)}"
    shown = sampler.samples[0]
    return Calibration(fit, evidence, color_size, thermal_size, shown.color, shown.thermal)


def _is_mirrored(thermal: Matrix, color: Matrix) -> bool:
    plain, mirrored = (
        float(np.median(misses(similarity(each, color), each, color)))
        for each in (thermal, thermal * (-1, 1))
    )
    return 2 * max(mirrored, CLICK_ERROR) < plain


def _without_slips(thermal: Matrix, color: Matrix) -> list[int]:
    """The indices left when up to a quarter, which the others contradict, are taken out."""
    kept = list(range(len(color)))
    while len(kept) > max(4, 0.75 * len(color)):
        model = affine if len(kept) > 8 else similarity
        worst = kept[misses(model(thermal[kept], color[kept]), thermal[kept], color[kept]).argmax()]
        rest = [index for index in kept if index != worst]
        missed = misses(model(thermal[rest], color[rest]), thermal, color)
        if missed[worst] < 5 * max(float(np.median(missed[rest])), CLICK_ERROR):
            break
        kept = rest
    return kept


def _check_trust(fit: Fit, diagonal: float) -> None:
    spread = float(np.hypot(*fit.color_points.std(axis=0)))
    if fit.error > LARGEST_ERROR * diagonal:
        raise InputError(
            f"no fit can be trusted, as the point pairs disagree by {fit.error:.0f} px; check "
            "that each is colour x, y, then thermal x, y of one thing, or give more"
        )
    # An error in scale or rotation grows from the points' spread to the image's corners.
    slack = max(fit.error, CLICK_ERROR) / math.sqrt(len(fit.color_points))
    if slack / 2 > 2 * LARGEST_ERROR * spread or fit.scale < 1e-2:
        raise InputError("no fit can be trusted, as the points lie too close together; spread them")
