"""A pan trial on a real clip, with TF for the turn."""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial.transform import Rotation

from rgbt_tracking.evaluation.episode import Episode
from rgbt_tracking.evaluation.verdicts import verdict
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.pose import OPTICAL_AXES

FIELD_OF_VIEW = 30.0  # degrees, of the half-width view
EXACT = {"world.angle_error": 0.1}


def is_wrong(trial: Episode, settings: PipelineSettings) -> bool:
    """The sliding view is told to TF as the yaw that slides its middle as far."""
    start = {"initial_box": tuple(trial.first_box), "field_of_view": FIELD_OF_VIEW}
    pipeline, tracks = Pipeline(settings.updated(start | EXACT)), []
    for pair, view in zip(trial.pairs(), trial.views):
        stamp_ns = 10**12 + round(pair.stamp * 1e9)
        focal = (view.stop - view.start) / 2 / math.tan(math.radians(FIELD_OF_VIEW) / 2)
        turned = Rotation.from_euler("z", -view.start / focal) * Rotation.from_matrix(OPTICAL_AXES)
        pose = Transform("odom", "camera", stamp_ns, (0, 0, 1), tuple(turned.as_quat()))
        pipeline.localization.transforms.add([pose])
        frames = [
            Frame(camera, image, stamp_ns, pair.stamp, "camera")
            for camera, image in zip(Camera, pair.images)
            if image is not None
        ]
        pipeline.add_matched(*frames) if len(frames) == 2 else pipeline.add(*frames)
        pipeline.pairer.flush()
        tracks.append(pipeline.step().primary.track)
    boxes = np.array([track.box for track in tracks])
    return verdict(trial, boxes, np.array([each.state == State.TRACKING for each in tracks])).wrong
