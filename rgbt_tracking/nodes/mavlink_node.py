"""`mavlink_node`: the tracker as a drone's MAVLink camera, which steers its gimbal."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.node import Node

from rgbt_tracking.mavlink.component import SILENT, TICK, Component
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.nodes.drone.link import Link
from rgbt_tracking.nodes.drone.outputs import TelemetryOutputs
from rgbt_tracking.nodes.drone.tracker_client import TrackerClient
from rgbt_tracking.nodes.runtime.faults import logged_fault
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.runtime.steering_log import SteeringLog

# Two reads make a tick. It drifts against the telemetry's period, so some messages are read the
# moment that they come, and those set the autopilot's clock.
READ_INTERVAL = 0.48 * TICK  # s
LAST_WAIT = 1.0  # s for a connection that is being opened


class MavlinkNode(Node):
    """Joins the MAVLink component to its link and to the tracker.

    Works in a thread, since a turn of rclpy's executor costs as much as the work itself. The
    executor brings only the tracker's answers and new parameters.
    """

    def __init__(self) -> None:
        super().__init__("mavlink_node")
        self._lock, self._ended = threading.RLock(), threading.Event()
        settings = Parameters(self, MavlinkSettings(), self._configure, strict=True).settings
        self._url, self._time, self._log = settings.url, NodeClock(self), SteeringLog(self)
        self._link, self._tracker = Link(self._url), TrackerClient(self, self._turn)
        self._component = Component(settings, self._tracker, self._tracker.locate)
        self._outputs = TelemetryOutputs(self, self._component.telemetry)
        self._checked, self._is_connected = time.monotonic(), False
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        self.get_logger().info(f"Ready: a MAVLink camera on {self._url}")

    def destroy_node(self) -> None:
        self._ended.set()
        self._worker.join(LAST_WAIT)
        with self._turn():
            self._component.close(self._time.now())
        self._link.close()
        super().destroy_node()

    def _configure(self, settings: MavlinkSettings) -> None:
        with self._lock:
            self._component.configure(settings)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """At the component, for one thread. What that has to say goes out afterwards."""
        with self._lock:
            try:
                yield
                self._send()
            except Exception as error:
                self._log.warn(logged_fault(self, "A message was dropped", error))

    def _work(self) -> None:
        due = time.monotonic()
        for ticks in itertools.cycle((True, False)):
            self._link.open()
            due = max(due + READ_INTERVAL, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0))
            if self._ended.is_set():
                return
            with self._turn():
                messages = self._link.read()
                now = self._time.arrival() if messages else self._time.now()
                if ticks:
                    self._component.telemetry.set_clock(self.get_clock().now().nanoseconds, now)
                for message in messages:
                    self._component.receive(message, now)
                if ticks:
                    self._tick(now)

    def _tick(self, now: float) -> None:
        component, picture = self._component, self._tracker.take_picture()
        reading = component.tick(picture, now)
        self._send()  # the gimbal waits for this
        self._outputs.publish(reading)
        if picture:
            self._outputs.attach(picture.frame_id)
        self._log.follow(component.steering.controller, component.steering.idle_because)
        if time.monotonic() - self._checked > SILENT:
            self._check_link(now)

    def _send(self) -> None:
        self._link.send(self._component.outbox.take(), self._component.address)
        for line in self._component.outbox.take_warnings():
            self.get_logger().warning(line)

    def _check_link(self, now: float) -> None:
        self._checked = time.monotonic()
        if problem := self._link.problem or self._component.take_problem(now):
            self._log.warn(f"Trouble on {self._url}: {problem}")
        elif not self._is_connected:
            system, camera = self._component.address
            self.get_logger().info(f"Connected, as component {camera} of vehicle {system}")
        self._is_connected = not problem
        if problem := self._time.problem:
            self._log.warn(problem)
