"""Frames in, reports out: pair, track, locate."""

from __future__ import annotations

import dataclasses
from typing import Any

from numpy.typing import ArrayLike

from rgbt_tracking.acquisition.in_front import box_in_front
from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.candidates import Candidates
from rgbt_tracking.pipeline.event_log import EventLog
from rgbt_tracking.pipeline.freshness import Freshness
from rgbt_tracking.pipeline.history import History, taken_at
from rgbt_tracking.pipeline.initial_target import InitialTarget
from rgbt_tracking.pipeline.localization import Localization
from rgbt_tracking.pipeline.locator import Locator
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.request import Origin, StartRequest
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.pipeline.silence import Silence, blind_report
from rgbt_tracking.pipeline.targets import Targets
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Image, Pair, size_of
from rgbt_tracking.rig.timing.matching import Paired
from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.tracker import MultiTracker
from rgbt_tracking.world.camera_pose import CameraPose

UNNAMED_FRAME = "camera_optical_frame"
CLICK_DELAYS = (1.0, 1.5, 0.5)  # of `click_delay`, which is never known exactly


class Pipeline:
    """Pairs frames, tracks the targets in them, and locates those.

    The same frames in the same order give the same reports. For one thread at a time. A request
    that is refused raises InputError and changes nothing. `now` is on the clock of
    `Frame.received`.
    """

    def __init__(self, settings: PipelineSettings | None = None) -> None:
        self.settings = settings or PipelineSettings()
        self.event_log, self.candidates = EventLog(), Candidates()
        self.localization = Localization()
        self._targets = Targets(self.settings, self.event_log, lambda id: self._locator.forget(id))
        self._locator: Locator = Locator(self.settings, self.tracker.registration)
        self.pairer = Pairer(self.settings.clock, self.tracker.registration)
        self._history = History(self.settings.history)
        self.initial = InitialTarget(self.settings, self._targets, self.event_log)
        self._freshness = Freshness()
        self._silence = Silence(self.pairer.traffic)
        self._last: Report | None = None

    @property
    def tracker(self) -> MultiTracker:
        return self._targets.tracker

    @property
    def geometry_problems(self) -> list[str]:
        """Why CameraInfo, depth or `target_height` gives no bearing or range, and the fix."""
        return self._locator.problems

    @property
    def can_range(self) -> bool:
        """Whether depth images come, or `target_height` or `world.ground` is set."""
        return self._locator.can_range

    @property
    def frame_id(self) -> str:
        """The optical frame that positions are in."""
        return self._frame_of(self._reference)

    def add(self, frame: Frame) -> None:
        self.pairer.add(frame)

    def add_matched(self, color: Frame, thermal: Frame) -> None:
        """Take two frames that are already paired."""
        self.pairer.add_matched(color, thermal)

    def set_camera_info(self, camera: Camera, info: Any, image_topic: str = "") -> None:
        """The name of the images' topic tells whether they are rectified."""
        self._locator.lenses.describe(camera, info, image_topic)
        self._register_lenses()

    def add_candidates(
        self, boxes: ArrayLike, stamp_ns: int, camera: Camera = Camera.COLOR
    ) -> None:
        """A detector's x, y, width, height and score rows, on `camera`'s image with this stamp."""
        self.candidates.add(boxes, self._time_of(camera, stamp_ns), camera)

    def add_depth(self, image: Image, stamp_ns: int) -> None:
        """A depth image aligned to the tracks' image: integer millimetres or float metres."""
        self._locator.add_depth(image, stamp_ns / 1e9)

    def step(self) -> Report | None:
        """Track the next pair that is due. Raises InputError, once, for a refused `initial_box`."""
        paired = self.pairer.next()
        if paired is None:
            return None
        self._stop_stale_starts(paired.pair)
        registration = self.tracker.registration
        before = registration.size
        color_joins = (
            paired.pair.color is not None and registration.size and not registration.color_seen
        )
        if paired.jumped_back or _resizes(paired.pair, registration):
            self._history.pairs.clear()
        camera = self._reference if paired.pair.color is None else Camera.COLOR
        camera_pose = self.localization.camera_pose(
            self.settings.world, self._frame_of(camera), paired.stamp_ns
        )
        self._history.append(pair := self._with_attitude(paired.pair, camera, camera_pose))
        pair = self.candidates.attached_to(pair, camera, self._history, registration)
        self._targets.update(pair)
        if color_joins and registration.size != before:
            self.initial.reread()
        # Time may step back as it moves onto the colour camera's clock, and that is no replay.
        self.initial.start_if_due(pair, paired.jumped_back and not color_joins)
        return self._told(self._report(paired, camera_pose if camera == self._reference else None))

    def watch(self, now: float) -> Report | None:
        """Call often when live: reports a silence of both cameras."""
        if not self._silence.duration(now):
            return None
        self.pairer.flush()
        if report := self.step():
            return report
        if self._last is None or not self._silence.announce(now):
            return None
        return self._told(blind_report(self._last, self.tracker.tracks, self._targets.primary_id))

    def look_away(self) -> None:
        """No frames will be added for a while, so nothing may start on those that came."""
        self.pairer.flush()
        while self.pairer.next():
            pass
        self._history.pairs.clear()

    def start(self, request: StartRequest, now: float | None = None) -> int:
        """The target's id. It has caught up with the newest pair on return."""
        camera = max(request.camera, self._reference)
        stamp, silence = self._time_of(camera, request.stamp_ns), 0.0
        stamps = [stamp]
        if stamp is None and self._history.pairs:
            silence = 0.0 if now is None else self._silence.duration(now)
            self._freshness.check(silence, self.tracker.health)
            if request.origin is Origin.CLICK:
                waited = 0.0 if now is None else self._silence.since_last_frame(now)
                ages = (share * self.settings.click_delay - waited for share in CLICK_DELAYS)
                stamps = [*dict.fromkeys(self._history.stamp_before(camera, age) for age in ages)]
        moments = (self._history.since(camera, each) for each in stamps)
        track_id = self._targets.start(request, *moments)
        self._freshness.note_start(track_id, silence)
        return track_id

    def lock_on(self, now: float | None = None) -> int:
        """Start a new primary on the person that the detector sees in front. Gives its id."""
        found, size = self.candidates.newest, self.tracker.registration.size
        if not (self._history.pairs and size):
            raise InputError("no image has arrived yet")
        silence = 0.0 if now is None else self._silence.duration(now)
        self._freshness.check(silence, self.tracker.health)
        if not (
            found
            and self._history.pairs[0].stamp <= found.pair.stamp <= self._history.pairs[-1].stamp
        ):
            raise InputError("no detector's boxes have come lately; is detections_node running?")
        request = StartRequest(box_in_front(found.rows, size), primary=True, origin=Origin.LOCK_ON)
        camera = self._reference
        track_id = self._targets.start(
            request, self._history.since(camera, taken_at(found.pair, camera))
        )
        self._freshness.note_start(track_id, silence)
        return track_id

    def stop(self, track_id: int | None = None, reason: str = "on request") -> None:
        """Stop one target, or all. Nothing succeeds the primary."""
        self._targets.stop(track_id, reason)

    def set_primary(self, track_id: int) -> None:
        self._targets.set_primary(track_id)

    def apply(self, settings: PipelineSettings) -> None:
        """Change settings while tracking. A new `initial_box` moves its target on the next pair."""
        old, self.settings = self.settings, settings
        self._history.settings = settings.history
        self._locator.configure(settings)
        self._register_lenses()
        names = [field.name for field in dataclasses.fields(TrackerSettings)]
        if any(getattr(settings, name) != getattr(old, name) for name in names):
            self._targets.configure(settings)
        if settings.clock != old.clock:
            self.pairer.configure(settings.clock)
        self.initial.configure(settings)

    @property
    def _reference(self) -> Camera:
        """The camera whose pixels and frame the tracks are in."""
        return Camera.COLOR if self.tracker.registration.color_size else Camera.THERMAL

    def _frame_of(self, camera: Camera) -> str:
        newest = self.pairer.traffic[camera].newest
        return self.settings.frame_id or (newest.frame_id if newest else "") or UNNAMED_FRAME

    def _with_attitude(self, pair: Pair, camera: Camera, camera_pose: CameraPose | None) -> Pair:
        image = pair.images[camera]
        size = self.tracker.registration.size if image is None else size_of(image)
        if not (camera_pose and size):
            return pair
        attitude = self._locator.attitude(camera_pose, camera, size, pair.stamp)
        return dataclasses.replace(pair, attitude=attitude)

    def _time_of(self, camera: Camera, stamp_ns: int) -> float | None:
        """None for stamp 0, which names no image. COLOR stands for the tracks' camera."""
        return self.pairer.time_of(max(camera, self._reference), stamp_ns) if stamp_ns else None

    def _register_lenses(self) -> None:
        for camera in Camera:
            self.tracker.registration.set_model(camera, self._locator.lenses.models.get(camera))

    def _stop_stale_starts(self, pair: Pair) -> None:
        gap = pair.stamp - self._last.pair.stamp if self._last else 0.0
        for track_id in set(self._freshness.stale_starts(gap)) & set(self._targets.ids):
            self._targets.stop(track_id, "it was picked while the cameras were out")

    def _told(self, report: Report) -> Report:
        self._last = report
        self.event_log.follow(report)
        return report

    def _report(self, paired: Paired, camera_pose: CameraPose | None) -> Report:
        camera, size = self._reference, self.tracker.registration.size
        assert size is not None  # every pair has an image
        frame_id, stamp_ns = self.frame_id, paired.stamp_ns
        targets = self._locator.locate(
            self.tracker.tracks, camera, size, stamp_ns / 1e9, self.tracker.is_repeat, camera_pose
        )
        if camera_pose:
            targets = self.localization.with_fixes(targets, camera_pose, frame_id, stamp_ns)
        primary_id, health = self._targets.primary_id, self.tracker.health
        return Report(stamp_ns, frame_id, paired.pair, size, primary_id, health, targets)


def _resizes(pair: Pair, registration: Registration) -> bool:
    """Whether boxes on earlier pairs are in other pixels than this pair's."""
    sizes = registration.color_size, registration.thermal_size
    return any(
        image is not None and size_of(image) != size for image, size in zip(pair.images, sizes)
    )
