"""All that is known of a target's looks: it finds the target in a window, and learns it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Algorithm, Floats, Scores, Window
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.peaks import around, highest, highest_elsewhere, refined
from rgbt_tracking.tracking.appearance import gradient_template
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.appearance.reliability import Evidence
from rgbt_tracking.tracking.region import Region, crop, side
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health

LIKELIHOOD_SHARE = 0.4  # beside the algorithm's score
NEARNESS_SHARE = 0.17
GLANCE = 4  # cells that a glance reaches
AHEAD = 0.06  # seconds
NEGLIGIBLE = 0.02  # weight
RIVAL_DISTANCE = 10  # cells


class Sighting(NamedTuple):
    """The best box in a window."""

    center: complex
    growth: complex  # logarithms of the change in width and height
    likeness: float
    outline: float  # the correlation with the cameras' templates
    evidence: dict[Camera, Evidence]
    crops: dict[Camera, Window]
    disagreement: complex  # from the anchor camera's own peak to the other's, in boxes
    runner_up: tuple[complex, float]  # the next peak's centre, and its score as a share of this one


class Appearance:
    def __init__(self, algorithm: Algorithm, anchor: Camera, settings: TrackingSettings) -> None:
        self.algorithm = algorithm
        self.cameras = Cameras(anchor, settings)

    def learn(self, frame: FrameContext, center: complex, size: complex) -> tuple[complex, complex]:
        """Learn the target in this box. Returns how much the box should grow and move, in boxes."""
        cameras, detail = self.cameras, self.algorithm.detail
        region = Region.search_window(center, size)
        windows: list[Window | None] = [None] * len(Camera)
        spill = lean = 0j
        for camera, health in zip(Camera, cameras.health):
            first = camera not in cameras.modalities
            if health in (Health.ABSENT, Health.MISALIGNED) or not (first or health is Health.OK):
                continue
            if first and frame.ages[camera] < -AHEAD and camera is not cameras.anchor:
                continue  # the box belongs to an earlier moment than this camera's first image
            pixels = cameras.cut(frame, camera, region, detail)
            if first:
                self.algorithm.forget(camera)
                cameras.modalities[camera] = ModalityModel(camera, pixels, region, detail)
            cameras.proven[camera] = health is Health.OK
            windows[camera] = cameras.modalities[camera].learn(pixels, region)
            lean += cameras.weights[camera] * cameras.modalities[camera].lean
            spill += cameras.weights[camera] * cameras.modalities[camera].spill
        if any(window is not None for window in windows):
            self.algorithm.learn(windows, cameras.weights)
        return (spill, lean) if self.cameras.settings.likelihood else (0j, 0j)

    def glance(self, frame: FrameContext, center: complex, size: complex) -> tuple[complex, float]:
        """The algorithm's best box close to `center`, and its likeness: far quicker than `find`."""
        cameras, region = self.cameras, Region(center, size, GLANCE, GLANCE)
        weighty = [camera for camera in cameras.consulted if cameras.weights[camera] > NEGLIGIBLE]
        scores = self.algorithm.score(self._windows(frame, region, weighty), cameras.weights)
        row, column = highest(scores.fused)
        if max(abs(row - GLANCE), abs(column - GLANCE)) == GLANCE:
            return center, 0.0
        likeness = sum(
            cameras.weights[camera]
            * cameras.modalities[camera].reliability.quick_likeness(own.item(row, column))
            for camera, own in zip(Camera, scores.by_camera)
            if own is not None
        )
        return region.center_of(*refined(scores.fused, row, column)), likeness

    def _windows(
        self, frame: FrameContext, region: Region, wanted: list[Camera]
    ) -> list[Window | None]:
        cameras, detail = self.cameras, self.algorithm.detail
        return [
            cameras.modalities[camera].normalizer.apply(cameras.cut(frame, camera, region, detail))
            if camera in wanted
            else None
            for camera in Camera
        ]

    def find(self, frame: FrameContext, center: complex, size: complex, doubt: float) -> Sighting:
        """Look around `center`, favouring boxes within `doubt` target sides of it."""
        cameras, region = self.cameras, Region.search_window(center, size)
        modalities = {camera: cameras.modalities[camera] for camera in cameras.consulted}
        windows = self._windows(frame, region, cameras.consulted)
        cells = {c: modalities[c].cells(w) for c, w in zip(Camera, windows) if w is not None}
        likely = {
            camera: modalities[camera].box_likelihoods(cells[camera]) for camera in modalities
        }
        scores = self.algorithm.score(windows, cameras.weights)
        total = scores.fused
        if self.cameras.settings.likelihood:
            for camera in modalities:
                total = total + (LIKELIHOOD_SHARE * cameras.weights[camera]) * likely[camera]
        row, column = highest(total - _remoteness(region, doubt))

        crops = {
            camera: crop(cells[camera], row, column, gradient_template.MARGIN)
            for camera in modalities
        }
        evidence, matches = {}, gradient_template.NO_MATCH
        for camera, sight in modalities.items():
            match, weight = sight.outline.match(crops[camera]), cameras.weights[camera]
            own = scores.by_camera[camera]
            assert own is not None
            said = sight.judge(
                own, row, column, float(match.max()), likely[camera].item(row, column)
            )
            evidence[camera], matches = said, matches + weight * match
        likeness = cameras.likeness(frame, evidence)
        for camera, sight in modalities.items():
            if self.cameras.settings.look_alikes and frame.health[camera] is Health.OK:
                likeness -= sight.wrong_hue(crops[camera], evidence[camera])
        shift, growth = gradient_template.best_fit(matches)
        peak = region.center_of(*refined(total, row, column))
        fitted = region.center_of(row + shift.imag, column + shift.real)
        found = fitted + self.algorithm.precision * (peak - fitted)
        if not (0 < found.real < frame.size[0] and 0 < found.imag < frame.size[1]):
            likeness = 0.0
        return Sighting(
            found,
            growth,
            likeness,
            float(matches.max()),
            evidence,
            crops,
            self._disagreement(scores, row, column),
            _runner_up(total, region, row, column),
        )

    def _disagreement(self, scores: Scores, row: int, column: int) -> complex:
        peaks = []
        for camera in (self.cameras.anchor, self.cameras.other):
            own = scores.by_camera[camera]
            if own is None:
                return 0j
            near = own[around(row, column, 3)]
            y, x = refined(near, *highest(near))
            peaks.append(complex(x, y))
        return (peaks[1] - peaks[0]) / BOX


@lru_cache(maxsize=64)
def _squares(margin: int) -> Floats:
    return np.arange(-margin, margin + 1, dtype=np.float32) ** 2


def _remoteness(region: Region, doubt: float) -> Floats:
    """A heavy-tailed cost on the distance from the window's centre: a clear target still wins."""
    step = region.size / (BOX * side(region.size) * doubt)
    across = _squares(region.margin_x) * step.real**2 + 1
    return NEARNESS_SHARE * np.log(across + _squares(region.margin_y)[:, None] * step.imag**2)


def _runner_up(scores: Floats, region: Region, row: int, column: int) -> tuple[complex, float]:
    second = highest_elsewhere(scores, row, column, RIVAL_DISTANCE)
    level = scores.item(second)
    if level < scores[around(*second, 1)].max():
        return 0j, 0.0  # only the slope of the first peak
    mean = cv2.mean(scores)[0]
    return region.center_of(*second), (level - mean) / max(scores.item(row, column) - mean, 1e-3)
