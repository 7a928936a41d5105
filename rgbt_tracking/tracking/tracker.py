"""The Python interface: follow one target, or several by id."""

from __future__ import annotations

from collections.abc import Iterable

from rgbt_tracking.algorithms.compressive_kalman.algorithm import CompressiveKalman
from rgbt_tracking.algorithms.graph_struck.algorithm import GraphStruck
from rgbt_tracking.algorithms.interface import Algorithm, Floats
from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Camera, Image, Pair, size_of
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.tracking.checks import checked_box, checked_pair
from rgbt_tracking.tracking.scene import Scene
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.target import Target
from rgbt_tracking.tracking.track import Health, Track

MOST_TARGETS = 32


class MultiTracker:
    """Follows several targets, which share the work on each frame. Ids count from 1."""

    def __init__(self, algorithm: str | None = None, settings: TrackerSettings | None = None) -> None:
        settings = settings or TrackerSettings()
        self.settings = settings.updated({"algorithm": algorithm}) if algorithm else settings
        self.registration = Registration(self.settings.registration)
        self.health = (Health.ABSENT, Health.ABSENT)
        self._scene = Scene(self.registration, self.settings.tracking)
        self._targets: dict[int, Target] = {}
        self._last_id = 0

    @property
    def tracks(self) -> list[Track]:
        return [target.track for target in self._targets.values()]

    def configure(self, settings: TrackerSettings) -> None:
        """Change the settings. A running target keeps its own until it is started afresh."""
        self.settings = settings
        self.registration.configure(settings.registration)
        self._scene = Scene(self.registration, settings.tracking)

    def start(
        self,
        pair: Pair,
        box: Iterable[float],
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
        pair = checked_pair(pair)
        if pair.color is None and pair.thermal is None:
            raise InputError("a target can't start without an image")
        self.registration.observe(pair)
        if camera is Camera.THERMAL:
            if pair.thermal is None:
                raise InputError("the box is in thermal pixels, but there is no thermal image")
            box = self._from_thermal(checked_box(box, size_of(pair.thermal)))
        box = checked_box(box, self.registration.size or (0, 0))
        scene = Scene(self.registration, self.settings.tracking)
        new_id = track_id or self._last_id + 1
        moment = scene.observe(pair)
        target = Target(new_id, self._algorithm(), self.settings.tracking, moment, box, camera)
        for next_pair in later:
            target.update(scene.observe(checked_pair(next_pair)))
        if self._targets.keys() <= {new_id}:
            self._scene, self.health = scene, moment.health
        self._targets[new_id] = target
        self._last_id = max(self._last_id, new_id)
        return target.track

    def update(self, pair: Pair) -> list[Track]:
        pair = checked_pair(pair)
        self.registration.observe(pair)
        moment = self._scene.observe(pair)
        for target in self._targets.values():
            target.update(moment)
        self.health = moment.health
        return self.tracks

    def stop(self, track_id: int) -> None:
        del self._targets[self._target(track_id).id]

    def patch_weights(self, track_id: int) -> Floats | None:
        """How much each part of the box belongs to the target, from 0 to 1; graph-Struck only."""
        return self._target(track_id).algorithm.patch_weights

    def _target(self, track_id: int) -> Target:
        if track_id not in self._targets:
            raise InputError(f"no target has the id {track_id}")
        return self._targets[track_id]

    def _algorithm(self) -> Algorithm:
        if self.settings.algorithm == "graph_struck":
            return GraphStruck(len(Camera), self.settings.graph_struck)
        return CompressiveKalman(len(Camera), self.settings.compressive_kalman)

    def _from_thermal(self, box: Box) -> Box:
        x, y = box.center
        left, right, top, bottom = (
            complex(*self.registration.from_thermal(x + dx * box.width, y + dy * box.height))
            for dx, dy in ((-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5))
        )
        return Box.around(*self.registration.from_thermal(x, y), abs(right - left), abs(bottom - top))


class Tracker:
    """Follows one target. Either image may be None; stamps are in seconds."""

    def __init__(self, algorithm: str | None = None, settings: TrackerSettings | None = None) -> None:
        self._tracker = MultiTracker(algorithm, settings)

    def start(
        self, color: Image | None, thermal: Image | None, box: Iterable[float], stamp: float = 0.0
    ) -> Track:
        """Follow the target in this x, y, width, height box, in place of any earlier one."""
        tracker = MultiTracker(settings=self._tracker.settings)
        track = tracker.start(Pair(color, thermal, stamp), box)
        self._tracker = tracker
        return track

    def update(self, color: Image | None, thermal: Image | None, stamp: float) -> Track:
        if not self._tracker.tracks:
            raise InputError("there is no target yet: call start() first")
        return self._tracker.update(Pair(color, thermal, stamp))[0]
