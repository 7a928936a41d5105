"""A picture of how well a calibration lays the thermal image on the colour image."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.rig.calibration.calibration import Calibration
from rgbt_tracking.rig.geometry.mapping import grid_over, scaling, transformed, warped
from rgbt_tracking.rig.pair import Image, size_of

PANEL_SIDE = 800
CHEQUER = 50
OUTLINE, FRAME, MATCH = (0, 140, 255), (255, 255, 255), (80, 255, 80)


def draw_alignment(calibration: Calibration) -> Image:
    """Left: the thermal's outlines and frame on the colour, and the matches. Right: a chequer of
    the two, in which lines should run straight on from square to square."""
    width, height = (
        max(1, round(side * PANEL_SIDE / max(calibration.color_size)))
        for side in calibration.color_size
    )
    size = width, height
    from_color = scaling(calibration.color_size, size)
    from_thermal = from_color @ calibration.fit.matrix
    laid = from_thermal @ scaling(size_of(calibration.thermal), calibration.thermal_size)
    color = cv2.resize(calibration.color, size, interpolation=cv2.INTER_AREA)
    thermal = warped(calibration.thermal, laid, size, borderMode=cv2.BORDER_REPLICATE)
    inside = warped(np.full_like(calibration.thermal, 255), laid, size) == 255

    outlined = cv2.cvtColor(color, cv2.COLOR_GRAY2BGR)
    outlined[(cv2.Canny(cv2.GaussianBlur(thermal, (0, 0), 2), 20, 50) > 0) & inside] = OUTLINE
    corners = transformed(from_thermal, grid_over(calibration.thermal_size, 1))[[0, 1, 3, 2]]
    cv2.polylines(outlined, [corners.round().astype(np.int32)], True, FRAME, 1, cv2.LINE_AA)
    for x, y in transformed(from_color, calibration.fit.color_points):
        cv2.circle(outlined, (round(x), round(y)), 3, MATCH, -1, cv2.LINE_AA)

    squares = (np.indices((height, width)) // CHEQUER).sum(axis=0) % 2 == 1
    chequer = cv2.cvtColor(np.where(squares & inside, thermal, color), cv2.COLOR_GRAY2BGR)
    return np.hstack([outlined, chequer])
