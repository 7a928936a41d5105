"""A banded signature: the colours or heat of a box from top to bottom, which tells people apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats, Window
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint
from rgbt_tracking.tracking.window import cut

BANDS = 4
LIGHTNESS_BINS, CHROMA_BINS = 8, 7
CHROMA_STEP = 5  # levels of a or b from one bin to the next
LENGTH = BANDS * LIGHTNESS_BINS * CHROMA_BINS**2 + 1


def _votes(bins: int, step: float) -> Floats:
    """Shape (256, bins): each level is shared between its two nearest bins."""
    places = np.clip((np.arange(256) - 128) / step + (bins - 1) / 2, 0, bins - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(bins)), 0).astype(np.float32)


_LIGHTNESS, _CHROMA = _votes(LIGHTNESS_BINS, 256 / LIGHTNESS_BINS), _votes(CHROMA_BINS, CHROMA_STEP)
_HEAT = _votes(2 * LIGHTNESS_BINS, 128 / LIGHTNESS_BINS)
# The middle columns count most, as the sides are often background.
_COLUMNS = np.tile(np.hanning(BOX + 2)[1:-1], BOX // BANDS)[:, None].astype(np.float32)
_COLUMNS /= BANDS * _COLUMNS.sum()
# OpenCV builds its Lab tables on first use, which would cost the first target several frames.
cv2.cvtColor(np.zeros((1, 1, 3), np.uint8), cv2.COLOR_BGR2Lab)


def cut_signatures(
    boxes: Sequence[Box],
    cameras: Cameras,
    modalities: Mapping[Camera, ModalityModel],
    earlier: tuple[Sequence[Image | None], Viewpoint] | None = None,
) -> Floats:
    """Of boxes in this frame, or in an earlier frame's images."""
    regions, pixels = [Region.around(box, 0) for box in boxes], {}
    for camera in cameras.consulted:
        if not (boxes and cameras.weights[camera]):
            continue
        if earlier is None:
            pixels[camera] = np.concatenate([cameras.cut(camera, each, 1) for each in regions])
        elif (image := earlier[0][camera]) is not None:
            cuts = [
                cut(image, cameras.viewpoint_of(camera, each, earlier[1]), each, 1)
                for each in regions
            ]
            pixels[camera] = np.concatenate(cuts)
    return signatures_of(pixels, modalities, len(boxes))


def signatures_of(
    pixels: Mapping[Camera, Image], modalities: Mapping[Camera, ModalityModel], count: int
) -> Floats:
    """Shape (count, cameras, LENGTH), from boxes of BOX x BOX pixels, one below the other."""
    rows = np.zeros((count, len(Camera), LENGTH), np.float32)
    for camera, boxes in pixels.items():
        if camera is Camera.THERMAL:
            _heat_signatures(modalities[camera].normalizer.apply(boxes), rows[:, camera])
        elif boxes.ndim == 2:
            _color_signatures(
                cv2.cvtColor(cv2.convertScaleAbs(boxes), cv2.COLOR_GRAY2BGR), rows[:, camera]
            )
        else:
            _color_signatures(boxes, rows[:, camera])
    return rows


def _color_signatures(boxes: Image, out: Floats) -> None:
    """Fills rows of LENGTH with unit vectors, from BGR boxes of BOX x BOX pixels."""
    lab = np.asarray(cv2.cvtColor(boxes.reshape(-1, BOX, 3), cv2.COLOR_BGR2Lab), np.uint8)
    lab = lab.reshape(-1, len(_COLUMNS), 3)
    a, b = _CHROMA.take(lab[..., 1], axis=0), _CHROMA.take(lab[..., 2], axis=0)
    lightness = _LIGHTNESS.take(lab[..., 0], axis=0) * _COLUMNS
    chroma = (a[..., None] * b[..., None, :]).reshape(*a.shape[:2], -1)
    _fill(out, lightness.transpose(0, 2, 1) @ chroma)


def _heat_signatures(boxes: Window, out: Floats) -> None:
    """The same from thermal boxes, each by its own mean and contrast, which outlast a new gain."""
    levels = boxes.reshape(len(out), -1).astype(np.float32)
    levels -= levels.mean(axis=1, keepdims=True)
    levels *= 32 / np.sqrt(np.einsum("ij,ij->i", levels, levels) / BOX**2 + 100)[:, None]
    places = (levels + 128).astype(np.intp).reshape(-1, len(_COLUMNS))
    _fill(out, _COLUMNS.T @ _HEAT.take(places, axis=0, mode="clip"))


def _fill(out: Floats, histograms: Floats) -> None:
    rows = histograms.reshape(len(out), -1)
    np.sqrt(rows, out=out[:, : rows.shape[1]])
    out[:, -1] = 1e-3  # so that a product of 0 means only that a camera had no say
