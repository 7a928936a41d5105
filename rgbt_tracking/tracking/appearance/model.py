"""What the target looks like: the algorithm's model, and each camera's beside it."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Algorithm, Floats, Scores, Window, Windows
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.peaks import highest, refined
from rgbt_tracking.tracking.appearance.cameras import IN_STEP, Cameras
from rgbt_tracking.tracking.appearance.edges import edge_offsets
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.track import Health


class AppearanceModel:
    def __init__(self, algorithm: Algorithm) -> None:
        self.algorithm = algorithm
        self.modalities: dict[Camera, ModalityModel] = {}
        self._pending: tuple[Windows, list[float]] | None = None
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

    def learn(self, cameras: Cameras, box: Box) -> Floats:
        """Learn the target in this box. Returns the box's `edge_offsets`."""
        region, detail = Region.search_window(box), self.algorithm.detail
        windows: list[Window | None] = [None] * len(Camera)
        likelihood = np.zeros((2 * BOX, 2 * BOX), np.float32)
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
            windows[camera], around = self.modalities[camera].learn(pixels, region)
            likelihood += around * np.float32(cameras.weights[camera])
        if any(window is not None for window in windows):
            self._pending = windows, cameras.weights
        return edge_offsets(likelihood)

    def finish_update(self) -> bool:
        """The algorithm's half of `learn`. It may wait for the next frame, so frames take alike."""
        pending, self._pending = self._pending, None
        if pending:
            self.algorithm.learn(*pending)
        return bool(pending)

    def score(
        self, pixels: dict[Camera, Image], weights: list[float]
    ) -> tuple[Scores, list[Window | None]]:
        """The algorithm's scores for each camera's window, and those windows in 8 bits."""
        windows: list[Window | None] = [None] * len(weights)
        for camera, each in pixels.items():
            windows[camera] = self.modalities[camera].normalizer.apply(each)
        return self.algorithm.score(windows, weights), windows

    def local_search(self, cameras: Cameras, box: Box) -> tuple[complex, float]:
        """The algorithm's best box close by, and its similarity: far quicker than a full search."""
        reach, weights = BOX // 4, cameras.weights
        region = Region.around(box, reach)
        weighty = [camera for camera in cameras.consulted if weights[camera] > 0.15]
        pixels = {camera: cameras.cut(camera, region, self.algorithm.detail) for camera in weighty}
        scores = self.score(pixels, weights)[0]
        row, column = highest(scores.fused)
        if max(abs(row - reach), abs(column - reach)) == reach:
            return region.center, 0.0
        similarity = sum(
            weights[camera]
            * self.modalities[camera].reliability.quick_similarity(own.item(row, column))
            for camera, own in zip(Camera, scores.by_camera)
            if own is not None
        )
        similarity /= sum(weights[camera] for camera in weighty)
        return region.center_of(*refined(scores.fused, row, column)), similarity
