"""A detector's boxes, from when they come until the tracker takes them."""

from __future__ import annotations

import dataclasses
from collections import deque

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.pipeline.history import SAME_MOMENT, History, taken_at
from rgbt_tracking.rig.pair import Camera, Pair

MOST_WAITING = 64  # images' worth; the first pair may wait 1.7 s for the clocks
MOST_AHEAD = 2.5  # s; further, they are on another clock
MOST_BOXES = 100  # on one image
LARGEST = 1e6  # px


class Candidates:
    """They may come at any rate, and before or after their image. The newest that is due wins."""

    def __init__(self) -> None:
        self.heard = self.dropped = 0  # in images
        self.last_problem = ""
        self._waiting: deque[tuple[float | None, NDArray[np.float64]]] = deque()

    def add(self, boxes: ArrayLike, stamp: float | None) -> None:
        """Rows of x, y, width, height and score, of the image at `stamp` (None: the next one)."""
        self.heard += 1
        rows = np.asarray(boxes, np.float64).reshape(-1, 5)
        sound = rows[(np.abs(rows) < LARGEST).all(axis=1) & (rows[:, 2:4] > 0).all(axis=1)]
        if len(rows) and not len(sound):  # which is not to say that nothing was there
            self._drop("their boxes are empty or not finite")
            return
        sound = sound[np.argsort(-sound[:, 4], kind="stable")[:MOST_BOXES]]
        sound[:, 4] = sound[:, 4].clip(0, 1)
        self._waiting.append((stamp, sound))
        if len(self._waiting) > MOST_WAITING:
            self._waiting.popleft()
            self._drop("no images come for them")

    def attached_to(self, pair: Pair, camera: Camera, history: History) -> Pair:
        """`pair` is the newest in `history`, and the stamps are `camera`'s."""
        now, due = taken_at(pair, camera), []
        for _ in range(len(self._waiting)):
            stamp, rows = self._waiting.popleft()
            if stamp is None or abs(stamp - now) <= SAME_MOMENT:
                due.append((now, rows, pair))
            elif stamp > now + MOST_AHEAD:
                self._drop("their stamps are ahead of the images'")
            elif stamp > now:
                self._waiting.append((stamp, rows))
            elif found := history.showing(camera, stamp):
                due.append((stamp, rows, found))
            else:
                self._drop("their images are no longer in the history")
        if not due:
            return pair
        _, rows, found = max(reversed(due), key=lambda each: each[0])
        late = found if found.stamp != pair.stamp else None
        return dataclasses.replace(pair, detections=rows, detected_in=late)

    def _drop(self, problem: str) -> None:
        self.dropped += 1
        self.last_problem = problem
