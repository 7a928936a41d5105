"""Starting and stopping targets, and which of them is the primary."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rgbt_tracking.acquisition.point_box import clearest_box
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.event_log import EventLog
from rgbt_tracking.pipeline.request import Origin, StartRequest
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MOST_TARGETS, MultiTracker


class Targets:
    """Starts and stops targets, and keeps the primary.

    The primary changes only on request: nothing inherits it, and no detector replaces it.
    """

    def __init__(
        self, settings: TrackerSettings, event_log: EventLog, on_start: Callable[[int], None]
    ) -> None:
        self.tracker = MultiTracker(settings=settings)
        self.primary_id = 0
        self._event_log, self._on_start = event_log, on_start
        self._had_primary = False
        self._clicked_id = 0
        self._outdated: set[int] = set()  # started with another algorithm

    @property
    def ids(self) -> list[int]:
        return [track.id for track in self.tracker.tracks]

    def start(self, request: StartRequest, pairs: Sequence[Pair], *others: Sequence[Pair]) -> int:
        """Start on the first of `pairs`, and catch up through the rest.

        A point may have been picked on the first of one of the `others` instead.
        """
        if request.track_id:
            self._check_running(request.track_id)
        registration = self.tracker.registration
        size = registration.thermal_size if request.camera == Camera.THERMAL else registration.size
        if size is None:
            raise InputError(f"no {request.camera.name.lower()} image has arrived yet")
        place = request.in_pixels(size)
        if not isinstance(place, Box):
            firsts = [each[0] for each in (pairs, *others)]
            index, place = clearest_box(place, firsts, request.camera, registration)
            pairs = (pairs, *others)[index]
        track_id, origin = request.track_id, request.origin
        is_pick = origin in (Origin.CLICK, Origin.LOCK_ON)  # each replaces the pick before it
        if is_pick and len(self.ids) == MOST_TARGETS:
            track_id = self._clicked_id  # there is no room to start one before the other stops
        track = self.tracker.start(pairs[0], place, request.camera, pairs[1:], track_id or None)
        self._outdated.discard(track.id)
        self._on_start(track.id)
        verb = "restarted" if track_id else "started"
        where = ",".join(f"{side:.0f}" for side in place)
        self._event_log.note(f"{origin.value} {verb} target {track.id} at {where}")
        if reason := self._claim_to_primary(request):
            self._make_primary(track.id, reason)
        if is_pick:
            if self._clicked_id not in (0, track.id):
                self.stop(self._clicked_id, f"{origin.value.lower()} replaced it")
            self._clicked_id = track.id
        return track.id

    def stop(self, track_id: int | None, reason: str) -> None:
        if track_id is not None:
            self._check_running(track_id)
        for each in self.ids if track_id is None else [track_id]:
            self.tracker.stop(each)
            self._outdated.discard(each)
            self._event_log.note(f"Target {each} is stopped: {reason}")
            if each == self._clicked_id:
                self._clicked_id = 0
            if each == self.primary_id:
                self.primary_id = 0
                self._event_log.note(f"There is no primary: target {each} was stopped")

    def set_primary(self, track_id: int) -> None:
        self._check_running(track_id)
        self._make_primary(track_id, "on request")

    def configure(self, settings: TrackerSettings) -> None:
        if settings.algorithm != self.tracker.settings.algorithm:
            self._outdated = set(self.ids)
        self.tracker.configure(settings)

    def update(self, pair: Pair) -> None:
        """A target takes up a new algorithm once seen: a hidden one would learn its occluder."""
        for track in self.tracker.update(pair):
            if track.id in self._outdated and track.state == State.TRACKING:
                restart = StartRequest(track.box, track_id=track.id, origin=Origin.NEW_ALGORITHM)
                try:
                    self.start(restart, [pair])
                except InputError:  # mostly outside the image, for now
                    continue

    def _claim_to_primary(self, request: StartRequest) -> str:
        """Why the target that this starts is to be the primary; empty if it is not."""
        if request.origin is Origin.DETECTOR:
            return "" if self._had_primary else "it is the first target"
        if request.primary:
            return "it was clicked" if request.origin is Origin.CLICK else "on request"
        return "" if self.primary_id or request.track_id else "it was started while there was none"

    def _make_primary(self, track_id: int, reason: str) -> None:
        if track_id != self.primary_id:
            self._event_log.note(f"Target {track_id} is the primary: {reason}")
        self.primary_id, self._had_primary = track_id, True

    def _check_running(self, track_id: int) -> None:
        if track_id not in self.ids:
            running = ", ".join(map(str, self.ids)) or "none"
            raise InputError(f"there is no target {track_id} (running: {running})")
