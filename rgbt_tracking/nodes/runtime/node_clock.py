"""The time by which a node measures arrivals, silences and timeouts."""

from __future__ import annotations

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from rosgraph_msgs.msg import Clock as ClockMessage

from rgbt_tracking.nodes.topics.polling import polled, take
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.timing.stopwatch import Stopwatch


def steady_timer(node: Node, seconds: float, act: Callable[[], None]) -> Timer:
    """In real time: rclpy's usual timer would wait for ever for a clock that never comes."""
    return node.create_timer(seconds, act, clock=Clock(clock_type=ClockType.STEADY_TIME))


class NodeClock:
    """A `Stopwatch` on the steady clock, and under `use_sim_time` on `/clock`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._stopwatch = Stopwatch(time.monotonic())
        self._ticks: Subscription | None = None
        self._simulated: float | None = None
        self.now()

    @property
    def problem(self) -> str:
        if not self._ticks or self._stopwatch.simulating:
            return ""
        fault = "has not come" if self._simulated is None else "stands still while inputs come"
        return f"use_sim_time is set, but /clock {fault}, so real time is used"

    def now(self) -> float:
        """In seconds, from any origin. It never steps back."""
        return self._stopwatch.read(time.monotonic(), self._read_simulated())

    def arrival(self, waited: float = 0.0) -> float:
        """When fresh input came, which has waited this many real seconds to be read."""
        now = self.now()
        self._stopwatch.hear_input()
        return now if self._stopwatch.simulating else now - waited

    def _read_simulated(self) -> float | None:
        """The node's own clock is stale after a hold-up, until the executor has got round to it."""
        if not self._node.get_parameter("use_sim_time").value:
            if self._ticks:
                self._node.destroy_subscription(self._ticks)
            self._ticks = self._simulated = None
            return None
        self._ticks = self._ticks or polled(self._node, ClockMessage, "/clock")
        if taken := take(self._ticks):
            self._simulated = stamp_ns_of(taken[0].clock) / 1e9
        return self._simulated
