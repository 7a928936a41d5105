"""Projects a box into the world from the camera's pose, with a covariance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.world.pose import Array, Pose
from rgbt_tracking.world.settings import WorldSettings

BOX_ERROR, PIXEL_ERROR = 0.05, 1.0  # of a box's side, and in pixels; standard deviations
HORIZON = 5.0  # standard deviations by which a ray must dip, for an ellipse to describe its error
GUESS_ERROR = 0.5  # of what was extrapolated


class Position(NamedTuple):
    point: Array
    covariance: Array


class GroundPoint(NamedTuple):
    """Where the ray through the middle of a box's bottom edge meets the ground."""

    position: Position
    ahead: float  # z in the optical frame
    error: float  # of that, as a share of it


@dataclass(frozen=True)
class CameraPose:
    """The camera's optical frame in the world, at one image's stamp. Errors are first-order."""

    pose: Pose
    settings: WorldSettings

    def ground_point(self, box: Box, model: CameraModel) -> GroundPoint | None:
        """None with no ground, near the horizon, and where the image's edge may hide the feet."""
        settings, bottom = self.settings, box.y + box.height
        if not settings.ground or bottom > model.size[1] - 1:
            return None
        ray, spread = self._ray((box.center[0], bottom), box, model)
        height, dip = self.pose.origin[2] - settings.ground_height, -ray[2]
        if not (height > 0 and dip > HORIZON * math.sqrt(spread[2, 2])):
            return None
        ahead = height / dip
        # The ray's error at the ground, and the ground's own, slide the point along the ray.
        miss = ahead**2 * spread + self._position_variance * np.eye(3)
        miss[2, 2] += settings.ground_error**2
        slide = np.eye(3) + np.outer(ray, (0, 0, 1 / dip))
        covariance = slide @ miss @ slide.T + np.diag([0, 0, self._ground_variance])
        position = Position(self.pose.origin + ahead * ray, covariance)
        return GroundPoint(position, float(ahead), math.sqrt(miss[2, 2]) / height)

    def at_range(self, box: Box, model: CameraModel, distance: float, error: float) -> Position:
        """The box's centre, or the ground under it. `error` is the range's, as a share of it."""
        ray, spread = self._ray(box.center, box, model)
        ahead = distance / math.hypot(*ray)
        point = self.pose.origin + ahead * ray
        covariance = ahead**2 * (spread + error**2 * np.outer(ray, ray))
        covariance += self._position_variance * np.eye(3)
        if self.settings.ground:
            point[2] = self.settings.ground_height
            covariance[2] = covariance[:, 2] = 0, 0, self._ground_variance
        return Position(point, covariance)

    @property
    def angle_error(self) -> float:
        """In radians."""
        stated = math.radians(self.settings.angle_error)
        return math.hypot(stated, GUESS_ERROR * self.pose.guessed_turn)

    @property
    def _position_variance(self) -> float:
        return self.settings.position_error**2 + (GUESS_ERROR * self.pose.guessed_travel) ** 2

    @property
    def _ground_variance(self) -> float:
        return max(self.settings.ground_error, 1e-3) ** 2  # consumers invert the covariance

    def _ray(self, pixel: tuple[float, float], box: Box, model: CameraModel) -> tuple[Array, Array]:
        """In the world's axes, with an optical z of 1; and its covariance."""
        (x, y), rotation = pixel, self.pose.rotation
        across, down = (math.hypot(BOX_ERROR * side, PIXEL_ERROR) for side in box[2:])
        rays = model.rays([(x, y), (x + across, y), (x, y + down)]) @ rotation.T
        ray, slips = rays[0], np.nan_to_num(rays[1:] - rays[0])
        return ray, slips.T @ slips + self.angle_error**2 * (
            ray @ ray * np.eye(3) - np.outer(ray, ray)
        )
