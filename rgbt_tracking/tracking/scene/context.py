"""The work on a frame pair that all targets share."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.geometry.attitude import Attitude
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Image, Pair, Size, size_of
from rgbt_tracking.tracking.scene.alignment import AlignmentCheck
from rgbt_tracking.tracking.scene.camera_health import CALM, SAME_TIME, CameraWatch, View
from rgbt_tracking.tracking.scene.camera_motion import CameraMotion
from rgbt_tracking.tracking.scene.palette import Palette
from rgbt_tracking.tracking.scene.turn import Turn, TurnWatch
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint, mapped, on_points
from rgbt_tracking.tracking.scene.zoom import Zoom, ZoomWatch
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health

FROZEN_AFTER = 0.24  # seconds; a 9 Hz camera repeats for 0.11
CLEAR_MOTION = 0.15  # the least correlation at which a camera's shift is believed
LONGEST_STEP = 60.0  # seconds


@dataclass(frozen=True)
class Detections:
    """A detector's rows of x, y, width, height and score, and the pair that they were found in."""

    rows: list[list[float]]
    stamp: float
    images: tuple[Image | None, ...]


@dataclass(frozen=True)
class FrameContext:
    """One frame pair. The tuples are indexed by `Camera`."""

    stamp: float
    images: tuple[Image | None, ...]  # as they came; the views' have their palette repaired
    elapsed: float  # seconds since the last frame; always positive
    views: tuple[View | None, ...]
    ages: tuple[float, ...]  # seconds since each view was taken
    is_repeat: bool  # the cameras only send their last pictures again, which is no new evidence
    health: tuple[Health, ...]
    motion: Viewpoint  # of the background since the last frame, in track pixels
    zooms: tuple[Zoom | None, ...]
    misaligned: bool
    registration: Registration
    size: Size
    detections: Detections | None
    attitude: Attitude | None = None
    turn: Turn | None = None

    @property
    def shift(self) -> complex:
        """How far the background in the middle of the picture has moved."""
        middle = complex(*self.size) / 2
        return self.motion.to_picture(middle) - middle

    @property
    def is_upset(self) -> bool:
        """Whether a sound picture has changed all over, as at a cut or a jolt."""
        return any(
            view and view.is_new and view.change > CALM and health is Health.OK
            for view, health in zip(self.views, self.health)
        )

    @cached_property
    def bounds(self) -> Box:
        """What either camera shows, in track pixels. A wider thermal view adds to the colour's."""
        width, height = self.size
        if not (self.registration.calibrated and (size := self.registration.thermal_size)):
            return Box(0, 0, width, height)
        thermal = mapped(Box(0, 0, *size), on_points(self.registration.from_thermal))
        left, top = min(thermal.x, 0), min(thermal.y, 0)
        right, bottom = (
            max(thermal.x + thermal.width, width),
            max(thermal.y + thermal.height, height),
        )
        return Box(left, top, right - left, bottom - top)

    def shows(self, camera: Camera, point: complex) -> bool:
        """Whether the camera has a picture with this point of the track pixels in it."""
        view, x, y = self.views[camera], point.real, point.imag
        if view is None:
            return False
        if camera is Camera.THERMAL:
            x, y = self.registration.to_thermal(x, y)
        return 0 <= x <= view.image.shape[1] and 0 <= y <= view.image.shape[0]

    def in_view(self, point: complex) -> bool:
        return self.shows(Camera.COLOR, point) or self.shows(Camera.THERMAL, point)

    def around(self, point: complex) -> FrameContext:
        """For a target that was at this point. A turn is exact there, and out of view as well."""
        if self.turn and (self.turn.overrules or not self.in_view(point)):
            return replace(self, motion=self.turn.motion_at(point, self.motion))
        return self


class SceneWatch:
    def __init__(self, registration: Registration, settings: TrackingSettings) -> None:
        self.settings = settings
        self._registration = registration
        self._palette = Palette()
        self._watches = [CameraWatch(camera) for camera in Camera]
        self._zooms = [ZoomWatch() for _ in Camera]
        self._alignment = AlignmentCheck(registration)
        self._motion = CameraMotion()
        self._motion_camera = Camera.COLOR
        self._turns = TurnWatch()
        self._stamp: float | None = None
        self._clock = 0.0  # runs on when stamps jump back
        self._period = 1 / 30

    def observe(self, pair: Pair) -> FrameContext:
        elapsed = self._advance(pair.stamp)
        images = pair.color, None if pair.thermal is None else self._palette.levels(pair.thermal)
        views = tuple(
            None if image is None else watch.look(image, self._clock - lag)
            for watch, image, lag in zip(self._watches, images, pair.lags)
        )
        repeats = self._repeat_times(views, pair.lags)
        health = tuple(map(_health, views, repeats))
        color, thermal = views
        if color and thermal and health == (Health.OK, Health.OK):
            self._alignment.compare(color.thumbnail, thermal.thumbnail)
        follows = self.settings.camera_motion
        zooms = tuple(
            watch.measure(view) if follows and view and view.is_new and state is Health.OK else None
            for watch, view, state in zip(self._zooms, views, health)
        )
        repeating = [
            bool(view and view.has_noise) and time > SAME_TIME for view, time in zip(views, repeats)
        ]
        showing = any(state is Health.OK and not same for state, same in zip(health, repeating))
        size = self._registration.size or (1, 1)
        motion = self._picture_motion(views, health, zooms) if follows else Viewpoint()
        turn = self._turns.observe(pair.attitude if follows else None, motion, size)
        if turn and turn.overrules:
            motion = turn.motion_at(complex(*size) / 2, motion)
        return FrameContext(
            pair.stamp,
            pair.images,
            elapsed,
            views,
            tuple(lag + repeat for lag, repeat in zip(pair.lags, repeats)),
            any(repeating) and not showing,
            health,
            motion,
            zooms,
            self._alignment.misaligned,
            self._registration,
            size,
            self._detections(pair, images),
            pair.attitude,
            turn,
        )

    def _detections(self, pair: Pair, images: tuple[Image | None, ...]) -> Detections | None:
        if pair.detections is None:
            return None
        if source := pair.detected_in:
            thermal = None if source.thermal is None else self._palette.translated(source.thermal)
            images = source.color, thermal
        return Detections(np.asarray(pair.detections).tolist(), (source or pair).stamp, images)

    def _advance(self, stamp: float) -> float:
        elapsed = 0.0 if self._stamp is None else stamp - self._stamp
        if elapsed < 10 * SAME_TIME:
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

    def _picture_motion(
        self,
        views: tuple[View | None, ...],
        health: tuple[Health, ...],
        zooms: tuple[Zoom | None, ...],
    ) -> Viewpoint:
        """Each camera has its own zoom, but they roll together."""
        shift, size = self._camera_shift(views, health), self._registration.size or (1, 1)
        zoom = zooms[Camera.COLOR if self._registration.color_size else Camera.THERMAL]
        if zoom:
            shift = complex(zoom.shift.real * size[0], zoom.shift.imag * size[1])
        elif (other := zooms[Camera.THERMAL]) and health[Camera.COLOR] is not Health.OK:
            zoom = Zoom(1, 1, other.roll)
        else:
            return Viewpoint(shift)
        roll, middle = cmath.rect(1, zoom.roll), complex(*size) / 2
        turn = Viewpoint(0j, zoom.across * roll, 1j * zoom.down * roll)
        return turn._replace(origin=middle + shift - turn.step(middle))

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
