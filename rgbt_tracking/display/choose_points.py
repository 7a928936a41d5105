"""Lets a user click the same things in both cameras' pictures."""

from __future__ import annotations

import cv2
import numpy as np

from rgbt_tracking.display.layout import PANEL_HEIGHT, PANEL_WIDTH, placement
from rgbt_tracking.display.window import BACKSPACE, ENTER, ESCAPE, window
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.calibration.samples import Sampler
from rgbt_tracking.rig.geometry.mapping import Matrix
from rgbt_tracking.rig.pair import Camera, Image

_TITLE = "Click a thing on the left, then on the right. Backspace undoes, Enter ends, Esc cancels"
_MARK = (90, 230, 60)


class PointChooser:
    """Clicks alternate between the colour and the thermal picture; any other is ignored."""

    def __init__(self, sampler: Sampler) -> None:
        self._sizes = sampler.sizes
        self._places = [placement(camera, self._sizes[camera]) for camera in Camera]
        self._clicks: list[tuple[int, int]] = []
        self._backdrop = np.zeros((PANEL_HEIGHT, 2 * PANEL_WIDTH, 3), np.uint8)
        sample = sampler.samples[0]
        for (x, y, width, height), image in zip(self._places, (sample.color, sample.thermal)):
            fitted = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
            self._backdrop[y : y + height, x : x + width] = fitted[..., None]

    def on_mouse(self, event: int, x: int, y: int, *_: object) -> None:
        place = self._places[len(self._clicks) % 2]
        inside = 0 <= x - place.x < place.width and 0 <= y - place.y < place.height
        if event == cv2.EVENT_LBUTTONDOWN and inside:
            self._clicks.append((x, y))

    def undo(self) -> None:
        del self._clicks[-1:]

    def picture(self) -> Image:
        picture = self._backdrop.copy()
        for index, (x, y) in enumerate(self._clicks):
            cv2.drawMarker(picture, (x, y), _MARK, cv2.MARKER_CROSS, 12)
            label = str(index // 2 + 1)
            cv2.putText(picture, label, (x + 6, y - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _MARK)
        return picture

    def pairs(self) -> Matrix:
        """Rows of colour x, y, thermal x, y, each in its camera's own pixels."""
        clicks = np.reshape(self._clicks[: len(self._clicks) // 2 * 2], (-1, 2, 2)) + 0.5
        places, sizes = np.array(self._places), [self._sizes[camera] for camera in Camera]
        return np.reshape((clicks - places[:, :2]) / places[:, 2:] * sizes, (-1, 4))


def choose_points(sampler: Sampler) -> Matrix:
    chooser = PointChooser(sampler)
    with window(_TITLE, chooser.on_mouse, "give the pairs with --points or --pair") as show:
        while (key := show(chooser.picture())) not in ENTER:
            if key == ESCAPE:
                raise InputError("no points were chosen")
            if key in BACKSPACE:
                chooser.undo()
    return chooser.pairs()
