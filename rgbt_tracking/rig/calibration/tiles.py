"""Refines a rough registration by matching each part of the shared view on its own."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rgbt_tracking.rig import peaks
from rgbt_tracking.rig.calibration.edges import Edges, correlation, edges_of, spectra_of
from rgbt_tracking.rig.calibration.fit import Fit, fit_points, misses, scale_of
from rgbt_tracking.rig.geometry.mapping import Matrix, grid_over, shifting, transformed
from rgbt_tracking.rig.pair import Image, size_of

# In pixels of the canvas that both views are laid on:
TILE = 32
REACH = 8
SPAN = TILE + 2 * REACH
AGREEMENT = 2.0  # about one tile in twenty lands this near a wrong fit by chance


@dataclass(frozen=True)
class Vote:
    """A fit, and how many of the view's tiles agree with it."""

    fit: Fit
    agreeing: int
    tiles: int

    @property
    def share(self) -> float:
        return self.agreeing / self.tiles


def refined(
    colors: Sequence[Image], thermals: Sequence[Image], matrix: Matrix, side: int, stride: int
) -> Vote | None:
    """Match tiles near where `matrix` puts them, with the shared view `side` pixels across."""
    outline = transformed(matrix, grid_over(size_of(thermals[0]), 1))
    low = np.maximum(outline.min(axis=0), 0)
    extent = np.minimum(outline.max(axis=0), size_of(colors[0])) - low
    if extent.min() < TILE or scale_of(matrix) < 1e-3:
        return None
    zoom = min(side / extent.max(), 1.5 / max(1, scale_of(matrix)))
    columns, rows = np.maximum(np.round(extent * zoom / TILE), 1).astype(int)
    canvas = int(columns * TILE + 2 * REACH), int(rows * TILE + 2 * REACH)
    origin = np.divide(canvas, 2) - (low + extent / 2) * zoom
    from_color = shifting(*origin) @ np.diag([zoom, zoom, 1])
    from_thermal = from_color @ matrix
    corners = list(itertools.product(*(range(0, end - SPAN + 1, stride) for end in canvas)))
    edges = edges_of(colors, from_color, canvas), edges_of(thermals, from_thermal, canvas)
    source, target = _consensus(_matches(*edges, corners))
    if len(source) < 3:
        return None
    thermal_points = transformed(np.linalg.inv(from_thermal), source)
    color_points = transformed(np.linalg.inv(from_color), target)
    return Vote(fit_points(thermal_points, color_points), len(source), len(corners))


def _matches(color: Edges, thermal: Edges, corners: list[tuple[int, ...]]) -> Matrix:
    """2 x N x 2: thermal tiles' centres, and where each fits the colour edges best."""
    matches = []
    for left, top in corners:
        around = np.s_[:, top : top + SPAN, left : left + SPAN]
        tile = thermal[around][:, REACH:-REACH, REACH:-REACH]
        spectra = (spectra_of(edges, (SPAN, SPAN)) for edges in (color[around], tile))
        scores = correlation(*spectra)[: 2 * REACH + 1, : 2 * REACH + 1]
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        if 0 < x < 2 * REACH and 0 < y < 2 * REACH and best > 1e-3:
            centre = np.array([left, top]) + SPAN / 2
            matches.append((centre, centre + peaks.refined(scores, y, x)[::-1] - REACH))
    return np.reshape(matches, (-1, 2, 2)).swapaxes(0, 1)


def _consensus(matches: Matrix) -> Matrix:
    """The matches that one map explains."""
    if matches.shape[1] < 3:
        return matches
    source, target = np.ascontiguousarray(matches)
    _, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=AGREEMENT)
    agree = inliers.ravel() > 0
    for _ in range(3):
        if agree.sum() >= 3:
            agree = misses(fit_points(*matches[:, agree]).matrix, source, target) < AGREEMENT
    return matches[:, agree]
