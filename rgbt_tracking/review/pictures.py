"""Finds the images that each recorded report was made from."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from rgbt_tracking.pipeline.lenses import Lenses
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.recording import Event, Info
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Pair, size_of
from rgbt_tracking.rig.timing.matching import Paired
from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.tracking.track import Health

FARTHEST_NS = 200 * 10**6  # an image this near stands in for one that the recorder missed
LATEST = 3.0  # s by which an image may be recorded after its tracks


class Pictures:
    """Pairs the recorded images as the node did. Ask for the reports in the order received."""

    def __init__(self, events: Iterable[Event], settings: PipelineSettings) -> None:
        self.registration = Registration(settings.registration)
        self.missing = 0  # reports whose images were not recorded
        self._lenses = Lenses(settings.projection)
        self._pairs = self._paired(events, Pairer(settings.clock, self.registration))
        self._current: tuple[Paired, float] | None = None
        self._next = next(self._pairs, None)
        self._had_color = False

    def shown(self, report: Report, received: float) -> Report:
        """The report with its images, where they were recorded."""
        if set(report.health) == {Health.ABSENT} or min(report.size) < 1:
            return report
        while self._next and self._is_better(*self._next, report, received):
            self._current, self._next = self._next, next(self._pairs, None)
        if not self._current or abs(self._current[0].stamp_ns - report.stamp_ns) > FARTHEST_NS:
            self.missing += 1
            return report
        pair = self._current[0].pair
        self._had_color |= report.health[Camera.COLOR] != Health.ABSENT
        # The boxes are in the colour camera's pixels, whether or not its images were recorded.
        in_thermal = pair.thermal is not None and size_of(pair.thermal) == report.size
        color = np.broadcast_to(np.uint8(0), report.size[::-1])
        is_color = self._had_color or not in_thermal
        self.registration.observe(Pair(color if is_color else None, pair.thermal, pair.stamp))
        return dataclasses.replace(report, pair=pair)

    def _is_better(self, paired: Paired, came: float, report: Report, received: float) -> bool:
        """Stamps may jump back or stand still, so the order of arrival settles what they can't."""
        if not self._current:
            return True
        old, new = (abs(each.stamp_ns - report.stamp_ns) for each in (self._current[0], paired))
        if new < old:
            return came < received + LATEST
        return came <= received and (new == old or old > FARTHEST_NS)

    def _paired(self, events: Iterable[Event], pairer: Pairer) -> Iterator[tuple[Paired, float]]:
        for event in events:
            if isinstance(event, Info):
                self._lenses.describe(event.camera, event.message, event.image_topic)
                self.registration.set_model(event.camera, self._lenses.models.get(event.camera))
            elif isinstance(event, Frame):
                pairer.add(event)
                yield from map(_with_arrival, iter(pairer.next, None))
        pairer.flush()
        yield from map(_with_arrival, iter(pairer.next, None))


def _with_arrival(paired: Paired) -> tuple[Paired, float]:
    return paired, max(frame.received for frame in paired.frames if frame)
