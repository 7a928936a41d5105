"""What the target looks like: the algorithm's model, and each camera's beside it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import (
    BOX,
    Algorithm,
    Floats,
    Scores,
    Step,
    Window,
    Windows,
    present,
)
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.peaks import highest, refined
from rgbt_tracking.tracking.appearance.cameras import IN_STEP, Cameras
from rgbt_tracking.tracking.appearance.edges import edge_offsets
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.track import Health


class Sample(NamedTuple):
    """What one update learns from: windows that have the target in their centre."""

    region: Region
    windows: Windows
    weights: list[float]


class AppearanceModel:
    def __init__(self, algorithm: Algorithm) -> None:
        self.algorithm = algorithm
        self.modalities: dict[Camera, ModalityModel] = {}
        self._proven: set[Camera] = set()  # the cameras that worked when they last taught

    def advance(self, frame: FrameContext, is_learning: bool, strayed: Camera | None) -> None:
        # Model updates follow slow changes of exposure. A pan changes the levels without one.
        at_rest = abs(frame.shift) < frame.size[0] / 500
        self._proven -= {strayed}
        for camera, modality in list(self.modalities.items()):
            view = frame.views[camera]
            if camera not in self._proven and frame.health[camera] is Health.OK:
                del self.modalities[camera]  # what it learned while blank is worthless
            elif view and (view.exposure.is_jump or (at_rest and not is_learning)):
                modality.normalizer.follow_exposure(view.exposure.gain, view.exposure.offset)

    def aim(self, cameras: Cameras, box: Box) -> bool:
        """Weigh the cameras for this box. False if none can show the target there."""
        cameras.aim(box, self.modalities, self.algorithm.camera_priors)
        return bool(cameras.consulted)

    def begin_update(self, cameras: Cameras, box: Box) -> Sample:
        """Cut this box from each camera that may teach, and adapt to its levels.

        A new camera gets a model.
        """
        region, detail = Region.search_window(box), self.algorithm.detail
        windows: list[Window | None] = [None] * len(Camera)
        for camera, health in zip(Camera, cameras.health):
            first = camera not in self.modalities
            if health in (Health.ABSENT, Health.MISALIGNED) or not (first or health is Health.OK):
                continue
            if first and cameras.frame.ages[camera] < -IN_STEP and camera is not cameras.anchor:
                continue  # the box belongs to an earlier moment than this camera's first image
            pixels = cameras.cut(camera, region, detail)
            if first:
                self.algorithm.forget(camera)
                self.modalities[camera] = ModalityModel(camera, pixels, region, detail)
            if health is Health.OK:
                self._proven.add(camera)
            windows[camera] = self.modalities[camera].adapted(pixels, region)
        return Sample(region, windows, cameras.weights)

    def learn_modalities(self, sample: Sample) -> Floats:
        """Returns the box's `edge_offsets`."""
        likelihood = np.zeros((2 * BOX, 2 * BOX), np.float32)
        for camera, modality in self.modalities.items():
            if (window := sample.windows[camera]) is not None:
                likelihood += modality.learn(window, sample.region) * sample.weights[camera]
        return edge_offsets(likelihood)

    def teach_algorithm(self, sample: Sample) -> list[Step]:
        """Returns the rest of the work."""
        _, windows, weights = sample
        return self.algorithm.learn(windows, weights) if present(windows) else []

    def score(
        self, pixels: dict[Camera, Image], weights: list[float]
    ) -> tuple[Scores, list[Window | None]]:
        """The algorithm's scores for each camera's window, and those windows in 8 bits."""
        windows: list[Window | None] = [None] * len(weights)
        for camera, each in pixels.items():
            windows[camera] = self.modalities[camera].normalizer.apply(each)
        return self.algorithm.score(windows, weights), windows

    def local_search(self, cameras: Cameras, camera: Camera, box: Box) -> tuple[complex, float]:
        """One camera's best box close by, and its similarity: far quicker than a full search."""
        reach = BOX // 4
        region = Region.around(box, reach)
        pixels = {camera: cameras.cut(camera, region, self.algorithm.detail)}
        scores = self.score(pixels, [float(each is camera) for each in Camera])[0]
        row, column = highest(scores.fused)
        own = scores.by_camera[camera]
        if own is None or max(abs(row - reach), abs(column - reach)) == reach:
            return region.center, 0.0
        similarity = self.modalities[camera].reliability.quick_similarity(own.item(row, column))
        return region.center_of(*refined(scores.fused, row, column)), similarity
