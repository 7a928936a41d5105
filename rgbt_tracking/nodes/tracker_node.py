"""`tracker_node`: the pipeline as a lifecycle node."""

from __future__ import annotations

import time
from typing import Any

import cv2
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.parameters import Parameters
from rgbt_tracking.nodes.tracker.diagnostics import Diagnostics
from rgbt_tracking.nodes.tracker.geometry_inputs import GeometryInputs
from rgbt_tracking.nodes.tracker.intake import Intake
from rgbt_tracking.nodes.tracker.outputs import Outputs
from rgbt_tracking.nodes.tracker.requests import Requests
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.settings import PipelineSettings

WATCH_SECONDS = 0.07
BUSY_WATCH_SECONDS = 0.3  # while reports go out
DIAGNOSTICS_SECONDS = 1.0


class TrackerNode(LifecycleNode):
    """Only an active node reads images. Targets outlast deactivation; cleanup forgets them."""

    def __init__(self) -> None:
        super().__init__("tracker_node")
        cv2.setNumThreads(1)  # a build with TBB, as apt's is, ignores the environment
        self._inputs: tuple[Intake, GeometryInputs] | None = None
        settings = Parameters(self, PipelineSettings(), self._apply).settings
        self._pipeline = Pipeline(settings)
        self._outputs = Outputs(self)
        self._diagnostics = Diagnostics(self)
        Requests(self, self._active_pipeline)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # simulated time may stand still
        self._watched = 0.0
        self._watch_timer = self.create_timer(WATCH_SECONDS, self._watch, clock=steady)
        self.create_timer(DIAGNOSTICS_SECONDS, self._diagnose, clock=steady)
        self._survive_wrong_transitions()
        if settings.autostart:
            self._open()  # outside a transition, so that a refusal ends the process
            self.trigger_configure()
            self.trigger_activate()

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        try:
            self._open()
        except InputError as error:
            self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        for inputs in self._inputs or ():
            inputs.close()
        self._inputs = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        self._pipeline = Pipeline(self._pipeline.settings)
        return TransitionCallbackReturn.SUCCESS

    def _open(self) -> None:
        pipeline = self._pipeline
        self._inputs = self._inputs or (
            Intake(self, pipeline, self._publish),
            GeometryInputs(self, pipeline),
        )

    def _active_pipeline(self) -> Pipeline:
        if not self._inputs:
            raise InputError("the node is not active")
        return self._pipeline

    def _apply(self, settings: PipelineSettings) -> None:
        if self._inputs:
            self._inputs[0].apply(settings)
        self._pipeline.apply(settings)

    def _publish(self, report: Report) -> None:
        self._outputs.publish(report, self._pipeline.tracker)
        heard = any(image is not None for image in report.pair.images)
        if heard and time.monotonic() - self._watched < BUSY_WATCH_SECONDS:
            self._watch_timer.reset()  # there is no silence to announce

    def _watch(self) -> None:
        self._watched = time.monotonic()
        if self._inputs:
            intake, geometry = self._inputs
            intake.watch()
            geometry.refresh()

    def _diagnose(self) -> None:
        if self._inputs:
            self._diagnostics.publish(self._pipeline, *self._inputs)
        else:
            self._diagnostics.publish_idle()

    def _survive_wrong_transitions(self) -> None:
        """rclpy lets a request such as `configure`, sent to an active node, end the process."""
        change_state = self._service_change_state.callback

        def guarded(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except RuntimeError:
                state = self._state_machine.current_state[1]
                self.get_logger().warning(f"That transition is not possible while {state}")
                return response

        self._service_change_state.callback = guarded
