"""Shows the network one target's cameras, and makes candidates and a cue of what it says."""

from __future__ import annotations

import math
from collections.abc import Mapping

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.candidate import Candidate, Opinion
from rgbt_tracking.tracking.association.tracklet import probability_of
from rgbt_tracking.tracking.region import Region, resized
from rgbt_tracking.tracking.siamese.network import (
    CELLS,
    SEARCH_SIDE,
    TEMPLATE_SIDE,
    Network,
    template_side,
)

NEARNESS = 0.455  # the share of a window around the centre in the choice; NanoTrack's own
RESIZING_COST = 0.138  # NanoTrack's own
_WINDOW = np.outer(np.hanning(CELLS), np.hanning(CELLS)).ravel()


class SecondOpinion:
    """Its template is each camera's first sight of the target, blended as the cameras now weigh."""

    def __init__(self, network: Network, interval: int, cameras: Cameras) -> None:
        self.interval = interval  # frames between runs
        self._network, self._cameras = network, cameras
        self._templates: dict[Camera, Image] = {}
        self._shares = np.zeros(len(Camera))  # of the cameras in the features
        self._features = np.zeros(0, np.float32)
        self._stretch = np.ones(2)  # from the network's idea of the first box to the user's

    def learn(self, box: Box, modalities: Mapping[Camera, ModalityModel]) -> None:
        """Take a template from each working camera that has none."""
        is_first = not self._templates
        for camera in self._cameras.working:
            if camera in modalities and camera not in self._templates:
                self._templates[camera] = self._cut(camera, box, TEMPLATE_SIDE, modalities)
                self._shares[:] = 0
        if is_first and (opinion := self.look(box, modalities)) and opinion.candidates:
            found = opinion.candidates[0].box
            self._stretch = np.clip(np.divide(box[2:], found[2:]), 0.6, 1.6)

    def forget(self, camera: Camera) -> None:
        self._templates.pop(camera, None)

    def look(self, box: Box, modalities: Mapping[Camera, ModalityModel]) -> Opinion | None:
        """Around a box at which the cameras are aimed. None if no camera with a template works."""
        cameras = self._cameras
        usable = [c in self._templates and c in cameras.consulted for c in Camera]
        shares = np.multiply(cameras.weights, usable)
        if not shares.any():
            return None
        shares *= shares > shares.max() / 6
        shares /= shares.sum()
        if (
            np.abs(shares - self._shares).max() > 0.2
            or (shares > 0).tolist() != (self._shares > 0).tolist()
        ):
            self._shares = shares
            self._features = self._network.features(self._blend(self._templates))
        searches = {c: self._cut(c, box, SEARCH_SIDE, modalities) for c in Camera if shares[c]}
        log_odds, boxes = self._network.respond(self._features, self._blend(searches))
        boxes = boxes * (template_side(*box[2:]) / TEMPLATE_SIDE)
        sizes = np.maximum(boxes[:, 2:] * self._stretch, 1e-3)
        boxes = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2 + box.center, sizes])
        found = best_boxes(log_odds, boxes, box)
        found = [(each, odds) for each, odds in found if cameras.in_view(complex(*each.center))]
        found = [
            (_sized_as_allowed(each, box, cameras.settings.size), odds) for each, odds in found
        ]
        signatures = cut_signatures([each for each, _ in found], cameras, modalities)
        candidates = [
            Candidate(each, signature, None, probability_of(odds), is_network=True)
            for (each, odds), signature in zip(found, signatures)
        ]
        reach = 1.5 * template_side(*box[2:])
        return Opinion(Box.around(*box.center, reach, reach), log_odds, boxes, candidates)

    def _cut(
        self, camera: Camera, box: Box, pixels: int, modalities: Mapping[Camera, ModalityModel]
    ) -> Image:
        side = template_side(*box[2:]) * pixels / TEMPLATE_SIDE
        image = self._cameras.cut(
            camera, Region(complex(*box.center), side, side, 0, 0), pixels / BOX
        )
        if camera is Camera.THERMAL:
            image = modalities[camera].normalizer.apply(image)[..., 0]
        return image if image.ndim == 3 else cv2.merge([cv2.convertScaleAbs(image)] * 3)

    def _blend(self, images: Mapping[Camera, Image]) -> Image:
        color, thermal = self._shares.tolist()
        if color and thermal:
            return cv2.addWeighted(images[Camera.COLOR], color, images[Camera.THERMAL], thermal, 0)
        return images[Camera.COLOR if color else Camera.THERMAL]


def best_boxes(log_odds: Floats, boxes: Floats, expected: Box) -> list[tuple[Box, float]]:
    """The best near the centre, and the best of all if that is another thing."""
    growth = np.log(boxes[:, 2:] / expected[2:])
    change = np.abs(growth.mean(axis=1)) + np.abs(growth[:, 0] - growth[:, 1])
    scores = np.exp(-RESIZING_COST * np.expm1(change)) * (0.5 + 0.5 * np.tanh(log_odds / 2))
    near = int(np.argmax((1 - NEARNESS) * scores + NEARNESS * _WINDOW))
    elsewhere = np.where(overlap(boxes, boxes[near]) < 0.2, scores, 0)
    cells = [near, int(elsewhere.argmax())] if elsewhere.max() > 0.5 else [near]
    return [(Box(*boxes[cell].tolist()), max(log_odds.item(cell), -20)) for cell in cells]


def _sized_as_allowed(found: Box, last: Box, mode: str) -> Box:
    wider, taller = math.log(found.width / last.width), math.log(found.height / last.height)
    size = resized(last.width, last.height, (wider + taller) / 2, (wider - taller) / 2, mode)
    return Box.around(*found.center, *size)
