"""Where each camera's picture lies in the overlay."""

from __future__ import annotations

from typing import NamedTuple

from rgbt_tracking.rig.pair import Camera, Size
from rgbt_tracking.rig.registration import Registration

# The overlay's size never changes, so a video or a viewer survives a camera that comes late.
PANEL_WIDTH, PANEL_HEIGHT = 640, 480
FOOTER_HEIGHT = 80
OVERLAY_SIZE = 2 * PANEL_WIDTH, PANEL_HEIGHT + FOOTER_HEIGHT


class Placement(NamedTuple):
    """A picture's rectangle in the overlay."""

    x: int
    y: int
    width: int
    height: int


def placement(camera: Camera, size: Size) -> Placement:
    """The picture at its own shape, as large as fits, in the middle of its camera's panel."""
    scale = min(PANEL_WIDTH / size[0], PANEL_HEIGHT / size[1])
    width, height = (max(round(side * scale), 1) for side in size)
    left = camera * PANEL_WIDTH + (PANEL_WIDTH - width) // 2
    return Placement(left, (PANEL_HEIGHT - height) // 2, width, height)


def clicked_pixel(
    registration: Registration, x: float, y: float
) -> tuple[Camera, float, float] | None:
    """The camera and the point of its image at overlay pixel (x, y); None beside the pictures."""
    for camera, size in zip(
        Camera, (registration.color_size, registration.thermal_size), strict=True
    ):
        if size is not None:
            place = placement(camera, size)
            across, down = (x + 0.5 - place.x) / place.width, (y + 0.5 - place.y) / place.height
            if 0 <= across < 1 and 0 <= down < 1:
                return camera, across * size[0], down * size[1]
    return None
