"""The work on a frame pair that all targets share."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.rig.pair import Camera, Pair, Size, size_of
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.tracking.scene.alignment import AlignmentCheck
from rgbt_tracking.tracking.scene.camera_health import SAME_TIME, CameraWatch, View
from rgbt_tracking.tracking.scene.camera_motion import CameraMotion
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health

FROZEN_AFTER = 0.24  # seconds; a 9 Hz camera repeats for 0.11
CLEAR_MOTION = 0.15  # the least correlation at which a camera's shift is believed
SHORTEST_STEP, LONGEST_STEP = 1e-3, 60.0  # seconds


@dataclass(frozen=True)
class FrameContext:
    """One frame pair. The tuples are indexed by `Camera`."""

    stamp: float
    elapsed: float  # seconds since the last moment; always positive
    views: tuple[View | None, ...]
    ages: tuple[float, ...]  # seconds since each view was taken
    health: tuple[Health, ...]
    camera_shift: complex  # of the background since the last frame, x + iy in track pixels
    misaligned: bool
    registration: Registration
    size: Size


class SceneWatch:
    def __init__(self, registration: Registration, settings: TrackingSettings) -> None:
        self._registration = registration
        self.settings = settings
        self._watches = [CameraWatch(camera) for camera in Camera]
        self._alignment = AlignmentCheck(registration)
        self._motion = CameraMotion()
        self._motion_camera = Camera.COLOR
        self._stamp: float | None = None
        self._clock = 0.0  # runs on when stamps jump back
        self._period = 1 / 30

    def observe(self, pair: Pair) -> FrameContext:
        elapsed = self._advance(pair.stamp)
        views = tuple(
            None if image is None else watch.look(image, self._clock - lag)
            for watch, image, lag in zip(self._watches, pair.images, pair.lags)
        )
        repeats = self._repeat_times(views, pair.lags)
        health = tuple(map(_health, views, repeats))
        color, thermal = views
        if color and thermal and health == (Health.OK, Health.OK):
            self._alignment.compare(color.thumbnail, thermal.thumbnail)
        return FrameContext(
            pair.stamp,
            elapsed,
            views,
            tuple(lag + repeat for lag, repeat in zip(pair.lags, repeats)),
            health,
            self._camera_shift(views, health) if self.settings.camera_motion else 0j,
            self._alignment.misaligned,
            self._registration,
            self._registration.size or (1, 1),
        )

    def _advance(self, stamp: float) -> float:
        elapsed = 0.0 if self._stamp is None else stamp - self._stamp
        if elapsed < SHORTEST_STEP:
            elapsed = self._period
        elif elapsed < 1:
            self._period = elapsed
        elapsed = min(elapsed, LONGEST_STEP)
        self._stamp = stamp
        self._clock += elapsed
        return elapsed

    def _repeat_times(self, views: tuple[View | None, ...], lags: tuple[float, ...]) -> list[float]:
        """How long each camera has repeated its picture, unless the scene is simply still."""
        repeats = [
            max(self._clock - lag - view.taken, 0.0) if view else 0.0
            for view, lag in zip(views, lags)
        ]
        if any(v and v.health is Health.OK and t < SAME_TIME for v, t in zip(views, repeats)):
            return repeats
        return [
            time if view and (view.is_restless or view.has_noise) else 0.0
            for view, time in zip(views, repeats)
        ]

    def _camera_shift(self, views: tuple[View | None, ...], health: tuple[Health, ...]) -> complex:
        """Measured by one camera, which hands over to the other when it can't tell."""
        camera, other = self._motion_camera, Camera(1 - self._motion_camera)
        view, spare = views[camera], views[other]
        if view and view.is_new:
            x, y, strength = self._motion.measure(view.thumbnail)
            if strength > CLEAR_MOTION and health[camera] is Health.OK:
                return self._in_track_pixels(x, y, view)
        if spare and spare.is_new and health[other] is Health.OK:
            self._motion_camera = other
            self._motion.measure(spare.thumbnail)
        return 0j

    def _in_track_pixels(self, x: float, y: float, view: View) -> complex:
        width, height = size_of(view.image)
        if self._motion_camera is Camera.COLOR:
            return complex(x * width, y * height)
        to_track = self._registration.from_thermal
        moved = to_track((0.5 + x) * width, (0.5 + y) * height)
        return complex(*moved) - complex(*to_track(width / 2, height / 2))


def _health(view: View | None, repeat_time: float) -> Health:
    if view is None:
        return Health.ABSENT
    return Health.FROZEN if view.health is Health.OK and repeat_time > FROZEN_AFTER else view.health
