"""`gimbal_watchdog_node`: the command timeout that ros2_control's forward controllers lack."""

from __future__ import annotations

import time

from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from rgbt_tracking.guidance.gimbal_settings import WatchdogSettings
from rgbt_tracking.nodes.gimbal_node import COMMANDS, RATE
from rgbt_tracking.nodes.runtime.node_clock import steady_timer
from rgbt_tracking.nodes.runtime.parameters import Parameters
from rgbt_tracking.nodes.topics.qos import BEST_EFFORT, RELIABLE


class GimbalWatchdogNode(Node):
    """Stops the gimbal when its commands stop coming.

    Runs beside the controller, so that it outlives `gimbal_node` and the link to it. It keeps real
    time, in which `gimbal_node` goes on commanding while a simulation is paused.
    """

    def __init__(self) -> None:
        super().__init__("gimbal_watchdog_node")
        self._config = Parameters(self, WatchdogSettings(), strict=True)
        self._rates: list[float] = []
        self._heard = 0.0
        self._commands = self.create_publisher(Float64MultiArray, COMMANDS, RELIABLE)
        self.create_subscription(Float64MultiArray, COMMANDS, self._hear, BEST_EFFORT)
        steady_timer(self, 1 / RATE, self._check)
        self.get_logger().info(f"Ready: watching {self._commands.topic_name}")

    def _hear(self, message: Float64MultiArray) -> None:
        self._rates, self._heard = list(message.data), time.monotonic()

    def _check(self) -> None:
        if any(self._rates) and time.monotonic() - self._heard > self._config.settings.timeout:
            self._rates = [0.0] * len(self._rates)
            self._commands.publish(Float64MultiArray(data=self._rates))
            self.get_logger().warning("The commands stopped, so the gimbal is stopped too")
