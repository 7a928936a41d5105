"""A drone at 60 m that places a walker on the map."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import pymap3d
from scipy.spatial.transform import Rotation
from scipy.stats import chi2

from rgbt_tracking.box import Box
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.recordings.simulation.art import SLIMNESS
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.pose import OPTICAL_AXES

HOME = 47.4, 8.5, 400.0  # the latitude, longitude and altitude of the world's origin
ALTITUDE, TALL = 60.0, 1.8  # m
FIELD_OF_VIEW = 10.0  # degrees
SIZE, RATE = (320, 240), 10
EXACT = {"angle_error": 0.0, "position_error": 0.0, "ground_error": 0.0}
NOISY = {"angle_error": 1.0, "position_error": 0.5, "ground_error": 0.0}
FIX_ERROR = 1.5  # m
IN_ELLIPSE = chi2.ppf(0.95, 2)


def flight(seed: int, errors: dict[str, float], frames: int) -> Iterator[tuple[float, float]]:
    """Each fix's miss in metres, and its square in standard deviations.

    The drone flies beside a walker, whom the tracker follows in rendered images. The camera looks
    25 to 60 degrees down. TF and the drone's fix are off by new errors on each frame.
    """
    random, scene = np.random.default_rng(seed), Scene(SIZE, story=False)
    dip, yaw = math.radians(random.uniform(25, 60)), random.uniform(-math.pi, math.pi)
    walk = np.append(random.normal(0, 1, 2), 0)
    back = ALTITUDE / math.tan(dip)
    start = np.array([-back * math.cos(yaw), -back * math.sin(yaw), ALTITUDE])
    focal = SIZE[0] / 2 / math.tan(math.radians(FIELD_OF_VIEW) / 2)
    settings = {"field_of_view": FIELD_OF_VIEW, "world": {"ground": True, **errors}}
    pipeline = Pipeline(PipelineSettings().updated(settings))
    fix_error = FIX_ERROR if errors["angle_error"] else 1e-3
    for index in range(frames):
        now, stamp_ns = index / RATE, 10**12 + index * 10**9 // RATE
        feet, drone = walk * now, start + 0.8 * walk * now
        sway = 0.01 * math.sin(2 * now)
        turned = Rotation.from_euler("ZY", (yaw + sway, dip)) * Rotation.from_matrix(OPTICAL_AXES)
        ends = turned.inv().apply([feet + np.array([0, 0, TALL]) - drone, feet - drone])
        (_, top), (x, bottom) = focal * ends[:, :2] / ends[:, 2:] + np.divide(SIZE, 2)
        width = SLIMNESS * TALL * focal / ends[1, 2]
        box = Box(x - width / 2, top, width, bottom - top)
        if not index:
            pipeline.apply(pipeline.settings.updated({"initial_box": box}))

        slip = Rotation.from_rotvec(random.normal(0, math.radians(errors["angle_error"]), 3))
        place = tuple(random.normal(drone, errors["position_error"]))
        pose = Transform("odom", "camera", stamp_ns, place, tuple((slip * turned).as_quat()))
        pipeline.localization.transforms.add([pose])
        own = pymap3d.enu2geodetic(*random.normal(drone, fix_error), *HOME)
        pipeline.localization.fixes.add(Fix(stamp_ns, "gps", *own, fix_error**2 * np.eye(3)))
        view = sway * 6, -0.6  # the street's lower part, which moves in the picture as it should
        images = scene.paint(now, view, [(box, (40, 50, 215), (110, 60, 30))]).images
        pipeline.add_matched(*(Frame(c, images[c], stamp_ns, now, "camera") for c in Camera))
        if placement := pipeline.step().primary.placement:
            fix = placement.fix
            found = pymap3d.geodetic2enu(fix.latitude, fix.longitude, fix.altitude, *HOME)
            miss = np.subtract(found, feet)[:2]
            yield math.hypot(*miss), miss @ np.linalg.solve(fix.covariance[:2, :2], miss)


def flights(errors: dict[str, float], count: int, frames: int) -> np.ndarray:
    return np.array([row for seed in range(count) for row in flight(seed, errors, frames)])
