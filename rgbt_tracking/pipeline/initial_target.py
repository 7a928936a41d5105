"""Starts `initial_box`: on the first pair, and on each replay of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.event_log import EventLog
from rgbt_tracking.pipeline.request import Origin, StartRequest
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.pipeline.targets import Targets
from rgbt_tracking.rig.pair import Camera, Pair

MAX_MISS = 0.25  # s; a replay's first frames may be dropped
JITTER = 1e-3  # s


class InitialTarget:
    def __init__(self, settings: PipelineSettings, targets: Targets, event_log: EventLog) -> None:
        self._targets, self._event_log = targets, event_log
        self.box, self._camera = _place(settings)
        self.others: Sequence[StartRequest] = ()  # to start after it, in the same camera's pixels
        self._track_ids: dict[int, int] = {}  # by the order of the starts
        self.began: float | None = None  # the stamp of the pair that the box is on
        self._waiting = True

    def configure(self, settings: PipelineSettings) -> None:
        if _place(settings) != (self.box, self._camera):
            self.box, self._camera = _place(settings)
            self.began, self._waiting = None, True

    def reread(self) -> None:
        """The colour camera was only late, so a box in its pixels was read in the wrong ones."""
        stopped = not set(self._track_ids.values()) <= set(self._targets.ids)
        if self._camera == Camera.COLOR and not stopped:
            self.began, self._waiting = None, True

    def start_if_due(self, pair: Pair, jumped_back: bool) -> None:
        shown = self._camera == Camera.COLOR or pair.thermal is not None
        if not ((self.box or self.others) and shown and self._due(pair.stamp, jumped_back)):
            return
        requests = [StartRequest(Box(*self.box))] if self.box else []
        for index, request in enumerate([*requests, *self.others]):
            known = self._track_ids.get(index, 0)
            track_id = known if known in self._targets.ids else 0
            request = replace(
                request, camera=self._camera, track_id=track_id, origin=Origin.INITIAL_BOX
            )
            try:
                self._track_ids[index] = self._targets.start(request, [pair])
            except InputError as error:
                raise InputError(f"initial_box: {error}") from error

    def _due(self, stamp: float, jumped_back: bool) -> bool:
        if self.began is None:
            self.began = stamp
        elif jumped_back:
            self._waiting = True
        if not self._waiting or stamp < self.began - JITTER:
            return False
        self._waiting = False
        if stamp > self.began + MAX_MISS:
            age = stamp - self.began
            self._event_log.note(f"initial_box is not started again: its image is {age:.1f} s old")
            return False
        return True


def _place(settings: PipelineSettings) -> tuple[tuple[float, ...], Camera]:
    return settings.initial_box, Camera[settings.initial_camera.upper()]
