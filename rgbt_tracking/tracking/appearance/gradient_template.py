"""Fits the box's edges to a template of the target's gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.rig.pair import Image
from rgbt_tracking.tracking.appearance.reliability import SLOW_RATE

MARGIN = BOX // 4  # cells around the box in a crop; the template covers half of them
SIDE = BOX + 2 * MARGIN
SHIFTS = np.linspace(-1.6, 1.6, 9)  # cells
GROWTHS = np.linspace(-0.12, 0.12, 9)  # logarithms
FIRST_SHARE = 0.12  # of the template, against drift
SHARPNESS = 80.0  # how much likelier a hypothesis is for each unit of correlation, as a logarithm
USUAL_GROWTH = 0.05


class Match(NamedTuple):
    """Correlations with a crop."""

    fits: Floats  # (2, hypotheses): for each shift and growth along x, and along y
    first: float  # of the first frame's template


def _resamplers() -> Floats:
    """For each shift and growth, the matrix that carries one axis of a crop onto the template."""
    cells = np.arange(BOX + MARGIN) - (BOX + MARGIN - 1) / 2
    scales = np.exp(GROWTHS)[:, None]
    sources = SHIFTS[:, None, None] + scales * cells + (SIDE - 1) / 2
    # The blur is the same at every phase and scale, so no hypothesis wins by being smoother.
    kernels = np.exp(-2 * ((sources[..., None] - np.arange(SIDE)) / scales[..., None]) ** 2)
    taper = np.hanning(len(cells) + 2)[1:-1, None] ** 0.25
    kernels *= taper / kernels.sum(axis=-1, keepdims=True)
    return kernels.reshape(-1, len(cells), SIDE).astype(np.float32)


def _band(matrices: Floats) -> tuple[Floats, Image]:
    """A column for each matrix, with only the entries that matter in any, and their places."""
    flat = matrices.reshape(len(matrices), -1)
    places = np.flatnonzero(flat.max(axis=0) > 1e-3)
    return flat.T[places], places


_RESAMPLERS = _resamplers()
_STILL = _RESAMPLERS[len(_RESAMPLERS) // 2]
_CROSS, _CROSS_PLACES = _band(_RESAMPLERS)
_ENERGY, _ENERGY_PLACES = _band(_RESAMPLERS.transpose(0, 2, 1) @ _RESAMPLERS)
_GROWTH_PRIOR = np.tile(-0.5 * (GROWTHS / USUAL_GROWTH) ** 2, len(SHIFTS))
_HYPOTHESES = np.array([(shift, growth, 1) for shift in SHIFTS for growth in GROWTHS])
NO_MATCH = np.zeros((2, len(_HYPOTHESES)), np.float32)
_AVERAGE = (
    np.pad(np.ones((BOX + MARGIN,) * 2, np.float32), MARGIN // 2).ravel() / (BOX + MARGIN) ** 2
)


def _gradients(crops: Sequence[Window]) -> Floats:
    """Shape (crops, 4, SIDE, SIDE): both gradients and their strengths, with strong edges tamed."""
    levels = np.array([crop[..., 0] for crop in crops], np.float32)
    features = np.zeros((len(crops), 4, SIDE, SIDE), np.float32)
    signed, strengths = features[:, :2], features[:, 2:]
    np.subtract(levels[..., 2:], levels[..., :-2], out=signed[:, 0, :, 1:-1])
    np.subtract(levels[:, 2:], levels[:, :-2], out=signed[:, 1, 1:-1])
    np.abs(signed, out=strengths)
    features /= np.sqrt(strengths[:, :1] + strengths[:, 1:] + 8)
    strengths -= (strengths.reshape(len(crops), 2, -1) @ _AVERAGE)[..., None, None]
    strengths *= 2
    return features


def _unit(features: Floats) -> Floats:
    return features / (math.sqrt(np.vdot(features, features)) + 1e-3)


def _template(crop: Window) -> Floats:
    return _unit(_STILL @ _gradients([crop])[0] @ _STILL.T)


class GradientTemplate:
    def __init__(self, crop: Window) -> None:
        self.first = self._recent = _template(crop)
        self._blend()

    def learn(self, crop: Window) -> None:
        self._recent = self._recent + SLOW_RATE * (_template(crop) - self._recent)
        self._blend()

    def _blend(self) -> None:
        template = _unit((1 - FIRST_SHARE) * self._recent + FIRST_SHARE * self.first)
        both = np.array([template, template.swapaxes(1, 2)])
        self.columns = both.reshape(2, -1, BOX + MARGIN).swapaxes(1, 2).copy()  # for x, and for y


def match(templates: Sequence[GradientTemplate], crops: Sequence[Window]) -> list[Match]:
    """Of each camera's template with its crop, in one pass."""
    features, count = _gradients(crops), 2 * len(crops)
    both = np.concatenate([features, features.swapaxes(2, 3)], axis=1)
    lines = (_STILL @ both).reshape(count, -1, SIDE)
    columns = np.concatenate([each.columns for each in templates])
    cross = (columns @ lines).reshape(count, -1).take(_CROSS_PLACES, axis=1)
    energy = (lines.swapaxes(1, 2) @ lines).reshape(count, -1).take(_ENERGY_PLACES, axis=1)
    fits = (cross @ _CROSS / np.sqrt(energy @ _ENERGY + 1)).reshape(len(crops), 2, -1)
    return [
        Match(own, float(np.vdot(template.first, _unit(seen))))
        for template, own, seen in zip(templates, fits, lines[::2] @ _STILL.T)
    ]


def best_fit(matches: Floats) -> tuple[complex, tuple[float, float]]:
    """The expected shift, x + iy in cells, and the growth of the width and of the height."""
    odds = np.exp(SHARPNESS * (matches - matches.max(axis=1, keepdims=True)) + _GROWTH_PRIOR)
    (shift_x, growth_x, sum_x), (shift_y, growth_y, sum_y) = (odds @ _HYPOTHESES).tolist()
    return complex(shift_x / sum_x, shift_y / sum_y), (growth_x / sum_x, growth_y / sum_y)


def boxed(crop: Window) -> Window:
    """The brightness inside a crop's box."""
    return crop[MARGIN:-MARGIN, MARGIN:-MARGIN, 0]
