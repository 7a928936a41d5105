"""Fits the box's edges to a template of the target's outline and shading."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window

MARGIN = 8  # window pixels around the box
CELL = 2
SIDE = (BOX + 2 * MARGIN) // CELL
INSET = 2
SHIFTS = np.linspace(-3, 3, 13)  # window pixels
GROWTHS = np.linspace(-0.15, 0.15, 13)  # logarithms
RATE = 0.05
FIRST = 0.15
SHADE = 0.05
CHROMA = 1.0
BLUR = 0.6
TAPER = 1.0

def _resamplers() -> Floats:
    """For each shift and growth, the matrix that carries one axis of a crop onto the template."""
    cells = np.arange(INSET, SIDE - INSET) - (SIDE - 1) / 2
    sources = SHIFTS[:, None, None] / CELL + np.exp(GROWTHS)[:, None] * cells + (SIDE - 1) / 2
    # A Gaussian blurs equally at every phase, so no hypothesis wins by being smoother.
    kernels = np.exp(-0.5 * ((sources[..., None] - np.arange(SIDE)) / BLUR) ** 2)
    kernels /= kernels.sum(axis=-1, keepdims=True)
    return kernels.reshape(-1, len(cells), SIDE).astype(np.float32)

def setup():
    global _RESAMPLERS, _STILL, _TAPER, _CROSS, _ENERGY, _W2
    _RESAMPLERS = _resamplers()
    _STILL = _RESAMPLERS[len(_RESAMPLERS) // 2]
    n = SIDE - 2 * INSET
    _TAPER = (np.hanning(n + 2)[1:-1] ** (TAPER*0.25)).astype(np.float32)
    _W2 = np.outer(_TAPER, _TAPER)
    tapered = _RESAMPLERS * _TAPER[:, None]
    _CROSS = tapered.reshape(len(tapered), -1)
    _ENERGY = (tapered.transpose(0, 2, 1) @ tapered).reshape(len(tapered), -1)
    _STILL = tapered[len(tapered) // 2]
setup()


def describe(crop: Window) -> Floats:
    """Shape (channels, SIDE, SIDE): edge strength in four directions, and shading."""
    levels = crop[..., 0].astype(np.float32)
    dx = cv2.Sobel(levels, cv2.CV_32F, 1, 0, ksize=1)
    dy = cv2.Sobel(levels, cv2.CV_32F, 0, 1, ksize=1)
    edges = np.abs(np.concatenate([dx, dy, 0.7*(dx + dy), 0.7*(dx - dy)]))
    edges = np.sqrt(cv2.resize(edges, (SIDE, 4 * SIDE))).reshape(4, SIDE, SIDE)
    shading = cv2.resize(crop, (SIDE, SIDE)).reshape(SIDE, SIDE, -1).transpose(2, 0, 1)
    features = np.concatenate([edges, shading * np.float32(SHADE)])
    features[5:] *= CHROMA
    features -= features[:, INSET:-INSET, INSET:-INSET].mean(axis=(1, 2), keepdims=True)
    return features


class Outline:
    def __init__(self, crop: Window) -> None:
        self._first = self._recent = self._template = self._unit(crop)

    @staticmethod
    def _unit(crop: Window) -> Floats:
        features = _STILL @ describe(crop) @ _STILL.T
        return features / (np.linalg.norm(features) + np.float32(1e-3))

    def learn(self, crop: Window) -> None:
        self._recent = self._recent + RATE * (self._unit(crop) - self._recent)
        template = (1 - FIRST) * self._recent + FIRST * self._first
        self._template = template / (np.linalg.norm(template) + np.float32(1e-3))

    def match(self, crop: Window) -> Floats:
        """Shape (2, shifts, growths): the correlation for each hypothesis along x, then y."""
        features = describe(crop)
        out = []
        for f, t in ((features, self._template), (features.transpose(0, 2, 1), self._template.transpose(0, 2, 1))):
            lines = (_STILL @ f).reshape(-1, SIDE)
            cross = t.reshape(len(lines), -1).T @ lines
            out.append(_CROSS @ cross.ravel() / np.sqrt(_ENERGY @ (lines.T @ lines).ravel() + 1))
        return np.array(out).reshape(2, len(SHIFTS), len(GROWTHS))
