"""The pan trials, in which the view turns away from a person, without TF for the turn and with it.

python benchmarks/panning.py FOLDER [FOLDER ...]
"""

from __future__ import annotations

import math
import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from rgbt_tracking.config_file import load_settings
from rgbt_tracking.evaluation.episode import Episode
from rgbt_tracking.evaluation.protocol import episodes_of
from rgbt_tracking.evaluation.verdicts import verdict
from rgbt_tracking.installed import shipped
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


if __name__ == "__main__":
    cv2.setNumThreads(1)
    following = load_settings(PipelineSettings(), shipped("config/nav2.yaml"))
    rigs = {
        "no TF": following.updated({"world.frame": ""}),
        "TF": PipelineSettings(),
        "TF and a range": following,
    }
    trials = [t for path in sys.argv[1:] for t in episodes_of(Path(path)) if t.kind == "pan"]
    wrong = [[is_wrong(trial, settings) for settings in rigs.values()] for trial in trials]
    for name, verdicts in zip(rigs, zip(*wrong)):
        names = [trial.name for trial, each in zip(trials, verdicts) if each]
        print(f"{name}: {len(names)} of {len(trials)} wrong", *names, sep="\n  ")
