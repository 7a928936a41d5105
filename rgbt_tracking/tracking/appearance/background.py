"""Remembers the scene: what stood in a place while the target was elsewhere is not the target."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance import gradient_template
from rgbt_tracking.tracking.appearance.model import Sighting
from rgbt_tracking.tracking.follower import Follower
from rgbt_tracking.tracking.region import Region, boxes_apart
from rgbt_tracking.tracking.scene.context import FrameContext
from rgbt_tracking.tracking.window import brightness

KEYFRAMES = 5
SPACING = 0.5  # boxes that the target moves between keyframes
LEAST_INTERVAL, MOST_INTERVAL = 0.15, 2.0  # seconds between keyframes
CLEAR = 0.9  # boxes from where the target was
SLACK = 4  # cells by which the summed camera motion may be off
SAME = 0.78  # correlation
ABOVE_USUAL = 0.15  # a loose box holds background even when it is on the target
PENALTY = 3.0  # likeness, for each unit of correlation beyond SAME


class Keyframe(NamedTuple):
    place: complex  # of the target, with the camera's motion taken out
    size: complex
    camera_position: complex
    images: dict[Camera, Image]


class Background:
    def __init__(self) -> None:
        self._keyframes: deque[Keyframe] = deque(maxlen=KEYFRAMES)
        self._camera_position = 0j
        self._since_keyframe = MOST_INTERVAL
        self._usual = 0.4

    def advance(self, frame: FrameContext) -> None:
        self._camera_position += frame.camera_shift
        self._since_keyframe += frame.elapsed

    def remember(
        self, frame: FrameContext, follower: Follower, sighting: Sighting | None = None
    ) -> None:
        """Call while the follower is surely on the target."""
        if self._since_keyframe < LEAST_INTERVAL:
            return
        place, keyframes = follower.motion.center - self._camera_position, self._keyframes
        if keyframes and boxes_apart(place - keyframes[-1].place, follower.size) < SPACING:
            if self._since_keyframe < MOST_INTERVAL:
                return
            keyframes.pop()
        elif sighting and (correlation := self._correlation(frame, follower, sighting)):
            self._usual += 0.3 * (correlation - self._usual)
        images = {c: view.kept for c in follower.cameras.working if (view := frame.views[c])}
        keyframes.append(Keyframe(place, follower.size, self._camera_position, images))
        self._since_keyframe = 0.0

    def penalty(self, frame: FrameContext, follower: Follower, sighting: Sighting) -> float:
        """The likeness that a sighting forfeits for having been there all along."""
        excess = self._correlation(frame, follower, sighting) - max(SAME, self._usual + ABOVE_USUAL)
        return PENALTY * max(excess, 0)

    def _correlation(self, frame: FrameContext, follower: Follower, sighting: Sighting) -> float:
        place, size = sighting.center - self._camera_position, follower.size
        for keyframe in reversed(self._keyframes):
            if boxes_apart(place - keyframe.place, (size + keyframe.size) / 2) > CLEAR:
                break
        else:
            return 0.0
        region = Region(place + keyframe.camera_position, size, SLACK, SLACK)
        total = 0.0
        for camera, crop in sighting.crops.items():
            weight = follower.cameras.weights[camera]
            if camera in keyframe.images and weight > 0.1:
                then = brightness(
                    region.cut(keyframe.images[camera], camera, frame.registration, 1)
                )
                now = gradient_template.boxed(crop).astype(np.float32)
                match = cv2.matchTemplate(then - then[0, 0], now, cv2.TM_CCOEFF_NORMED)
                total += weight * float(match.max())
        return total
