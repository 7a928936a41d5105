"""`tracker_node`: the pipeline as a lifecycle node."""

from __future__ import annotations

import sys
import time
from typing import Any

import cv2
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.node_clock import NodeClock, steady_timer
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.runtime.rclpy_private import survive_wrong_transitions
from rgbt_tracking.nodes.tracker.candidate_input import CandidateInput
from rgbt_tracking.nodes.tracker.crash_note import CrashNote
from rgbt_tracking.nodes.tracker.diagnostics import Diagnostics
from rgbt_tracking.nodes.tracker.geometry_inputs import GeometryInputs
from rgbt_tracking.nodes.tracker.intake import Intake
from rgbt_tracking.nodes.tracker.outputs import Outputs
from rgbt_tracking.nodes.tracker.requests import Requests
from rgbt_tracking.nodes.tracker.world_inputs import WorldInputs
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import Camera

WATCH_SECONDS = 0.07
BUSY_WATCH_SECONDS = 0.3  # while reports go out
DIAGNOSTICS_SECONDS = 1.0


class TrackerNode(LifecycleNode):
    """Runs the pipeline on live topics.

    Only an active node reads images. Targets outlast deactivation; cleanup forgets them.
    """

    def __init__(self) -> None:
        super().__init__("tracker_node")
        cv2.setNumThreads(1)  # a build with TBB, as apt's is, ignores the environment
        self._inputs: tuple[Intake, GeometryInputs, CandidateInput, WorldInputs] | None = None
        settings = Parameters(self, PipelineSettings(), self._apply).settings
        self._pipeline = Pipeline(settings)
        self._crash_note = CrashNote(self)
        self._crash_note.restore(self._pipeline.initial)
        self._time = NodeClock(self)
        self._outputs = Outputs(self, self._time)
        self._diagnostics = Diagnostics(self, self._time, self._outputs)
        Requests(self, self._active_pipeline, self._time, self._outputs.debug)
        self._watched = 0.0
        self._watch_timer = steady_timer(self, WATCH_SECONDS, self._watch)
        steady_timer(self, DIAGNOSTICS_SECONDS, self._diagnose)
        survive_wrong_transitions(self, self._refuse_transition)
        if settings.autostart:
            self._open()  # outside a transition, so that a refusal ends the process
            self.trigger_configure()
            self.trigger_activate()

    def destroy_node(self) -> None:
        if not any(sys.exc_info()):
            self._crash_note.discard()
        super().destroy_node()

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        try:
            self._open()
        except InputError as error:
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        color, thermal = self._image_topics().values()
        self.get_logger().info(f"Ready: reading {color} and {thermal}")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        for inputs in self._inputs or ():
            inputs.close()
        self._inputs = None
        self._pipeline.look_away()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        self._pipeline.stop(reason="the node is cleaned up")
        self._log_news()
        self._pipeline = Pipeline(self._pipeline.settings)
        return TransitionCallbackReturn.SUCCESS

    def _open(self) -> None:
        if self._inputs:
            return
        pipeline = self._pipeline
        world, candidates = WorldInputs(self, pipeline.localization), CandidateInput(self, pipeline)
        self._inputs = (
            Intake(self, pipeline, self._time, world, candidates, self._publish),
            GeometryInputs(self, pipeline, self._time, self._image_topics()),
            candidates,
            world,
        )

    def _image_topics(self) -> dict[Camera, str]:
        return {camera: self.resolve_topic_name(IMAGE_TOPICS[camera]) for camera in Camera}

    def _active_pipeline(self) -> Pipeline:
        if not self._inputs:
            raise InputError("the node is not active")
        return self._pipeline

    def _apply(self, settings: PipelineSettings) -> None:
        if self._inputs:
            self._inputs[0].apply(settings)
        self._pipeline.apply(settings)

    def _publish(self, report: Report) -> None:
        self._outputs.publish(report, self._pipeline)
        self._log_news()
        self._crash_note.keep(self._pipeline.initial)
        heard = any(image is not None for image in report.pair.images)
        if heard and time.monotonic() - self._watched < BUSY_WATCH_SECONDS:
            self._watch_timer.reset()  # there is no silence to announce

    def _watch(self) -> None:
        self._watched = time.monotonic()
        if self._inputs:
            intake, geometry = self._inputs[:2]
            intake.watch()
            geometry.refresh()
        self._log_news()

    def _log_news(self) -> None:
        for line in self._pipeline.event_log.take():
            self.get_logger().info(line)

    def _diagnose(self) -> None:
        if self._inputs:
            self._diagnostics.publish(self._pipeline, *self._inputs[:2])
        else:
            self._diagnostics.publish_idle()

    def _refuse_transition(self, state: str) -> None:
        self.get_logger().warning(f"That transition is not possible while {state}")
