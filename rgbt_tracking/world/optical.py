"""Whether TF shows a camera's frame to be x-forward, as a body's is, and so not optical."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.world.pose import OPTICAL_AXES, Pose
from rgbt_tracking.world.transforms import TransformBuffer

LEVEL, STEEP = 0.35, 0.5  # sines of an axis's slope


class OpticalCheck:
    """Detects a body frame that is passed off as an optical one.

    An optical frame's y points down in the picture. A body frame's stays level as it pitches.
    """

    def __init__(self) -> None:
        self._upright = ""  # a frame that was seen with y down, and may since look anywhere
        self._tilted = ""  # one that was seen with z up, and stays wrong as it pitches

    def fault(self, transforms: TransformBuffer, frame: str, pose: Pose) -> str:
        """What is wrong with `frame`, which has this pose in the world; empty if nothing is."""
        for link in transforms.children(frame):
            if link.is_static and np.allclose(link.at(0).rotation, OPTICAL_AXES, atol=0.1):
                return f"its child {link.child} is the optical one"
        _, y_up, z_up = pose.rotation[2]
        if y_up < -STEEP:
            self._upright, self._tilted = frame, ""
        elif z_up > STEEP and abs(y_up) < LEVEL and frame != self._upright:
            self._tilted = frame
        return "its z axis points up, and not ahead" if frame == self._tilted else ""
