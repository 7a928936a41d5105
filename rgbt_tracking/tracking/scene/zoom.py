"""Zoom and roll of one camera's whole picture: smooth, in a step, or by a change of video mode."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.rig.geometry.mapping import grid_over
from rgbt_tracking.rig.pair import Size, size_of
from rgbt_tracking.tracking.scene.camera_health import CALM, SAMPLES_SIZE, THUMBNAIL_SIZE, View
from rgbt_tracking.tracking.window import correlation

# Anything slower is left to the target's own fit: driving toward a wall looks like a slow zoom.
LEAST_ZOOM, LEAST_ROLL = 0.7, 0.4  # logarithms and radians a second
STEADY_FRAMES = 3
SAME_PICTURE = 0.6  # the correlation, or the share of agreeing points, that proves a fit

_MIDDLE = np.divide(SAMPLES_SIZE, 2)
_POINTS = (0.8 * grid_over(SAMPLES_SIZE, 6) + 0.2 * _MIDDLE).astype(np.float32)
_Y, _X = np.indices(THUMBNAIL_SIZE[::-1], np.float32) - _MIDDLE[::-1, None, None].astype("f4") / 2


class Zoom(NamedTuple):
    """About the picture's centre. The scales are of shares of the picture, whatever its size."""

    across: float
    down: float
    roll: float = 0.0
    shift: complex = 0j  # of the centre, in shares of the picture
    is_new_mode: bool = False


class _Picture(NamedTuple):
    view: View
    size: Size


class ZoomWatch:
    def __init__(self) -> None:
        self._last: _Picture | None = None
        self._was_steady = True
        self._run: list[Zoom] = []
        self._false_alarms = 0  # in a row; a shaking camera raises one on most frames

    def measure(self, view: View) -> Zoom | None:
        """Since the last sound picture. None if there is none to speak of."""
        now = _Picture(view, size_of(view.image))
        last, self._last = self._last, now
        if last is None:
            return None
        was_steady = self._was_steady
        self._was_steady = (
            view.change < CALM / 3 or correlation(last.view.thumbnail, view.thumbnail) > 0.8
        )
        is_shaking = self._false_alarms > STEADY_FRAMES
        if now.size != last.size or (was_steady and not self._was_steady and not is_shaking):
            step = _step(last, now)
            if step or now.size != last.size:
                return step
        elapsed = max(view.taken - last.view.taken, 0.02)
        if is_shaking and self._false_alarms % STEADY_FRAMES:
            self._false_alarms += 1
            return None
        is_turning = bool(self._run) or (
            view.change > CALM / 10
            and _rough_turn(last.view.thumbnail, view.thumbnail) > LEAST_ROLL * elapsed / 2.5
        )
        zoom = _smooth(last, now, elapsed, 1.0 if self._run else 0.5) if is_turning else None
        self._false_alarms = self._false_alarms + 1 if is_turning and not zoom else 0
        # A jolt or a misfit lasts a frame or two, so a change counts once it has gone on longer.
        self._run = [*self._run[-STEADY_FRAMES:], zoom] if zoom else []
        if zoom is None or len(self._run) < STEADY_FRAMES:
            return None
        if len(self._run) > STEADY_FRAMES:
            return zoom
        scale = math.prod(each.across for each in self._run)
        return Zoom(scale, scale, sum(each.roll for each in self._run), zoom.shift)


def _rough_turn(last: Floats, now: Floats) -> float:
    """A quick gradient estimate of zoom and roll together, which spares most frames the rest."""
    dx, dy = (cv2.Sobel(last + now, cv2.CV_32F, order, 1 - order) for order in (1, 0))
    terms = np.array([dx * _X + dy * _Y, dy * _X - dx * _Y, dx, dy]).reshape(4, -1)
    normal = (terms @ terms.T).astype(float)
    solution = cv2.solve(normal, (terms @ (now - last).ravel()).astype(float))[1]
    return 16 * math.hypot(solution[0, 0], solution[1, 0])


def _smooth(last: _Picture, now: _Picture, elapsed: float, tolerance: float) -> Zoom | None:
    """By optical flow on a grid. `tolerance` is in samples."""
    low, high = cv2.minMaxLoc(last.view.samples)[:2]
    before, after = (
        cv2.convertScaleAbs((each.view.samples - low) * (255 / (high - low + 1e-20)))
        for each in (last, now)
    )
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, _POINTS, _POINTS.copy(), winSize=(11, 11), maxLevel=2
    )
    # In units that are square in the real picture, so that a roll is a rotation.
    units, kept = (
        np.array([1, now.size[1] * SAMPLES_SIZE[0] / (now.size[0] * SAMPLES_SIZE[1])]),
        found.ravel() > 0,
    )
    if kept.mean() < SAME_PICTURE:
        return None
    starts, ends = ((points[kept] + 0.5 - _MIDDLE) * units for points in (_POINTS, moved))
    fit, inliers = cv2.estimateAffinePartial2D(
        starts, ends, ransacReprojThreshold=tolerance, maxIters=30
    )
    if fit is None or inliers.sum() < SAME_PICTURE * len(_POINTS):
        return None
    turn = cmath.log(complex(*fit[:, 0]))
    scale = math.exp(turn.real) if abs(turn.real) > LEAST_ZOOM * elapsed else 1.0
    roll = turn.imag if abs(turn.imag) > LEAST_ROLL * elapsed else 0.0
    shift = complex(*(fit[:, 2] / units / SAMPLES_SIZE))
    return Zoom(scale, scale, roll, shift) if roll or scale != 1 else None


def _step(last: _Picture, now: _Picture) -> Zoom | None:
    """Try every scale with square pixels, against the picture only being stretched."""
    reshaped = now.size[0] * last.size[1] / (now.size[1] * last.size[0])
    before, after = last.view.samples, now.view.samples

    def agreement(across: float, down: float) -> float:
        shared = np.minimum(SAMPLES_SIZE, np.multiply(SAMPLES_SIZE, (across, down)))
        parts = []
        for image, extent in ((before, shared / (across, down)), (after, shared)):
            size = tuple(np.rint(extent).astype(int).tolist())
            part = cv2.getRectSubPix(image, size, tuple((_MIDDLE - 0.5).tolist()))
            part = cv2.resize(part, (32, 24), interpolation=cv2.INTER_AREA)
            parts.append(part - cv2.blur(part, (5, 5)))
        return correlation(*parts)

    scale = 1.0
    for factors in (np.geomspace(1 / 4, 4, 29), np.geomspace(0.95, 1.05, 9)):
        best, scale = max((agreement(k, k * reshaped), k) for k in (scale * factors).tolist())
    if best < SAME_PICTURE or best < agreement(1, 1) + 0.25:
        return None
    return Zoom(scale, scale * reshaped, is_new_mode=now.size != last.size)
