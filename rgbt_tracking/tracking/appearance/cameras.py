"""How the cameras stand toward one target: which ones count, how much, and where they see it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Floats
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.appearance.reliability import STALE_TIME, Reading
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.burnt_in import find_crosshair
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint, on_points
from rgbt_tracking.tracking.settings import TrackingSettings
from rgbt_tracking.tracking.track import Health
from rgbt_tracking.tracking.window import cut

SHOWS = 0.7  # the similarity by which a camera proves that it shows the target
PARALLAX_GAIN = 0.45
MOST_PARALLAX = 1.5  # boxes; a camera that strays further is following something else
SECOND_CHANCE = 10.0  # seconds after which a camera that strayed learns the target anew
IN_STEP = STALE_TIME / 1.5  # with older images, an error in the velocity would pass for parallax
_BLANK = (Health.DARK, Health.SATURATED, Health.FLAT, Health.NOISY)
_UNUSABLE = (Health.ABSENT, Health.FROZEN, Health.MISALIGNED)
_CAMERAS = tuple(Camera)


class Cameras:
    """Where the cameras disagree on the target's place, the `anchor` is right."""

    def __init__(
        self, frame: FrameContext, box: Box, anchor: Camera, settings: TrackingSettings
    ) -> None:
        self.frame = frame
        self.anchor, self.other = anchor, Camera(1 - anchor)
        self.settings = settings
        self.viewpoint = Viewpoint()
        self.health = [Health.ABSENT] * len(Camera)  # as far as this target goes
        self.weights = [1 / len(Camera)] * len(Camera)
        self.consulted: list[Camera] = []
        self.is_shifting = False  # whether the parallax is changing quickly
        self._clarities = [0.0] * len(Camera)
        self._parallax = 0j  # where the other camera shows the target, in boxes
        self._strayed_for = 0.0  # seconds
        self._harmless: set[tuple[Camera, Health]] = set()  # faults in which the target showed
        self._velocity = 0j  # the target's, in track pixels a second
        self._is_moving = False
        self._crosshairs = [
            None
            if view is None
            else find_crosshair(
                view.image, self.viewpoint_of(camera, Region.around(box, 0)).box_to_picture(box)
            )
            for camera, view in zip(Camera, frame.views)
        ]
        self.images = self._cleaned()

    @property
    def working(self) -> list[Camera]:
        return [camera for camera in _CAMERAS if self.health[camera] is Health.OK]

    @property
    def staleness(self) -> float:
        return sum(age * weight for age, weight in zip(self.frame.ages, self.weights))

    @property
    def signature_shares(self) -> Floats:
        """By clarity, not by weight: a camera that disowns a stranger must not lose its say."""
        total = sum(self._clarities) + 1e-9
        shares = [
            weight and own / total + 0.5 for weight, own in zip(self.weights, self._clarities)
        ]
        return np.array([share / sum(shares) for share in shares], np.float32)

    def advance(self, frame: FrameContext, velocity: complex, is_moving: bool) -> Camera | None:
        """`velocity` is the target's in the picture. Returns a camera that must learn it anew."""
        self.frame, self.viewpoint = frame, self.viewpoint.after(frame.motion)
        self.images = self._cleaned()
        self._velocity, self._is_moving = velocity, is_moving
        if max(abs(self._parallax.real), abs(self._parallax.imag)) > MOST_PARALLAX:
            self._strayed_for += frame.elapsed
        if self._strayed_for < SECOND_CHANCE:
            return None
        self._parallax, self._strayed_for = 0j, 0.0
        return self.other

    def aim(
        self, box: Box, modalities: Mapping[Camera, ModalityModel], priors: Sequence[float]
    ) -> None:
        """Judge and weigh each camera for a look at this box."""
        frame, covering = self.frame, self._covering(box)
        self.health = [self._health(c) if c in covering else Health.ABSENT for c in _CAMERAS]
        if not self._is_moving and Health.OK not in self.health:
            # Nothing says that the scene has changed, so a repeated picture may be the true one.
            for camera, view in zip(Camera, frame.views):
                if view and not view.has_noise and self.health[camera] is Health.FROZEN:
                    self.health[camera] = Health.OK
        # A blank-looking camera is still consulted: a small target can be all that it shows.
        self.consulted = [c for c in modalities if self.health[c] not in _UNUSABLE]
        trusts, self._clarities = [0.0] * len(_CAMERAS), [0.0] * len(_CAMERAS)
        for camera in [c for c in self.consulted if self.health[c] is Health.OK] or self.consulted:
            modality, mode = modalities[camera], self.settings.camera_weights
            trusts[camera] = 1.0 if mode == "equal" else priors[camera]
            self._clarities[camera] = modality.clarity
            if mode == "measured":
                trusts[camera] *= modality.clarity * modality.reliability.trust(frame.ages[camera])
        total = sum(trusts)
        self.weights = [trust / total if total else 1 / len(trusts) for trust in trusts]

    def counts(self, camera: Camera, reading: Reading) -> bool:
        """Whether the camera works, or shows the target all the same."""
        health = self.frame.health[camera]
        if health not in _BLANK or self.settings.camera_weights != "measured":
            return True
        return reading.similarity > SHOWS * (0.6 if (camera, health) in self._harmless else 1)

    def record(self, readings: dict[Camera, Reading], disagreement: complex) -> None:
        """Take note of the target. The other camera put it `disagreement` boxes from the anchor."""
        for camera, reading in readings.items():
            condition = camera, self.frame.health[camera]
            if self.counts(camera, reading):
                self._harmless.add(condition)
                self.health[camera] = Health.OK
            else:
                self._harmless.discard(condition)
                self.health[camera] = self.frame.health[camera]
        self.is_shifting = False
        if len(readings) == len(_CAMERAS) and self.settings.parallax:
            agreed = min(reading.similarity for reading in readings.values()) > SHOWS
            in_step = max(map(abs, self.frame.ages)) < IN_STEP
            if agreed and in_step and self.weights[self.anchor] > self.weights[self.other] / 3:
                self.is_shifting = abs(disagreement) > 1 / BOX
                # It leaks a little, so that errors don't pile up.
                self._parallax += PARALLAX_GAIN * (disagreement - self._parallax / 100)

    def viewpoint_of(
        self, camera: Camera, region: Region, then: Viewpoint | None = None
    ) -> Viewpoint:
        """From stabilised coordinates near the region into this camera's image, now or `then`."""
        origin, across, down = viewpoint = then or self.viewpoint
        if not then and self.frame.health[camera] is not Health.FROZEN:
            origin -= self._velocity * self.frame.ages[camera]
        if camera is self.other:
            origin += viewpoint.step(region.offset(self._parallax))
        viewpoint = Viewpoint(origin, across, down)
        if camera is Camera.COLOR or not self.frame.registration.color_size:
            return viewpoint
        return viewpoint.through(on_points(self.frame.registration.to_thermal), region.center)

    def in_view(self, point: complex) -> bool:
        """Whether either camera shows this point of the stabilised coordinates."""
        return self.frame.in_view(self.viewpoint.to_picture(point))

    def cut(self, camera: Camera, region: Region, detail: float) -> Image:
        image = self.images[camera]
        assert image is not None
        return cut(image, self.viewpoint_of(camera, region), region, detail)

    def _cleaned(self) -> list[Image | None]:
        return [
            None if view is None else crosshair.erased(view.image) if crosshair else view.image
            for view, crosshair in zip(self.frame.views, self._crosshairs)
        ]

    def _covering(self, box: Box) -> list[Camera]:
        """The cameras that show the whole box; failing that, its centre; failing that, all."""
        present, frame = [c for c in _CAMERAS if self.frame.views[c]], self.frame
        if len(present) < 2:
            return present
        center = self.viewpoint.to_picture(complex(*box.center))
        corner = self.viewpoint.step(complex(box.width, box.height) / 3)
        whole = [
            c
            for c in present
            if frame.shows(c, center - corner) and frame.shows(c, center + corner)
        ]
        return whole or [c for c in present if frame.shows(c, center)] or present

    def _health(self, camera: Camera) -> Health:
        health = self.frame.health[camera]
        if self.settings.camera_weights != "measured":
            return Health.OK
        if camera is self.other and (self.frame.misaligned or self._strayed_for):
            return Health.MISALIGNED
        return Health.OK if health in _BLANK and (camera, health) in self._harmless else health
