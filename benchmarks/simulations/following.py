"""The run of `rgbt demo --follow`, without ROS."""

from __future__ import annotations

import contextlib

from rgbt_tracking.config_file import load_settings
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.pursuit import Pursuit
from rgbt_tracking.guidance.following import Following
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW
from rgbt_tracking.recordings.simulation.crowd import SECONDS
from rgbt_tracking.recordings.simulation.robot import FRAME_ID, MOUNT, Robot
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera


def pursue(seed: int) -> Pursuit:
    settings = load_settings(PipelineSettings(), shipped("config/nav2.yaml"))
    pipeline = Pipeline(settings.updated({"field_of_view": FIELD_OF_VIEW}))
    pipeline.localization.transforms.add([MOUNT], is_static=True)
    robot, following, pursuit = Robot(seed), Following(), Pursuit()
    while (now := robot.seconds) < SECONDS:
        stamp_ns, images = robot.stamp_ns, robot.pair().images
        pipeline.localization.transforms.add([robot.odometry()])
        if (rows := robot.detections()) is not None:
            pipeline.add_candidates(rows, stamp_ns)
        for camera in (Camera.THERMAL, Camera.COLOR):
            pipeline.add(Frame(camera, images[camera], stamp_ns, now, FRAME_ID))
        if target := pipeline.step().primary:
            following.observe_primary(target.track.id, target.track.state, target.track.confidence)
            if place := target.placement:
                point, velocity = tuple(place.point), tuple(place.velocity)
                following.observe_place(stamp_ns, place.frame_id, point, velocity, now)
        else:
            with contextlib.suppress(InputError):  # the detector has missed them
                pipeline.lock_on()
        pursuit.note(robot, following.goal(now))
        robot.drive(following.goal(now))
    return pursuit
