"""The work on a frame pair that all targets share."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.rig.pair import Camera, Pair, size_of
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.tracking.camera_motion import CameraMotion
from rgbt_tracking.tracking.camera_watch import CameraWatch, View
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health

FROZEN_AFTER = 0.3  # seconds; a 9 Hz camera repeats for 0.11
CLEAR_MOTION = 0.12


@dataclass(frozen=True)
class Moment:
    """Points and shifts are complex numbers, x + iy, in track pixels."""

    stamp: float
    elapsed: float  # seconds since the last moment
    views: tuple[View | None, ...]
    ages: tuple[float, ...]  # of each view, in seconds
    health: tuple[Health, ...]
    camera_shift: complex  # of the background, since the last moment
    registration: Registration
    size: tuple[int, int]


class Scene:
    def __init__(self, registration: Registration, settings: TrackingSettings) -> None:
        self._registration = registration
        self._settings = settings
        self._watches = [CameraWatch(camera) for camera in Camera]
        self._motion = CameraMotion()
        self._motion_camera = Camera.COLOR
        self._stamp: float | None = None
        self._clock = 0.0  # runs on when stamps jump back
        self._period = 1 / 30

    def observe(self, pair: Pair) -> Moment:
        elapsed = 0.0 if self._stamp is None else pair.stamp - self._stamp
        if self._stamp is not None and elapsed <= 0:
            elapsed = self._period
        elif 0 < elapsed < 1:
            self._period = elapsed
        self._stamp = pair.stamp
        self._clock += elapsed
        views = tuple(
            None if image is None else watch.look(image, self._clock - lag)
            for watch, image, lag in zip(self._watches, pair.images, pair.lags, strict=True)
        )
        ages = tuple(0.0 if view is None else self._clock - view.taken for view in views)
        health = tuple(map(_health, views, ages, pair.lags))
        shift = self._camera_shift(views, health) if self._settings.camera_motion else 0j
        size = self._registration.size or (1, 1)
        return Moment(pair.stamp, elapsed, views, ages, health, shift, self._registration, size)

    def _camera_shift(self, views: tuple[View | None, ...], health: tuple[Health, ...]) -> complex:
        camera = self._motion_camera
        other = Camera(1 - camera)
        view = views[camera]
        x = y = strength = 0.0
        if view is not None and view.is_new:
            x, y, strength = self._motion.measure(view.thumbnail)
        spare = views[other]
        if strength < CLEAR_MOTION:
            if spare is not None and health[other] is Health.OK and spare.is_new and (health[camera] is not Health.OK or strength > 0):
                self._motion_camera = other
                self._motion.forget()
                self._motion.measure(spare.thumbnail)
            return 0j
        width, height = size_of(view.image)
        if camera is Camera.COLOR:
            return complex(x * width, y * height)
        to_track = self._registration.from_thermal
        return complex(*to_track((0.5 + x) * width, (0.5 + y) * height)) - complex(*to_track(width / 2, height / 2))


def _health(view: View | None, age: float, lag: float) -> Health:
    if view is None:
        return Health.ABSENT
    if view.health is Health.OK and age - lag > FROZEN_AFTER:
        return Health.FROZEN
    return view.health
