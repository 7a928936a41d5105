"""Both cameras side by side, with the tracks and what the tracker makes of each camera."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.display.footer import draw_footer
from rgbt_tracking.display.layout import (
    OVERLAY_SIZE,
    PANEL_HEIGHT,
    PANEL_WIDTH,
    Inset,
    Placement,
    inset_for,
    placement,
)
from rgbt_tracking.display.style import BACKGROUND, DIM, STATE_COLORS, TEXT, write, write_label
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import CAMERA_NAMES, Camera, Image, Size, size_of
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.track import State, Track


def draw_overlay(
    report: Report,
    registration: Registration,
    patch_weights: Image | None = None,
    elapsed: float | None = None,
) -> Image:
    """A BGR picture of `OVERLAY_SIZE`. `elapsed` is the seconds into a recording."""
    canvas = np.full((*OVERLAY_SIZE[::-1], 3), BACKGROUND, np.uint8)
    insets = insets_of(report, registration)
    for camera, image in zip(Camera, report.pair.images, strict=True):
        if image is None:
            middle = camera * PANEL_WIDTH + PANEL_WIDTH // 2 - 80, PANEL_HEIGHT // 2
            write(canvas, f"no {CAMERA_NAMES[camera]} image", middle, DIM)
            continue
        image, size = readable(image) if camera else image, _size(report, camera, image)
        picture = _part(canvas, placement(camera, size))
        # Linear sampling reads four pixels for each that it writes, however large the image is.
        _paste(picture, cv2.resize(image, size_of(picture)))
        for track in report.tracks:
            corners = _corners(track, camera, registration) * np.divide(size_of(picture), size)
            is_primary = track.id == report.primary_id
            left, top, bottom = _outline(picture, corners, track, 1 + is_primary)
            label = f"{track.id} primary" if is_primary else str(track.id)
            row = top - 7 if top > 19 else bottom + 15 if bottom < 60 else 12
            write_label(picture, label, (left, row), STATE_COLORS[track.state])
        for inset in (each for each in insets if each.camera == camera):
            _draw_inset(_part(canvas, inset.place), image, inset, report, registration)
    draw_footer(canvas, report, patch_weights, elapsed)
    return canvas


def insets_of(report: Report, registration: Registration) -> list[Inset]:
    """Where the overlay enlarges the foremost target."""
    if not report.foremost or (track := report.foremost.track).state == State.LOST:
        return []
    insets = []
    for camera, image in zip(Camera, report.pair.images, strict=True):
        if image is not None:
            corners = _corners(track, camera, registration)
            box = Box(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
            insets.append(inset_for(camera, _size(report, camera, image), box))
    return [each for each in insets if each]


def _size(report: Report, camera: Camera, image: Image) -> Size:
    """A recorder may have had a smaller copy of the colour image than the tracker."""
    return report.size if camera == Camera.COLOR else size_of(image)


def _part(canvas: Image, place: Placement) -> Image:
    """A view of that rectangle, which clips what is drawn on it."""
    return canvas[place.y : place.y + place.height, place.x : place.x + place.width]


def _paste(part: Image, picture: Image) -> None:
    part[:] = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture


def _draw_inset(
    part: Image, image: Image, inset: Inset, report: Report, registration: Registration
) -> None:
    view, zoom = inset.view, inset.place.width / inset.view.width
    across, down = np.divide(size_of(image), _size(report, inset.camera, image))
    to_image = np.array(
        [
            [across / zoom, 0, (view.x + 0.5 / zoom) * across - 0.5],
            [0, down / zoom, (view.y + 0.5 / zoom) * down - 0.5],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    _paste(part, cv2.warpAffine(image, to_image, size_of(part), flags=flags))
    for track in report.tracks:
        _outline(part, (_corners(track, inset.camera, registration) - view[:2]) * zoom, track, 1)
    cv2.rectangle(part, (0, 0), (part.shape[1] - 1, part.shape[0] - 1), TEXT)


def _corners(track: Track, camera: Camera, registration: Registration) -> Image:
    x, y, width, height = track.box
    corners = np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])
    if camera == Camera.COLOR:
        return corners
    affine = registration.affine_at(*track.box.center)
    return np.asarray(corners @ affine[:, :2].T + affine[:, 2])


def _outline(picture: Image, corners: Image, track: Track, thickness: int) -> list[int]:
    """Draws a track's box, and returns the box's left, top and bottom."""
    points = np.nan_to_num(corners).clip(-10_000, 10_000).round().astype(np.int32)
    cv2.polylines(picture, [points], True, STATE_COLORS[track.state], thickness)
    return [*points.min(axis=0).tolist(), int(points[:, 1].max())]
