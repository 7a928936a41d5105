"""How the cameras stand toward one target: which ones count, how much, and where they see it."""

from __future__ import annotations

from collections.abc import Sequence

from rgbt_tracking.rig.pair import Camera, Image, size_of
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.appearance.reliability import Evidence
from rgbt_tracking.tracking.region import Region, boxes_apart, scaled
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health

SHOWS, STILL_SHOWS = 0.7, 0.45  # the likeness by which a blank-looking camera proves itself
PARALLAX_GAIN = 0.3
PARALLAX_LEAK = 0.003  # for each frame, so that errors don't pile up
MOST_PARALLAX = 1.5  # boxes; a camera that strays further is following something else
SECOND_CHANCE = 10.0  # seconds after which a camera that strayed learns the target anew
SHIFTING = 0.06  # boxes of disagreement
AGREEMENT = 0.75  # the likeness that both cameras need to measure parallax
PARALLAX_WEIGHT = 0.25  # and the weight
PARALLAX_AGE = 0.06  # seconds; with older images, an error in the velocity would pass for parallax
AT_REST = 0.002  # frame widths for each frame; a pan changes the levels with no change of exposure
_BLANK = (Health.DARK, Health.SATURATED, Health.FLAT, Health.NOISY)


class Cameras:
    """Where the cameras disagree on the target's place, the `anchor` is right."""

    def __init__(self, anchor: Camera, settings: TrackingSettings) -> None:
        self.anchor, self.other = anchor, Camera(1 - anchor)
        self.modalities: dict[Camera, ModalityModel] = {}
        self.health = [Health.ABSENT] * len(Camera)  # as far as this target goes
        self.weights = [1 / len(Camera)] * len(Camera)
        self.proven = [False] * len(Camera)  # whether it worked when it last taught
        self.consulted: list[Camera] = []
        self.settings = settings
        self._parallax = 0j  # where the other camera shows the target, in boxes
        self.is_shifting = False  # whether the parallax is changing quickly
        self._strayed_for = 0.0  # seconds
        self._harmless: set[tuple[Camera, Health]] = set()  # faults in which the target showed
        self._lag_shifts = [0j] * len(Camera)

    @property
    def working(self) -> list[Camera]:
        return [camera for camera in Camera if self.health[camera] is Health.OK]

    def follow_exposure(self, frame: FrameContext, in_sight: bool) -> None:
        """While the target is in sight, lessons follow slow changes, and only jumps need this."""
        at_rest = abs(frame.camera_shift) < AT_REST * frame.size[0]
        for camera, sight in self.modalities.items():
            view = frame.views[camera]
            if view and (view.exposure.is_jump or (at_rest and not in_sight)):
                sight.normalizer.follow_exposure(view.exposure.gain, view.exposure.offset)

    def observe(
        self, frame: FrameContext, center: complex, velocity: complex, moving: bool
    ) -> None:
        """Judge each camera for a target that is expected at `center`."""
        if boxes_apart(self._parallax, 1 + 1j) > MOST_PARALLAX:
            self._strayed_for += frame.elapsed
        if self._strayed_for > SECOND_CHANCE:
            self._parallax, self._strayed_for, self.proven[self.other] = 0j, 0.0, False
        for camera in Camera:
            self.health[camera] = self._health(frame, camera, center)
            if frame.health[camera] is Health.OK and not self.proven[camera]:
                self.modalities.pop(camera, None)  # what it learned while blank is worthless
            self._lag_shifts[camera] = -velocity * frame.ages[camera]
        if not moving and Health.OK not in self.health:
            # Nothing says that the scene has changed, so a repeated picture may be the true one.
            for camera, view in zip(Camera, frame.views):
                if view and not view.has_noise and self.health[camera] is Health.FROZEN:
                    self.health[camera], self._lag_shifts[camera] = Health.OK, 0j

    def weigh(self, frame: FrameContext, priors: Sequence[float]) -> None:
        """A blank-looking camera is still consulted: a small target can be all that it shows."""
        unusable = (Health.ABSENT, Health.FROZEN, Health.MISALIGNED)
        self.consulted = [c for c in self.modalities if self.health[c] not in unusable]
        trusts = [0.0] * len(Camera)
        for camera in [c for c in self.consulted if self.health[c] is Health.OK] or self.consulted:
            sight, mode = self.modalities[camera], self.settings.camera_weights
            trusts[camera] = 1.0 if mode == "equal" else priors[camera]
            if mode == "measured":
                trusts[camera] *= sight.clarity * sight.reliability.trust(frame.ages[camera])
        total = sum(trusts)
        self.weights = [trust / total if total else 1 / len(Camera) for trust in trusts]

    def likeness(self, frame: FrameContext, evidence: dict[Camera, Evidence]) -> float:
        """The weighted mean over the cameras that work, or that show the target all the same."""
        total = weights = 0.0
        for camera, said in evidence.items():
            if self._counts(frame, camera, said):
                total += self.weights[camera] * said.likeness
                weights += self.weights[camera]
        return total / weights if weights else 0.0

    def record(
        self, frame: FrameContext, evidence: dict[Camera, Evidence], disagreement: complex
    ) -> None:
        """Take note of a sighting. The other camera put it `disagreement` boxes from the anchor."""
        for camera, said in evidence.items():
            condition = camera, frame.health[camera]
            if self._counts(frame, camera, said):
                self.modalities[camera].reliability.record(said)
                self._harmless.add(condition)
                self.health[camera] = Health.OK
            else:
                self._harmless.discard(condition)
                self.health[camera] = frame.health[camera]
        self.is_shifting = False
        if len(evidence) == len(Camera) and self.settings.parallax:
            agreed = min(said.likeness for said in evidence.values()) > AGREEMENT
            in_step = max(map(abs, frame.ages)) < PARALLAX_AGE
            if agreed and in_step and self.weights[self.anchor] > PARALLAX_WEIGHT:
                self.is_shifting = abs(disagreement) > SHIFTING
                self._parallax += PARALLAX_GAIN * disagreement - PARALLAX_LEAK * self._parallax

    def cut(self, frame: FrameContext, camera: Camera, region: Region, detail: float) -> Image:
        """The camera's window, moved to where that camera saw the region when it took its image."""
        shift = self._lag_shifts[camera]
        if camera is self.other:
            shift += scaled(self._parallax, region.size)
        view = frame.views[camera]
        assert view is not None
        moved = Region(region.center + shift, *region[1:])
        return moved.cut(view.image, camera, frame.registration, detail)

    def _health(self, frame: FrameContext, camera: Camera, center: complex) -> Health:
        view, health = frame.views[camera], frame.health[camera]
        if view is None:
            return health
        if camera is Camera.THERMAL:
            x, y = frame.registration.to_thermal(center.real, center.imag)
            width, height = size_of(view.image)
            if not (-1 <= x <= width + 1 and -1 <= y <= height + 1):
                return Health.ABSENT
        if self.settings.camera_weights != "measured":
            return Health.OK
        if camera is self.other and (frame.misaligned or self._strayed_for):
            return Health.MISALIGNED
        return Health.OK if health in _BLANK and (camera, health) in self._harmless else health

    def _counts(self, frame: FrameContext, camera: Camera, said: Evidence) -> bool:
        health = frame.health[camera]
        if health not in _BLANK or self.settings.camera_weights != "measured":
            return True
        return said.likeness > (STILL_SHOWS if (camera, health) in self._harmless else SHOWS)
