"""The overlay's figures: each camera's weight and health, the primary, and the time."""

from __future__ import annotations

import math

import cv2

from rgbt_tracking.display.layout import OVERLAY_SIZE, PANEL_HEIGHT, PANEL_WIDTH
from rgbt_tracking.display.style import CAMERA_COLORS, DIM, STATE_COLORS, TEXT, stamp_text, write
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.rig.pair import CAMERA_NAMES, Camera, Image
from rgbt_tracking.tracking.track import Health, State, Track

_MARGIN = 14
_ROWS = [PANEL_HEIGHT + down for down in (23, 47, 71)]  # baselines
_BAR_LEFT, _BAR_WIDTH = 160, 300
_MAP_SIDE = 64


def draw_footer(
    canvas: Image, report: Report, patch_weights: Image | None, elapsed: float | None
) -> None:
    shown = report.foremost
    for camera in Camera:
        _draw_camera(canvas, camera, report.health[camera], shown.track if shown else None)
    color = STATE_COLORS[shown.track.state] if shown else TEXT
    write(canvas, status_text(report), (_MARGIN, _ROWS[1]), color)
    if shown:
        write(canvas, place_text(shown), (PANEL_WIDTH + _MARGIN, _ROWS[1]))
    time = stamp_text(report.stamp_ns) + ("" if elapsed is None else f"   {elapsed:.2f} s in")
    write(canvas, time, (_MARGIN, _ROWS[2]))
    if patch_weights is not None:
        _draw_patch_weights(canvas, patch_weights)


def status_text(report: Report) -> str:
    if not (shown := report.foremost):
        return "no target"
    track, role = shown.track, "primary" if report.primary else "no primary"
    return f"target {track.id} ({role})  {track.state.name}  confidence {track.confidence:.2f}"


def place_text(target: LocatedTrack) -> str:
    if not (bearing := target.bearing):
        return "no bearing"
    across, up = math.degrees(bearing.azimuth), math.degrees(bearing.elevation)
    sides = "left" if across >= 0 else "right", "up" if up >= 0 else "down"
    distance = "no range" if target.range is None else f"range {target.range:.1f} m"
    return f"{abs(across):.1f} deg {sides[0]}  {abs(up):.1f} deg {sides[1]}  {distance}"


def _draw_camera(canvas: Image, camera: Camera, health: Health, track: Track | None) -> None:
    left, name, row = camera * PANEL_WIDTH, CAMERA_NAMES[camera], _ROWS[0]
    weight = (track.color_weight, track.thermal_weight)[camera] if track else 0.0
    write(canvas, f"{name} {weight:.2f}" if track else name, (left + _MARGIN, row))
    bar = canvas[row - 13 : row + 1, left + _BAR_LEFT : left + _BAR_LEFT + _BAR_WIDTH]
    bar[:] = DIM
    bar[:, : round(weight * _BAR_WIDTH)] = CAMERA_COLORS[camera]
    if health != Health.OK:
        origin = left + _BAR_LEFT + _BAR_WIDTH + 10, row
        write(canvas, health.name.lower(), origin, STATE_COLORS[State.COASTING], 0.5)


def _draw_patch_weights(canvas: Image, weights: Image) -> None:
    levels = cv2.convertScaleAbs(weights, alpha=255)
    levels = cv2.resize(levels, (_MAP_SIDE, _MAP_SIDE), interpolation=cv2.INTER_NEAREST)
    top, left = PANEL_HEIGHT + 8, OVERLAY_SIZE[0] - _MAP_SIDE - 8
    canvas[top : top + _MAP_SIDE, left : left + _MAP_SIDE] = cv2.applyColorMap(
        levels, cv2.COLORMAP_VIRIDIS
    )
    write(canvas, "patch weights", (left - 122, _ROWS[2]), TEXT, 0.5)
