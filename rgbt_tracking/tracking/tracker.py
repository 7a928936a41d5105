"""The Python interface: follow one target, or several by id."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera, Image, Pair, size_of
from rgbt_tracking.tracking.appearance.signature import warm_up
from rgbt_tracking.tracking.association.weights import load_weights
from rgbt_tracking.tracking.checks import SMALLEST_SIDE, checked_box, checked_pair
from rgbt_tracking.tracking.published import PublishedTarget
from rgbt_tracking.tracking.scene.context import FrameContext, SceneWatch
from rgbt_tracking.tracking.scene.viewpoint import mapped, on_points
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.siamese.network import load_network
from rgbt_tracking.tracking.target import Target
from rgbt_tracking.tracking.track import Health, State, Track

MOST_TARGETS = 32


class MultiTracker:
    """Follows several targets, which share the work on each frame. Ids count from 1."""

    def __init__(
        self, algorithm: str | None = None, settings: TrackerSettings | None = None
    ) -> None:
        settings = TrackerSettings() if settings is None else settings
        if not isinstance(settings, TrackerSettings):
            raise InputError("settings are a TrackerSettings: use TrackerSettings().updated({...})")
        self.settings = (
            settings if algorithm is None else settings.updated({"algorithm": algorithm})
        )
        self.registration = Registration(self.settings.registration)
        self.health = (Health.ABSENT, Health.ABSENT)
        self.is_repeat = False  # the last pair only repeated the pictures before it
        _load_files(self.settings)
        warm_up()
        self._scene = SceneWatch(self.registration, self.settings.tracking)
        self._targets: dict[int, Target | PublishedTarget] = {}
        self._last_id = 0

    @property
    def tracks(self) -> list[Track]:
        return [target.track for target in self._targets.values()]

    def configure(self, settings: TrackerSettings) -> None:
        """Change the settings. Running targets keep their algorithm, and all that they learned."""
        load_weights.cache_clear()  # the file may have been fitted again
        _load_files(settings)
        self.settings = settings
        self.registration.configure(settings.registration)
        self._scene.settings = settings.tracking
        for target in self._targets.values():
            target.configure(settings.tracking)

    def start(
        self,
        pair: Pair,
        box: ArrayLike,
        camera: Camera = Camera.COLOR,
        later: Iterable[Pair] = (),
        track_id: int | None = None,
    ) -> Track:
        """Start on a box in `camera`'s pixels, and catch up through the `later` pairs.

        With a `track_id`, that target starts afresh and keeps its id.
        """
        if track_id is not None:
            self._target(track_id)
        elif len(self._targets) >= MOST_TARGETS:
            raise InputError(f"at most {MOST_TARGETS} targets can be tracked at once")
        pair = self._admitted(pair)
        box, anchor = self._first_box(pair, box, Camera(camera))
        settings, track_id = self.settings.tracking, track_id or self._last_id + 1
        scene = SceneWatch(self.registration, settings)
        frame = scene.observe(pair)
        target: Target | PublishedTarget
        if settings.published:
            target = PublishedTarget(track_id, self.settings, frame, box)
        else:
            target = Target(track_id, self.settings, frame, box, anchor)
        if not target.is_shown:
            raise InputError("no camera shows that box: it lies outside the thermal image")
        for next_pair in map(self._admitted, later):
            frame = scene.observe(next_pair)
            target.update(frame)
        self._targets[track_id] = target
        self._last_id = max(self._last_id, track_id)
        if len(self._targets) == 1:
            self._scene = scene
            self._note_health(frame)
        return target.track

    def update(self, pair: Pair) -> list[Track]:
        pair = self._admitted(pair)
        frame = self._scene.observe(pair)
        for camera, zoom in zip(Camera, frame.zooms):
            if zoom:
                self.registration.magnify(camera, zoom.across, zoom.down, zoom.is_new_mode)
        self.is_repeat = frame.is_repeat
        in_sight = [track for track in self.tracks if track.state is State.TRACKING]
        for track_id, target in self._targets.items():
            target.update(frame, [track for track in in_sight if track.id != track_id])
        self._note_health(frame)
        return self.tracks

    def stop(self, track_id: int) -> None:
        self._target(track_id)
        del self._targets[track_id]

    def patch_weights(self, track_id: int) -> Floats | None:
        """How much each part of the box belongs to the target, from 0 to 1; graph-Struck only."""
        return self._target(track_id).patch_weights

    def trace(self, track_id: int) -> dict[str, Any]:
        """How the last frame was decided for this target, in types that JSON holds."""
        return self._target(track_id).trace()

    def _target(self, track_id: int) -> Target | PublishedTarget:
        if track_id not in self._targets:
            raise InputError(f"no target has the id {track_id}")
        return self._targets[track_id]

    def _admitted(self, pair: Pair) -> Pair:
        """Check a pair. If it changes the pixels that tracks live in, carry the targets over."""
        pair, registration = checked_pair(pair), self.registration
        before, had_color = registration.size, registration.color_size is not None
        registration.observe(pair)
        after, to_new = registration.size, None
        if not had_color and registration.color_size:
            to_new = registration.from_thermal
        elif before and after and before != after:
            to_new = lambda x, y: (x * after[0] / before[0], y * after[1] / before[1])  # noqa: E731
        if to_new:
            for target in self._targets.values():
                target.move(on_points(to_new))
        return pair

    def _first_box(self, pair: Pair, box: ArrayLike, camera: Camera) -> tuple[Box, Camera]:
        """The box in track pixels, and the camera that it is anchored to."""
        size = self.registration.size
        if size is None or (pair.color is None and pair.thermal is None):
            raise InputError("a target can't start without an image")
        if camera is Camera.THERMAL:
            if pair.thermal is None:
                raise InputError("the box is in thermal pixels, but there is no thermal image")
            box = mapped(
                checked_box(box, size_of(pair.thermal)), on_points(self.registration.from_thermal)
            )
            box = Box.around(
                *box.center, max(box.width, SMALLEST_SIDE), max(box.height, SMALLEST_SIDE)
            )
        else:
            box = checked_box(box, size)
        chosen_in = Camera.THERMAL if pair.color is None else camera
        return box, Camera.COLOR if self.registration.calibrated else chosen_in

    def _note_health(self, frame: FrameContext) -> None:
        """A camera that looks blank is working if it shows a target."""
        health = list(frame.health)
        if frame.misaligned and health[Camera.THERMAL] is Health.OK:
            health[Camera.THERMAL] = Health.MISALIGNED
        for camera in Camera:
            verdicts = {target.health[camera] for target in self._targets.values()}
            if Health.MISALIGNED in verdicts:
                health[camera] = Health.MISALIGNED
            elif Health.OK in verdicts and health[camera] is not Health.MISALIGNED:
                health[camera] = Health.OK
        self.health = health[Camera.COLOR], health[Camera.THERMAL]


def _load_files(settings: TrackerSettings) -> None:
    """Now, so that a bad one is refused at start-up and not when a target starts."""
    tracking = settings.tracking
    if settings.siamese.model and (tracking.published or not tracking.loss_detection):
        raise InputError(
            "siamese.model has no effect with tracking.published on or tracking.loss_detection off"
        )
    load_weights(tracking.weights)
    load_network(settings.siamese.model)


class Tracker:
    """Follows one target. Either image may be None; stamps are in seconds."""

    def __init__(
        self, algorithm: str | None = None, settings: TrackerSettings | None = None
    ) -> None:
        self._tracker = MultiTracker(algorithm, settings)

    def start(
        self, color: Image | None, thermal: Image | None, box: ArrayLike, stamp: float = 0.0
    ) -> Track:
        """Follow the target in this x, y, width, height box, in place of any earlier one."""
        tracker = MultiTracker(settings=self._tracker.settings)
        track = tracker.start(Pair(color, thermal, stamp), box)
        self._tracker = tracker
        return track

    def update(
        self,
        color: Image | None,
        thermal: Image | None,
        stamp: float,
        detections: ArrayLike | None = None,
    ) -> Track:
        if not self._tracker.tracks:
            raise InputError("there is no target yet: call start() first")
        return self._tracker.update(Pair(color, thermal, stamp, detections=detections))[0]
