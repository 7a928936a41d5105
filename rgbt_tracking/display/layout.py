"""Where each camera's picture lies in the overlay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rgbt_tracking.box import Box
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Size

# The overlay's size never changes, so a video or a viewer survives a camera that comes late.
PANEL_WIDTH, PANEL_HEIGHT = 640, 480
FOOTER_HEIGHT = 80
OVERLAY_SIZE = 2 * PANEL_WIDTH, PANEL_HEIGHT + FOOTER_HEIGHT

INSET_SIDE, INSET_MARGIN = 160, 8
SMALL_TARGET = 32  # overlay pixels on its longer side
SMALLEST_VIEW = 24  # image pixels across an inset


class Placement(NamedTuple):
    """A picture's rectangle in the overlay."""

    x: int
    y: int
    width: int
    height: int


class Inset(NamedTuple):
    """`view`, a square of a camera's image, is shown enlarged at `place`."""

    camera: Camera
    view: Box
    place: Placement


def placement(camera: Camera, size: Size) -> Placement:
    """The picture at its own shape, as large as fits, in the middle of its camera's panel."""
    scale = min(PANEL_WIDTH / size[0], PANEL_HEIGHT / size[1])
    width, height = (max(round(side * scale), 1) for side in size)
    left = camera * PANEL_WIDTH + (PANEL_WIDTH - width) // 2
    return Placement(left, (PANEL_HEIGHT - height) // 2, width, height)


def inset_for(camera: Camera, size: Size, box: Box) -> Inset | None:
    """For a box that is too small to make out. It goes in a top corner, away from the box."""
    picture = placement(camera, size)
    zoom, (x, y) = picture.width / size[0], box.center
    longer, room = max(box.width, box.height), INSET_SIDE + 2 * INSET_MARGIN
    in_view = 0 <= x < size[0] and 0 <= y < size[1]
    fits = picture.width >= 2 * room and picture.height >= room
    if not (in_view and fits and longer * zoom < SMALL_TARGET):
        return None
    side = max(2.5 * longer, min(SMALLEST_VIEW, 2 * SMALL_TARGET / zoom))
    is_under = x * zoom > picture.width - room - SMALL_TARGET and y * zoom < room + SMALL_TARGET
    left = picture.x + (0 if is_under else picture.width - room) + INSET_MARGIN
    place = Placement(left, picture.y + INSET_MARGIN, INSET_SIDE, INSET_SIDE)
    return Inset(camera, Box.around(x, y, side, side), place)


def clicked_pixel(
    registration: Registration, x: float, y: float, insets: Sequence[Inset] = ()
) -> tuple[Camera, float, float] | None:
    """The camera and the point of its image at overlay pixel (x, y); None beside the pictures."""
    sizes = registration.color_size, registration.thermal_size
    pictures = [
        Inset(camera, Box(0, 0, *size), placement(camera, size))
        for camera, size in zip(Camera, sizes, strict=True)
        if size
    ]
    for camera, view, place in (*insets, *pictures):
        across, down = (x + 0.5 - place.x) / place.width, (y + 0.5 - place.y) / place.height
        if 0 <= across < 1 and 0 <= down < 1:
            return camera, view.x + across * view.width, view.y + down * view.height
    return None
