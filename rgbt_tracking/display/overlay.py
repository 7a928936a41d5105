"""Both cameras side by side, with the tracks and what the tracker makes of each camera."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from rgbt_tracking.display.layout import OVERLAY_SIZE, PANEL_HEIGHT, PANEL_WIDTH, placement
from rgbt_tracking.rig.pair import Camera, Image, Pair, size_of
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.tracking.track import Health, State, Track

Color = tuple[int, int, int]  # BGR

_STATE_COLORS = {
    State.TRACKING: (90, 230, 60),
    State.COASTING: (0, 200, 255),
    State.LOST: (70, 70, 255),
}
_CAMERA_NAMES = "colour", "thermal"
_CAMERA_COLORS = (255, 180, 70), (40, 140, 255)
_TEXT, _DIM, _BACKGROUND = (235, 235, 235), (80, 80, 80), 24
_MARGIN = 14
_FIRST_ROW, _SECOND_ROW = PANEL_HEIGHT + 30, PANEL_HEIGHT + 64  # the footer's baselines
_BAR_LEFT, _BAR_WIDTH = 160, 300
_MAP_SIDE = 64


def draw_overlay(
    pair: Pair,
    tracks: Sequence[Track],
    registration: Registration,
    health: Sequence[Health],
    patch_weights: Image | None = None,
    primary_id: int = 0,
) -> Image:
    """A BGR picture of `OVERLAY_SIZE`. The footer is the primary track's, or else the first's."""
    canvas = np.full((*OVERLAY_SIZE[::-1], 3), _BACKGROUND, np.uint8)
    primary = next((each for each in tracks if each.id == primary_id), next(iter(tracks), None))
    for camera, image in zip(Camera, pair.images, strict=True):
        if image is None:
            middle = camera * PANEL_WIDTH + PANEL_WIDTH // 2 - 80, PANEL_HEIGHT // 2
            _write(canvas, f"no {_CAMERA_NAMES[camera]} image", middle, _DIM)
        else:
            picture = _draw_picture(canvas, camera, image)
            zoom = np.divide(size_of(picture), size_of(image))
            for track in tracks:
                _draw_box(picture, _corners(track, camera, registration) * zoom, track, primary)
        _draw_camera(canvas, camera, health[camera], primary)
    _draw_status(canvas, primary)
    if patch_weights is not None:
        _draw_patch_weights(canvas, patch_weights)
    return canvas


def _draw_picture(canvas: Image, camera: Camera, image: Image) -> Image:
    """Returns the picture's part of the canvas, which clips what is drawn on it."""
    x, y, width, height = placement(camera, size_of(image))
    picture = canvas[y : y + height, x : x + width]
    # Linear sampling reads four pixels for each that it writes, however large the image is.
    small = cv2.resize(readable(image) if camera == Camera.THERMAL else image, (width, height))
    picture[:] = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR) if small.ndim == 2 else small
    return picture


def _corners(track: Track, camera: Camera, registration: Registration) -> Image:
    x, y, width, height = track.box
    corners = np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]])
    if camera == Camera.COLOR:
        return corners
    affine = registration.affine_at(*track.box.center)
    return np.asarray(corners @ affine[:, :2].T + affine[:, 2])


def _draw_box(picture: Image, corners: Image, track: Track, primary: Track | None) -> None:
    points = np.nan_to_num(corners).clip(-10_000, 10_000).round().astype(np.int32)
    color = _STATE_COLORS[track.state]
    cv2.polylines(picture, [points], True, color, 2 if track is primary else 1)
    left, top = points.min(axis=0).tolist()
    _write(picture, str(track.id), (left, max(top - 6, 12)), color, 0.45)


def _draw_camera(canvas: Image, camera: Camera, health: Health, primary: Track | None) -> None:
    left, name = camera * PANEL_WIDTH, _CAMERA_NAMES[camera]
    weight = (primary.color_weight, primary.thermal_weight)[camera] if primary else 0.0
    _write(canvas, f"{name} {weight:.2f}" if primary else name, (left + _MARGIN, _FIRST_ROW), _TEXT)
    bar = canvas[_FIRST_ROW - 13 : _FIRST_ROW + 1, left + _BAR_LEFT : left + _BAR_LEFT + _BAR_WIDTH]
    bar[:] = _DIM
    bar[:, : round(weight * _BAR_WIDTH)] = _CAMERA_COLORS[camera]
    if health != Health.OK:
        origin = left + _BAR_LEFT + _BAR_WIDTH + 10, _FIRST_ROW
        _write(canvas, health.name.lower(), origin, _STATE_COLORS[State.COASTING], 0.5)


def _draw_status(canvas: Image, primary: Track | None) -> None:
    if primary is None:
        _write(canvas, "no target", (_MARGIN, _SECOND_ROW), _TEXT)
    else:
        text = f"target {primary.id}  {primary.state.name}  confidence {primary.confidence:.2f}"
        _write(canvas, text, (_MARGIN, _SECOND_ROW), _STATE_COLORS[primary.state])


def _draw_patch_weights(canvas: Image, weights: Image) -> None:
    levels = cv2.convertScaleAbs(weights, alpha=255)
    levels = cv2.resize(levels, (_MAP_SIDE, _MAP_SIDE), interpolation=cv2.INTER_NEAREST)
    top, left = PANEL_HEIGHT + 8, OVERLAY_SIZE[0] - _MAP_SIDE - 8
    canvas[top : top + _MAP_SIDE, left : left + _MAP_SIDE] = cv2.applyColorMap(
        levels, cv2.COLORMAP_VIRIDIS
    )
    _write(canvas, "patch weights", (left - 122, _SECOND_ROW), _TEXT, 0.5)


def _write(
    canvas: Image, text: str, origin: tuple[int, int], color: Color, scale: float = 0.6
) -> None:
    cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, color, 1, cv2.LINE_AA)
