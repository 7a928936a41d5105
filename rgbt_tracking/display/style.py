"""The colours and the lettering that the pictures share."""

from __future__ import annotations

from datetime import datetime, timezone

import cv2

from rgbt_tracking.rig.pair import Image
from rgbt_tracking.tracking.track import State

Color = tuple[int, int, int]  # BGR

STATE_COLORS = {
    State.TRACKING: (90, 230, 60),
    State.COASTING: (0, 200, 255),
    State.LOST: (70, 70, 255),
}
CAMERA_COLORS = (255, 180, 70), (40, 140, 255)
TEXT, DIM, BACKGROUND = (235, 235, 235), (80, 80, 80), 24
_EARLIEST_DATE_NS = 10**18  # in 2001; a clock before that counts from a boot or a file's start


def write(
    canvas: Image, text: str, origin: tuple[int, int], color: Color = TEXT, scale: float = 0.55
) -> None:
    cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, color, 1, cv2.LINE_AA)


def write_label(picture: Image, text: str, origin: tuple[int, int], color: Color) -> None:
    """Writes on a dark ground, so that the text can be read over any scene."""
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    x, y = origin
    cv2.rectangle(
        picture, (x - 1, y - height - 2), (x + width, y + below - 1), (BACKGROUND,) * 3, -1
    )
    write(picture, text, origin, color, 0.45)


def stamp_text(stamp_ns: int) -> str:
    if stamp_ns < _EARLIEST_DATE_NS:
        return f"{stamp_ns / 1e9:.3f} s"
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    date = datetime.fromtimestamp(seconds, timezone.utc)
    return f"{date:%Y-%m-%d %H:%M:%S}.{nanoseconds // 10**6:03d} UTC"
