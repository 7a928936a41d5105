"""A detector's boxes, from when they come until the tracker takes them."""

from __future__ import annotations

import dataclasses
import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.history import SAME_MOMENT, History, taken_at
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.scene.viewpoint import mapped, on_points

MOST_WAITING = 64  # images' worth; the first pair may wait 1.7 s for the clocks
MOST_AHEAD = 2.5  # s; further, they are on another clock
MOST_BOXES = 100  # on one image
LARGEST = 1e6  # px
HANDOVER = 0.5  # s for which the colour detector sees nothing, before the thermal's boxes count

Rows = NDArray[np.float64]


class Found(NamedTuple):
    """Boxes in track pixels, and the pair that they are of."""

    rows: Rows
    pair: Pair


class Candidates:
    """Matches a detector's boxes to the pairs that they were found in.

    They may come at any rate, and before or after their image. The newest that is due wins. With a
    detector on each camera, the thermal's stands in while the colour's sees nothing.
    """

    def __init__(self) -> None:
        self.heard = self.dropped = 0  # in images
        self.last_problem = ""
        self.newest: Found | None = None  # that the tracker was given
        self._waiting: deque[tuple[Camera, float | None, Rows]] = deque()
        self._color_saw = self._thermal_ran = -math.inf  # when each last did

    def add(self, boxes: ArrayLike, stamp: float | None, camera: Camera = Camera.COLOR) -> None:
        """Rows of x, y, width, height and score, of the image at `stamp` (None: the next one)."""
        self.heard += 1
        rows = np.asarray(boxes, np.float64).reshape(-1, 5)
        sound = rows[(np.abs(rows) < LARGEST).all(axis=1) & (rows[:, 2:4] > 0).all(axis=1)]
        if len(rows) and not len(sound):  # which is not to say that nothing was there
            self._drop("their boxes are empty or not finite")
            return
        sound = sound[np.argsort(-sound[:, 4], kind="stable")[:MOST_BOXES]]
        sound[:, 4] = sound[:, 4].clip(0, 1)
        self._waiting.append((camera, stamp, sound))
        if len(self._waiting) > MOST_WAITING:
            self._waiting.popleft()
            self._drop("no images come for them")

    def attached_to(
        self, pair: Pair, reference: Camera, history: History, registration: Registration
    ) -> Pair:
        """`pair` is the newest in `history`. COLOR's stamps are those of the `reference` camera."""
        color, thermal = (self._due(pair, camera, reference, history) for camera in Camera)
        if color and len(color.rows):
            self._color_saw = pair.stamp
        if thermal:
            self._thermal_ran = pair.stamp
        found = color
        if abs(pair.stamp - self._color_saw) > HANDOVER >= abs(pair.stamp - self._thermal_ran):
            found = thermal and Found(_from_thermal(thermal.rows, registration), thermal.pair)
        if not found:
            return pair
        self.newest = found
        late = found.pair if found.pair.stamp != pair.stamp else None
        return dataclasses.replace(pair, detections=found.rows, detected_in=late)

    def _due(self, pair: Pair, source: Camera, reference: Camera, history: History) -> Found | None:
        camera, due = max(source, reference), []
        now = taken_at(pair, camera)
        for _ in range(len(self._waiting)):
            waiting = self._waiting.popleft()
            sender, stamp, rows = waiting
            if sender != source or (stamp is not None and SAME_MOMENT < stamp - now <= MOST_AHEAD):
                self._waiting.append(waiting)
            elif stamp is None or (abs(stamp - now) <= SAME_MOMENT and camera == reference):
                due.append((now, Found(rows, pair)))
            elif stamp > now + MOST_AHEAD:
                self._drop("their stamps are ahead of the images'")
            elif shown := history.showing(camera, stamp):
                due.append((stamp, Found(rows, shown)))
            else:
                self._drop("their images are no longer in the history")
        return max(reversed(due), key=lambda each: each[0])[1] if due else None

    def _drop(self, problem: str) -> None:
        self.dropped += 1
        self.last_problem = problem


def _from_thermal(rows: Rows, registration: Registration) -> Rows:
    to_track = on_points(registration.from_thermal)
    boxes = [(*mapped(Box(*row[:4]), to_track), row[4]) for row in rows.tolist()]
    return np.array(boxes, np.float64).reshape(-1, 5)
