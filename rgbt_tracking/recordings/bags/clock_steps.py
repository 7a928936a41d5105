"""Takes forward steps of the recorder's clock out of a bag's receive times.

Live, a step is told from an outage by the steady clock. A bag has none, so its pictures must
tell: across a step they change by one frame's worth, and across an outage by more.
"""

from __future__ import annotations

import dataclasses
import logging
from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from rgbt_tracking.recordings.recording import Event
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.rig.timing.timeline import SMALLEST_STEP_NS

SPAN = 0.3  # s of change before the gap, that the change across it is held against
CLEARLY_LESS = 0.5
SIDE = 160  # px
MOST_HELD = 1000  # messages between the gap and the next image

log = logging.getLogger(__name__)


class _Past:
    """A camera's newest frame, and one from between one and two spans before it."""

    def __init__(self, frame: Frame) -> None:
        self.newest, self.period = frame, 0.0
        self.marks = deque([frame], maxlen=2)

    def add(self, frame: Frame) -> None:
        self.period = frame.received - self.newest.received
        self.newest = frame
        if frame.received - self.marks[-1].received >= SPAN:
            self.marks.append(frame)

    def leads_to(self, frame: Frame) -> bool:
        earlier, last = self.marks[0].image, self.newest.image
        if not earlier.shape == last.shape == frame.image.shape:
            return False
        return _change(last, frame.image) < CLEARLY_LESS * _change(earlier, last)


def without_clock_steps(events: Iterable[Event]) -> Iterator[Event]:
    pasts: dict[Camera, _Past] = {}
    held: list[Event] = []  # since a gap in every topic
    stepped, last, gap = 0.0, None, 0.0
    for event in events:
        if last is not None and not held:
            gap = event.received - last
        last = event.received
        held.append(event)
        if gap > SMALLEST_STEP_NS / 1e9:
            if not isinstance(event, Frame) and len(held) < MOST_HELD:
                continue
            if step := _step(event, pasts, stepped, gap):
                log.warning("the recorder's clock steps %.1f s forward; that is left out", step)
                stepped += step
        for each in held:
            each = dataclasses.replace(each, received=each.received - stepped) if stepped else each
            if isinstance(each, Frame):
                pasts.setdefault(each.camera, _Past(each)).add(each)
            yield each
        held.clear()
    yield from (dataclasses.replace(each, received=each.received - stepped) for each in held)


def _step(event: Event, pasts: dict[Camera, _Past], stepped: float, gap: float) -> float:
    if not (isinstance(event, Frame) and (past := pasts.get(event.camera))):
        return 0.0
    step = min(event.received - stepped - past.newest.received - past.period, gap)
    return step if step > SMALLEST_STEP_NS / 1e9 and past.leads_to(event) else 0.0


def _change(first: Image, second: Image) -> float:
    """The energy of the differences that stand out from the noise."""
    small = (
        cv2.resize(np.nan_to_num(each.astype(np.float32)), (SIDE, SIDE), None, 0, 0, cv2.INTER_AREA)
        for each in (first, second)
    )
    difference = np.subtract(*small).astype(np.float64)
    difference = np.abs(difference - np.median(difference))
    return float(np.square(np.maximum(difference - 4 * np.quantile(difference, 0.25), 0)).sum())
