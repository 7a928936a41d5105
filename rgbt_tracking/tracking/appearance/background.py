"""Remembers the scene: what stood in a place while the target was elsewhere is not the target."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, Window
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera, Image
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.region import Region
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint
from rgbt_tracking.tracking.window import brightness, cut

KEYFRAMES = 5  # along the target's path, half a box or more apart


class Keyframe(NamedTuple):
    target: Region
    images: dict[Camera, tuple[Image, Viewpoint]]

    def boxes_from(self, region: Region) -> float:
        """0 where the target was, and 1 where a box stops overlapping it."""
        offset, then = region.center - self.target.center, self.target
        across = abs(offset.real) / (region.width + then.width)
        return 2 * max(across, abs(offset.imag) / (region.height + then.height))


class Background:
    def __init__(self) -> None:
        self._keyframes: deque[Keyframe] = deque(maxlen=KEYFRAMES)

    def remember(self, cameras: Cameras, target: Box) -> None:
        """Call while the target is surely in this box."""
        keyframe = Keyframe(Region.around(target, 0), {})
        if self._keyframes and self._keyframes[-1].boxes_from(keyframe.target) < 0.5:
            return
        for camera in cameras.working:
            view = cameras.frame.views[camera]
            assert view is not None
            scale = view.kept.shape[1] / view.image.shape[1]
            steps = cameras.viewpoint_of(camera, keyframe.target)
            keyframe.images[camera] = view.kept, Viewpoint(*(step * scale for step in steps))
        self._keyframes.append(keyframe)

    def correlation(self, camera: Camera, region: Region, box: Window) -> float:
        """Of a box's brightness with the same place while the target was clear; 0 if unknown."""
        clear = next((k for k in reversed(self._keyframes) if k.boxes_from(region) > 0.9), None)
        if clear is None or camera not in clear.images:
            return 0.0
        # The summed camera motion may be off by a few cells.
        then = brightness(cut(*clear.images[camera], Region(*region[:3], BOX // 4, BOX // 4), 1))
        match = cv2.matchTemplate(then - then[0, 0], box.astype(np.float32), cv2.TM_CCOEFF_NORMED)
        return float(match.max())
