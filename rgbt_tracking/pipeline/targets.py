"""Starting and stopping targets, and which of them is the primary."""

from __future__ import annotations

from collections.abc import Sequence

from rgbt_tracking.acquisition.point_box import box_around
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.request import StartRequest
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MultiTracker


class Targets:
    def __init__(self, settings: TrackerSettings) -> None:
        self.tracker = MultiTracker(settings=settings)
        self.primary_id = 0
        self._outdated: set[int] = set()  # started under other settings

    @property
    def ids(self) -> list[int]:
        return [track.id for track in self.tracker.tracks]

    def start(self, request: StartRequest, pairs: Sequence[Pair]) -> int:
        """Start on the first of `pairs`, and catch up through the rest."""
        if request.track_id:
            self._check_running(request.track_id)
        registration = self.tracker.registration
        size = registration.thermal_size if request.camera == Camera.THERMAL else registration.size
        if size is None:
            raise InputError(f"no {request.camera.name.lower()} image has arrived yet")
        place = request.in_pixels(size)
        if not isinstance(place, Box):
            place = box_around(place, pairs[0], request.camera, registration)
        track = self.tracker.start(
            pairs[0], place, request.camera, pairs[1:], request.track_id or None
        )
        self._outdated.discard(track.id)
        if request.primary or not self.primary_id:
            self.primary_id = track.id
        return track.id

    def stop(self, track_id: int | None) -> None:
        if track_id is not None:
            self._check_running(track_id)
        for each in self.ids if track_id is None else [track_id]:
            self.tracker.stop(each)
            self._outdated.discard(each)
        if self.primary_id not in self.ids:
            heirs = [(track.state == State.LOST, track.id) for track in self.tracker.tracks]
            self.primary_id = min(heirs)[1] if heirs else 0

    def set_primary(self, track_id: int) -> None:
        self._check_running(track_id)
        self.primary_id = track_id

    def configure(self, settings: TrackerSettings) -> None:
        self.tracker.configure(settings)
        self._outdated = set(self.ids)

    def update(self, pair: Pair) -> None:
        """A target takes up new settings once it is seen: a hidden one would learn its occluder."""
        for track in self.tracker.update(pair):
            if track.id in self._outdated and track.state == State.TRACKING:
                try:
                    self.start(StartRequest(track.box, track_id=track.id), [pair])
                except InputError:  # mostly outside the image, for now
                    continue

    def _check_running(self, track_id: int) -> None:
        if track_id not in self.ids:
            running = ", ".join(map(str, self.ids)) or "none"
            raise InputError(f"there is no target {track_id} (running: {running})")
