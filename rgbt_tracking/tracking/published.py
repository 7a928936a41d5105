"""One target's frame as the papers have it: search near the last box, rescale, and learn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from rgbt_tracking.algorithms.compressive_kalman.published import PublishedCompressiveKalman
from rgbt_tracking.algorithms.graph_struck.published import PublishedGraphStruck
from rgbt_tracking.algorithms.interface import Floats, PublishedAlgorithm, Window, Windows
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.checks import SMALLEST_SIDE
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.scene.viewpoint import PointMap, Viewpoint, mapped, on_points
from rgbt_tracking.tracking.settings import TrackerSettings, TrackingSettings
from rgbt_tracking.tracking.track import Reporter, Track
from rgbt_tracking.tracking.window import warp

CHANNELS = (3, 1)  # indexed by `Camera`


class PublishedTarget(Reporter):
    """The state only reports the algorithm's confidence: it never changes a box."""

    health = None, None  # the papers pass no judgement on a camera

    def __init__(
        self, track_id: int, settings: TrackerSettings, frame: FrameContext, box: Box
    ) -> None:
        self._settings = settings.tracking
        self.algorithm = _new_algorithm(settings, box)
        super().__init__(track_id, frame.stamp, box, (0.5, 0.5))
        self._taught_by: set[Camera] = set()
        if images := _images(frame, box):
            self._learn(frame, images, box)

    @property
    def is_shown(self) -> bool:
        return bool(self._taught_by)

    @property
    def patch_weights(self) -> Floats | None:
        return self.algorithm.patch_weights

    def configure(self, settings: TrackingSettings) -> None:
        self._settings = settings

    def move(self, to_new: PointMap) -> None:
        """Carry on in other pixels, because the image that tracks live in has changed."""
        self.track = replace(self.track, box=mapped(self.track.box, to_new))

    def update(self, frame: FrameContext, others: Sequence[Track] = ()) -> None:
        box, algorithm = self.track.box, self.algorithm
        images = _images(frame, box)
        if self._taught_by.isdisjoint(images):
            self._report(frame, box, 0.0, (0.5, 0.5))
            return
        across, down = algorithm.search(self._windows(frame, images, box))
        (x, y), (width, height), bounds = box.center, algorithm.size, frame.bounds
        found = complex(x + across * box.width / width, y + down * box.height / height)
        if any(frame.shows(camera, found) for camera in images):
            x, y = found.real, found.imag

        def scaled(factor: float) -> Box:
            return Box.around(x, y, factor * box.width, factor * box.height)

        factor = 1.0
        if self._settings.size != "fixed":
            factor = algorithm.best_scale(lambda by: self._windows(frame, images, scaled(by)))
        least = SMALLEST_SIDE / min(box.width, box.height)
        most = min(bounds.width / box.width, bounds.height / box.height)
        self._learn(frame, images, scaled(min(max(factor, least), max(most, 1))))

    def trace(self) -> dict[str, Any]:
        """As for any target, but there is one candidate and nothing to decide."""
        track = self.track
        said = {"state": track.state.name, "confidence": track.confidence, "box": list(track.box)}
        return said | {"lead": 0, "holder": 0, "candidates": [], "tracklets": []}

    def _learn(self, frame: FrameContext, images: dict[Camera, Image], box: Box) -> None:
        self.algorithm.learn(self._windows(frame, images, box))
        self._taught_by.update(images)
        weights = self.algorithm.camera_weights * [camera in images for camera in Camera]
        self._report(frame, box, self.algorithm.confidence, (weights / weights.sum()).tolist())

    def _report(
        self, frame: FrameContext, box: Box, confidence: float, weights: Sequence[float]
    ) -> None:
        state = self._state(confidence >= 0.5, frame.elapsed, self._settings.coast_time)
        velocity = (complex(*box.center) - complex(*self.track.box.center)) / frame.elapsed
        self._publish(frame.stamp, state, box, confidence, weights, velocity)

    def _windows(self, frame: FrameContext, images: dict[Camera, Image], box: Box) -> Windows:
        (width, height), margin = self.algorithm.size, self.algorithm.margin
        size = width + 2 * margin, height + 2 * margin
        across, down = box.width / width, box.height / height
        corner = complex(box.x - margin * across, box.y - margin * down)
        windows: list[Window | None] = [None] * len(Camera)
        for camera, image in images.items():
            view = Viewpoint(corner, complex(across), 1j * down)
            if camera is Camera.THERMAL:
                view = view.through(on_points(frame.registration.to_thermal), complex(*size) / 2)
            origin, right, below = view
            to_image = right.real, below.real, origin.real, right.imag, below.imag, origin.imag
            windows[camera] = np.atleast_3d(cv2.convertScaleAbs(warp(image, to_image, size)))
        return windows


def _new_algorithm(settings: TrackerSettings, box: Box) -> PublishedAlgorithm:
    weighs = settings.tracking.camera_weights != "equal"
    if settings.algorithm == "graph_struck":
        return PublishedGraphStruck(box, CHANNELS, settings.graph_struck, weighs)
    return PublishedCompressiveKalman(box, len(Camera), settings.compressive_kalman, weighs)


def _images(frame: FrameContext, box: Box) -> dict[Camera, Image]:
    """The 8-bit pictures that the papers assume, from the cameras that show the box's centre."""
    images = {}
    for camera, pixels in zip(Camera, frame.images):
        if pixels is not None and frame.shows(camera, complex(*box.center)):
            image = pixels if pixels.dtype == np.uint8 else readable(pixels)
            if (image.ndim == 3) != (CHANNELS[camera] == 3):
                code = cv2.COLOR_BGR2GRAY if image.ndim == 3 else cv2.COLOR_GRAY2BGR
                image = cv2.cvtColor(image, code)
            images[camera] = image
    return images
