"""Converts between pixels and rays, for each lens model."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Size

PINHOLE_MODELS = ("", "plumb_bob", "rational_polynomial")
FISHEYE_MODELS = ("equidistant", "fisheye")
ROUND_TRIP_TOLERANCE = 0.25  # px
NEWTON_STEPS = 12


@dataclass(frozen=True)
class CameraModel:
    """A lens and its image. Pixels are a box's: (0, 0) is the outer corner of the first pixel.

    Rays are in the optical frame: x to the right, y down, z forward.
    """

    size: Size
    focal: tuple[float, float]
    center: tuple[float, float]
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    fisheye: bool = False
    rectification: tuple[float, ...] = ()  # R, from the optical frame to a rectified image's

    @classmethod
    def from_field_of_view(cls, size: Size, degrees: float) -> CameraModel:
        """An ideal lens that sees `degrees` from the left edge to the right."""
        focal = size[0] / 2 / math.tan(math.radians(degrees) / 2)
        return cls(size, (focal, focal), (size[0] / 2, size[1] / 2))

    @classmethod
    def from_info(cls, info: Any, rectified: bool = False) -> CameraModel:
        """From a CameraInfo, with its binning and region of interest applied.

        A `rectified` image goes by P and R; where the driver leaves those empty, by K alone.
        """
        k, d = [float(value) for value in info.k], tuple(float(value) for value in info.d)
        rectification: tuple[float, ...] = ()
        if rectified:
            k = np.reshape(info.p, (3, 4))[:, :3].ravel().tolist() if any(info.p) else k
            d, rectification = (), _rectification(info.r)
        if not (np.isfinite([*k, *d]).all() and min(k[0], k[4], info.width, info.height) > 0):
            raise InputError("its CameraInfo holds no calibration")
        fisheye = info.distortion_model in FISHEYE_MODELS and not rectified
        if fisheye:
            d = (*d, 0.0, 0.0, 0.0, 0.0)[:4]
        elif not any(d):
            d = ()
        elif info.distortion_model not in PINHOLE_MODELS or len(d) not in (4, 5, 8, 12, 14):
            raise InputError(
                f"its CameraInfo has an unknown distortion model: "
                f"{info.distortion_model!r} with {len(d)} coefficients"
            )
        roi, across, down = info.roi, int(info.binning_x or 1), int(info.binning_y or 1)
        size = int(roi.width or info.width) // across, int(roi.height or info.height) // down
        if min(size) < 1:
            raise InputError(f"its CameraInfo's binning of {across}x{down} leaves no image")
        return cls(
            size,
            (k[0] / across, k[4] / down),
            ((k[2] + 0.5 - roi.x_offset) / across, (k[5] + 0.5 - roi.y_offset) / down),
            d,
            fisheye,
            rectification,
        )

    @property
    def matrix(self) -> NDArray[np.float64]:
        """From a ray to its undistorted pixel: K, or for a rectified image P and R."""
        (fx, fy), (cx, cy) = self.focal, self.center
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], np.float64) @ self._rotation

    def pixels(self, rays: ArrayLike) -> NDArray[np.float64]:
        """Where N rays or points in front of the camera appear, as N x 2."""
        points = np.asarray(rays, np.float64).reshape(-1, 3) @ self._rotation.T
        return np.asarray(self._distorted(points[:, :2] / points[:, 2:]) * self.focal + self.center)

    def rays(self, pixels: ArrayLike) -> NDArray[np.float64]:
        """The N x 3 rays (x, y, 1) that N pixels see; NaN where the calibration gives none."""
        seen = (np.asarray(pixels, np.float64).reshape(-1, 2) - self.center) / self.focal
        plane = self._undistorted(seen) if self.distortion else seen
        rays = np.column_stack([plane, np.ones(len(plane))])
        if not self.rectification:
            return rays
        rays = rays @ self._rotation
        return np.asarray(rays / rays[:, 2:])

    @property
    def _rotation(self) -> NDArray[np.float64]:
        return np.reshape(self.rectification, (3, 3)) if self.rectification else np.eye(3)

    def _distorted(self, plane: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self.distortion:
            return plane
        lens = np.eye(3), np.array(self.distortion)
        if self.fisheye:
            return np.reshape(cv2.fisheye.distortPoints(plane[None].copy(), *lens), (-1, 2))
        points = np.column_stack([plane, np.ones(len(plane))])
        return np.reshape(cv2.projectPoints(points, np.zeros(3), np.zeros(3), *lens)[0], (-1, 2))

    def _undistorted(self, seen: NDArray[np.float64]) -> NDArray[np.float64]:
        """Newton's method: OpenCV's own inverse stops pixels short in a wide lens's corners."""
        nudge = 1e-6
        probes = np.array([[0, 0], [nudge, 0], [0, nudge]])[:, None]
        plane = seen.copy()
        with np.errstate(all="ignore"):
            for _ in range(NEWTON_STEPS):
                at, right, below = self._distorted((plane + probes).reshape(-1, 2)).reshape(
                    3, -1, 2
                )
                (a, c), (b, d) = (right - at).T / nudge, (below - at).T / nudge
                x, y = (seen - at).T
                miss = np.hypot(x, y) * max(self.focal)
                if not (miss > 1e-4).any():
                    break
                plane += (np.array([d * x - b * y, a * y - c * x]) / (a * d - b * c)).T
            # Past the radius where the polynomial folds back, its roots are not real rays.
            plane[~((miss < ROUND_TRIP_TOLERANCE) & (a * d > b * c) & (a > 0))] = np.nan
        return plane


def _rectification(numbers: ArrayLike) -> tuple[float, ...]:
    matrix = np.reshape(np.asarray(numbers, np.float64), (3, 3))
    if not matrix.any() or (matrix == np.eye(3)).all():
        return ()
    if not (np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-2) and matrix[2, 2] > 0.5):
        raise InputError("its CameraInfo's R is not a small rotation")
    return tuple(matrix.ravel().tolist())
