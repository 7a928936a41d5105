"""From the image topics through the pipeline. When the node falls behind, the newest frame wins."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.faults import logged_fault
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.image_input import Arrival, ImageInput
from rgbt_tracking.nodes.tracker.candidate_input import CandidateInput
from rgbt_tracking.nodes.tracker.sync import Synchronizer
from rgbt_tracking.nodes.tracker.world_inputs import WorldInputs
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import Camera

T = TypeVar("T")

CATCH_UP_SECONDS = 0.08  # a backlog is worked through if that takes no longer, and else skipped


class Intake:
    """Decodes the images that arrive, runs the pipeline on them, and hands each report on."""

    def __init__(
        self,
        node: Node,
        pipeline: Pipeline,
        clock: NodeClock,
        world: WorldInputs,
        candidates: CandidateInput,
        on_report: Callable[[Report], None],
    ) -> None:
        self._node, self._pipeline, self._on_report = node, pipeline, on_report
        self._clock, self._world, self._candidates = clock, world, candidates
        settings = pipeline.settings
        self.synchronizer = self._synchronizer(settings)
        self.decoders = [Decoder(camera, settings.thermal) for camera in Camera]
        self.inputs = [
            ImageInput(node, IMAGE_TOPICS[camera], self.work, settings.transport, clock)
            for camera in Camera
        ]
        self.skipped = 0  # frames that were overtaken before they were decoded
        self.failure = ""  # the last thing that the pipeline would not do
        self.latencies: deque[float] = deque(maxlen=300)  # from arrival to the last output
        self._newest = 0.0  # when the last frame that was added came
        self._costs = deque([0.0], maxlen=3)

    def apply(self, settings: PipelineSettings) -> None:
        """Call before the pipeline takes the new settings."""
        old = self._pipeline.settings
        if (settings.sync, settings.sync_slop) != (old.sync, old.sync_slop):
            self.synchronizer = self._synchronizer(settings)
        if settings.initial_box != old.initial_box:
            self.failure = ""
        for decoder, source in zip(self.decoders, self.inputs):
            decoder.thermal, source.transport = settings.thermal, settings.transport

    def work(self) -> None:
        """Take in what has come, in the order that it came, and track what falls due."""
        taken = [source.take() for source in self.inputs]
        self._attempt("TF could not be read", self._world.read)
        self._attempt("a detector's boxes could not be read", self._candidates.read)
        backlog = max(map(len, taken))
        behind = backlog > 1 and backlog * min(self._costs) > CATCH_UP_SECONDS
        queue = [(camera, each) for camera, arrivals in zip(Camera, taken) for each in arrivals]
        began, reports = time.monotonic(), 0
        for camera, arrival in sorted(queue, key=lambda item: item[1].received):
            overtaken = behind and arrival is not taken[camera][-1]
            if overtaken and isinstance(arrival.message, CompressedImage):
                self.skipped += 1
                continue
            self._attempt("a frame could not be paired", self._add, camera, arrival)
            if not behind:
                reports += self._track()
        if behind or not queue:
            reports += self._track()
        if reports:
            self._costs.append((time.monotonic() - began) / reports)

    def watch(self) -> None:
        """Call often: finds new publishers, and tells consumers when both cameras are silent."""
        for source in self.inputs:
            source.refresh()
        now = self._clock.now()
        self.work()  # frames that queued up while the node was busy are no silence
        self._emit(lambda: self._pipeline.watch(now))

    def close(self) -> None:
        for source in self.inputs:
            source.close()

    def _add(self, camera: Camera, arrival: Arrival) -> None:
        if frame := self.decoders[camera].decode(*arrival):
            self._newest = frame.received
            if self.synchronizer:
                self.synchronizer.add(frame, arrival.message.header)
            else:
                self._pipeline.add(frame)

    def _track(self) -> int:
        deadline, reports = time.monotonic() + CATCH_UP_SECONDS, 0
        while time.monotonic() < deadline and self._emit(self._pipeline.step):
            self.latencies.append(self._clock.now() - self._newest)
            reports += 1
        return reports

    def _emit(self, produce: Callable[[], Report | None]) -> bool:
        if report := self._attempt("a frame could not be tracked", produce):
            self._attempt("an output could not be published", self._on_report, report)
        return report is not None

    def _attempt(self, otherwise: str, act: Callable[..., T], *arguments: object) -> T | None:
        try:
            return act(*arguments)
        except InputError as error:
            self.failure = str(error)
            self._node.get_logger().error(self.failure)
        except Exception as error:
            self.failure = logged_fault(self._node, otherwise, error)
        return None

    def _synchronizer(self, settings: PipelineSettings) -> Synchronizer | None:
        if settings.sync == "nearest":
            return None
        return Synchronizer(settings.sync, settings.sync_slop, self._pipeline.add_matched)
