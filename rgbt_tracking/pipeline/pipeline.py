"""Frames in, reports out: pair, track, locate."""

from __future__ import annotations

import dataclasses
from typing import Any

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.history import History
from rgbt_tracking.pipeline.initial_target import InitialTarget
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.request import StartRequest
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.pipeline.silence import Silence, blind_report
from rgbt_tracking.pipeline.targets import Targets
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Image, Pair
from rgbt_tracking.rig.timing.matching import Paired
from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.tracker import MultiTracker


class Pipeline:
    """The same frames in the same order give the same reports. For one thread at a time.

    A request that is refused raises InputError and changes nothing.
    """

    def __init__(self, settings: PipelineSettings | None = None) -> None:
        self.settings = settings or PipelineSettings()
        self._targets = Targets(self.settings)
        self.pairer = Pairer(self.settings.clock, self.tracker.registration)
        self._history = History(self.settings.history)
        self._locator = Locator(self.settings)
        self._initial = InitialTarget()
        self._silence = Silence()
        self._frame_ids = ["", ""]
        self._last: Report | None = None

    @property
    def tracker(self) -> MultiTracker:
        return self._targets.tracker

    @property
    def geometry_problems(self) -> list[str]:
        """Why CameraInfo, depth or `target_height` gives no bearing or range, and the fix."""
        return self._locator.problems

    def add(self, frame: Frame) -> None:
        self._hear(frame)
        self.pairer.add(frame)

    def add_matched(self, color: Frame, thermal: Frame) -> None:
        """Take two frames that are already paired."""
        self._hear(color)
        self._hear(thermal)
        self.pairer.add_matched(color, thermal)

    def set_camera_info(self, camera: Camera, info: Any) -> None:
        self._locator.set_camera_info(camera, info)
        self.tracker.registration.set_model(camera, self._locator.model(camera))

    def add_depth(self, image: Image, stamp_ns: int) -> None:
        """A depth image aligned to the tracks' image: integer millimetres or float metres."""
        self._locator.add_depth(image, stamp_ns / 1e9)

    def step(self) -> Report | None:
        """Track the next pair that is due. Raises InputError, once, for a refused `initial_box`."""
        paired = self.pairer.next()
        if paired is None:
            return None
        registration = self.tracker.registration
        before = registration.size, registration.thermal_size
        color_joins = (
            paired.pair.color is not None and registration.size and not registration.color_seen
        )
        self._targets.update(paired.pair)
        if paired.jumped_back or before != (registration.size, registration.thermal_size):
            self._history.pairs.clear()
        self._history.append(paired.pair)
        if color_joins and registration.size != before[0]:
            self._reread_initial()
        # Time may step back as it moves onto the colour camera's clock, and that is no replay.
        self._start_initial(paired.pair, paired.jumped_back and not color_joins)
        self._last = self._report(paired)
        return self._last

    def watch(self, now: float) -> Report | None:
        """Call often when live: reports a silence of both cameras. `now` is as `Frame.received`."""
        if not self._silence.of_both(now):
            return None
        self.pairer.flush()
        if report := self.step():
            return report
        if self._last is None or not self._silence.announce(now):
            return None
        self._last = blind_report(self._last, self.tracker.tracks, self._targets.primary_id)
        return self._last

    def start(self, request: StartRequest) -> int:
        """The target's id. It has caught up with the newest pair on return."""
        stamp = None
        if request.stamp_ns:
            offset_ns = self.pairer.clock.offset_ns if request.camera == Camera.THERMAL else 0
            stamp = (request.stamp_ns - offset_ns) / 1e9
        camera = max(request.camera, self._reference)
        return self._targets.start(request, self._history.since(camera, stamp))

    def stop(self, track_id: int | None = None) -> None:
        """Stop one target, or all. The oldest one that is not lost succeeds the primary."""
        self._targets.stop(track_id)

    def set_primary(self, track_id: int) -> None:
        self._targets.set_primary(track_id)

    def apply(self, settings: PipelineSettings) -> None:
        """Change settings while tracking. A new `initial_box` moves its target on the next pair."""
        old, self.settings = self.settings, settings
        self._history.settings, self._locator.settings = settings.history, settings
        names = [field.name for field in dataclasses.fields(TrackerSettings)]
        if any(getattr(settings, name) != getattr(old, name) for name in names):
            self._targets.configure(settings)
        if settings.clock != old.clock:
            self.pairer = Pairer(settings.clock, self.tracker.registration)
        if (settings.initial_box, settings.initial_camera) != (old.initial_box, old.initial_camera):
            self._initial = InitialTarget(self._initial.track_id)

    @property
    def _reference(self) -> Camera:
        """The camera whose pixels and frame the tracks are in."""
        return Camera.COLOR if self.tracker.registration.color_size else Camera.THERMAL

    def _hear(self, frame: Frame) -> None:
        self._silence.hear(frame)
        self._frame_ids[frame.camera] = frame.frame_id

    @property
    def _initial_camera(self) -> Camera:
        return Camera[self.settings.initial_camera.upper()]

    def _reread_initial(self) -> None:
        """The colour camera was only late, so a box in its pixels was read in the wrong ones."""
        track_id = self._initial.track_id
        stopped = track_id and track_id not in self._targets.ids
        if self._initial_camera == Camera.COLOR and not stopped:
            self._initial = InitialTarget(track_id)

    def _start_initial(self, pair: Pair, jumped_back: bool) -> None:
        shown = self._initial_camera == Camera.COLOR or pair.thermal is not None
        if not (self.settings.initial_box and shown):
            return
        if not self._initial.due(pair.stamp, jumped_back):
            return
        request = StartRequest(
            Box(*self.settings.initial_box),
            camera=self._initial_camera,
            track_id=self._initial.track_id if self._initial.track_id in self._targets.ids else 0,
        )
        try:
            self._initial.track_id = self._targets.start(request, [pair])
        except InputError as error:
            raise InputError(f"initial_box: {error}") from error

    def _report(self, paired: Paired) -> Report:
        camera, size = self._reference, self.tracker.registration.size
        assert size is not None  # every pair has an image
        return Report(
            paired.stamp_ns,
            self._frame_ids[camera] or self.settings.frame_id,
            paired.pair,
            size,
            self._targets.primary_id,
            self.tracker.health,
            self._locator.locate(self.tracker.tracks, camera, size, paired.pair.stamp),
        )
