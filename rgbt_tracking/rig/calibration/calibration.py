"""The result of calibrating, and the settings file that holds it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbt_tracking.rig.calibration.fit import Fit
from rgbt_tracking.rig.pair import Image, Size


@dataclass(frozen=True)
class Calibration:
    """A registration that was found, with its evidence.

    `evidence` says what the fit rests on. `color` and `thermal` show one moment, at any size.
    """

    fit: Fit
    evidence: str
    color_size: Size
    thermal_size: Size
    color: Image
    thermal: Image

    def summary(self) -> list[str]:
        (x, y), ways = self.fit.matrix[:2, 2], [self.fit.orientation]
        return [
            f"scale {self.fit.scale:.4f}, rotation {self.fit.degrees:.2f} degrees, "
            f"shift {x:.1f}, {y:.1f} px (thermal to colour)",
            f"error {self.fit.error:.1f} colour px; {self.evidence}",
            *[f"the thermal picture is {way}; this allows for it" for way in ways if way],
        ]

    def yaml(self) -> str:
        """A ROS parameter file. Every number has a point, as ROS wants one type in a list."""
        homography = ", ".join(f"{value:.6f}" for value in np.ravel(self.fit.matrix))
        sizes = ", ".join(f"{side:.1f}" for side in (*self.color_size, *self.thermal_size))
        comments = "".join(f"# {line}\n" for line in self.summary())
        return (
            f"{comments}/**:\n  ros__parameters:\n    registration:\n"
            f"      homography: [{homography}]\n      image_sizes: [{sizes}]\n"
        )
