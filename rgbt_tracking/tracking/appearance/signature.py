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
from rgbt_tracking.tracking.window import cut_all

BANDS = 4
FLANK = BOX // 2  # cells on either side of the box, which show its background
LEVEL_BINS, CHROMA_BINS = 12, 7
BACKGROUND_WEIGHT = 3  # a colour that is as common beside the box as in it keeps a quarter
_COLOR_BINS = LEVEL_BINS + CHROMA_BINS**2
LENGTH = BANDS * _COLOR_BINS + 1


def _votes(places: Image, bins: int) -> Floats:
    """Shape (places, bins): each place, from 0 to 1, is shared between its two nearest bins."""
    places = np.clip(places * bins - 0.5, 0, bins - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(bins)), 0).astype(np.float32)


# The bins are finest for dark and for pale things, as most clothes and vehicles are.
_LEVELS = np.arange(256) / 256
_LIGHTNESS, _HEAT = _votes(np.sqrt(_LEVELS), LEVEL_BINS), _votes(_LEVELS, LEVEL_BINS)
_CHROMA = _votes(0.5 + np.arcsinh(64 * _LEVELS - 32) / 5.25, CHROMA_BINS)


# Pixels are taken in groups of equal size: one for each band, and as many for the flanks.
_PIXELS = np.arange(BOX * (BOX + 2 * FLANK)).reshape(BOX, -1)
_GROUPS = np.append(_PIXELS[:, FLANK:-FLANK], np.delete(_PIXELS, slice(FLANK, -FLANK), axis=1))
_MIDDLE = np.tile(np.hanning(BOX), BOX // BANDS)  # the middle columns count most
_WEIGHTS = np.repeat([_MIDDLE / _MIDDLE.sum(), np.full_like(_MIDDLE, 1 / BOX**2)], BANDS, axis=0)
_WEIGHTS = _WEIGHTS[:, None].astype(np.float32)
_PARTS = np.repeat(np.eye(2, dtype=np.float32), (LEVEL_BINS, CHROMA_BINS**2), axis=0)
_PART_SHARES = _PARTS.T * np.array([[0.6], [0.4]], np.float32)


def warm_up() -> None:
    """OpenCV builds its Lab tables on first use, which would cost the first target several frames.

    That starts its threads, so it must not happen on import: a process that then forks would hang.
    """
    cv2.cvtColor(np.zeros((1, 1, 3), np.uint8), cv2.COLOR_BGR2Lab)


def cut_signatures(
    boxes: Sequence[Box],
    cameras: Cameras,
    modalities: Mapping[Camera, ModalityModel],
    earlier: tuple[Sequence[Image | None], Viewpoint] | None = None,
) -> Floats:
    """Of boxes in this frame, or in an earlier frame's images."""
    regions, strips = [Region(complex(*box.center), *box[2:], FLANK, 0) for box in boxes], {}
    images, then = earlier or (cameras.images, None)
    for camera in cameras.consulted:
        if boxes and cameras.weights[camera] and (image := images[camera]) is not None:
            places = [(cameras.viewpoint_of(camera, each, then), each) for each in regions]
            strips[camera] = cut_all(image, places)
    return signatures_of(strips, modalities, len(boxes))


def signatures_of(
    strips: Mapping[Camera, Image], modalities: Mapping[Camera, ModalityModel], count: int
) -> Floats:
    """Shape (count, cameras, LENGTH), from boxes with their flanks, one below the other."""
    rows = np.zeros((count, len(Camera), LENGTH), np.float32)
    for camera, pixels in strips.items():
        if camera is Camera.THERMAL:
            shares = _heat_shares(modalities[camera].normalizer.apply(pixels[:, FLANK:-FLANK]))
        elif pixels.ndim == 2:
            shares = _color_shares(cv2.cvtColor(cv2.convertScaleAbs(pixels), cv2.COLOR_GRAY2BGR))
        else:
            shares = _color_shares(pixels)
        np.sqrt(shares.reshape(count, -1), out=rows[:, camera, : shares[0].size])
        rows[:, camera, -1] = 1e-3  # so that a product of 0 means only that a camera had no say
    return rows


def _color_shares(strips: Image) -> Floats:
    """Each band's lightness and chroma, less the background, which changes as a thing moves."""
    pixels = np.asarray(cv2.cvtColor(strips, cv2.COLOR_BGR2Lab), np.uint8).reshape(
        -1, _PIXELS.size, 3
    )
    lab = pixels.take(_GROUPS, axis=1).reshape(len(pixels), 2 * BANDS, -1, 3)
    a, b = _CHROMA.take(lab[..., 1], axis=0), _CHROMA.take(lab[..., 2], axis=0)
    chroma = ((a.swapaxes(2, 3) * _WEIGHTS) @ b).reshape(len(lab), 2 * BANDS, -1)
    lightness = (_WEIGHTS @ _LIGHTNESS.take(lab[..., 0], axis=0))[:, :, 0]
    histograms = np.concatenate([lightness, chroma], axis=2)
    bands, beside = histograms[:, :BANDS], histograms[:, BANDS:].sum(axis=1, keepdims=True)
    own = bands * bands / (bands + BACKGROUND_WEIGHT * beside + 1e-9)
    return np.asarray(own * (1 / (own.sum(axis=1, keepdims=True) @ _PARTS) @ _PART_SHARES))


def _heat_shares(boxes: Window) -> Floats:
    """Each box by its own mean and contrast, which outlast a new gain."""
    levels = boxes.reshape(-1, BOX * BOX).astype(np.float32)
    levels -= levels.mean(axis=1, keepdims=True)
    levels *= 32 / np.sqrt(np.einsum("ij,ij->i", levels, levels) / BOX**2 + 100)[:, None]
    places = (levels + 128).astype(np.intp).reshape(len(levels), BANDS, -1)
    return np.asarray(_WEIGHTS[0] / BANDS @ _HEAT.take(places, axis=0, mode="clip"))
