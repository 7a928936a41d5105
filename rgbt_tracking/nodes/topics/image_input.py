"""One camera's images, whichever way they are published."""

from __future__ import annotations

import itertools
import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.polling import GIVES_MESSAGE_INFO, take
from rgbt_tracking.nodes.topics.qos import IMAGE_DEPTH, image_qos, subscribe
from rgbt_tracking.rig.decoding.transports import base_topic

TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
_KINDS = {
    "auto": [Image, CompressedImage],
    "raw": [Image],
    "compressed": [CompressedImage],
    "compressed first": [CompressedImage, Image],
}
ECHO_SECONDS = 1.0
HOLD_UP_SECONDS = 0.5  # the node looks for images more often than this, unless it is held up


class Route(NamedTuple):
    topic: str
    kind: type
    reliable: bool


class Arrival(NamedTuple):
    message: Any
    received: float  # on the node's clock


class ImageInput:
    """Subscribes with each publisher's own reliability. Call `refresh` now and then.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    most of a reliable camera's frames. `on_ready` is called when there is something to `take`.
    `plugins` are the compressed transports to read, the best first.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        on_ready: Callable[[], None],
        transport: str = "auto",
        clock: NodeClock | None = None,
        plugins: tuple[str, ...] = ("compressed",),
    ) -> None:
        self.transport = transport
        self.lost = 0  # frames that were published and never reached us
        self.missed = 0  # those that were overwritten while we were not reading
        self._node, self._on_ready = node, on_ready
        self._clock = clock or NodeClock(node)
        self._base = node.resolve_topic_name(topic)
        self._packed = [_packed_topic(node, topic, plugin) for plugin in plugins]
        self._subscriptions: dict[Route, Subscription] = {}
        self._arrivals: list[Arrival] = []
        self._recent: deque[tuple[Any, Route, float]] = deque(maxlen=16)
        self._sequence = self._skipped = 0
        self._looked, self._resumed = time.monotonic(), -math.inf
        self._last_arrival = -math.inf
        self.refresh()

    @property
    def topics(self) -> list[str]:
        return sorted({route.topic for route in self._subscriptions})

    def refresh(self) -> None:
        wanted = self._routes()
        for route in self._subscriptions.keys() - wanted:
            self._drain(route)
            self._node.destroy_subscription(self._subscriptions.pop(route))
            self._sequence = 0
        for route in wanted - self._subscriptions.keys():
            self._subscriptions[route] = self._subscribe(route)

    def take(self) -> list[Arrival]:
        """Everything that has come, oldest first."""
        for route in self._subscriptions:
            self._drain(route)
        arrivals, self._arrivals = self._arrivals, []
        now = time.monotonic()
        if now - self._looked > HOLD_UP_SECONDS:
            self._resumed = now
        if len(arrivals) >= IMAGE_DEPTH or now - self._resumed < HOLD_UP_SECONDS:
            self.missed += self._skipped
        else:
            self.lost += self._skipped
        self._looked, self._skipped = now, 0
        return arrivals

    def close(self) -> None:
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])

    def _routes(self) -> set[Route]:
        kinds = _KINDS[self.transport]
        offered = {
            Route(topic, kind, info.qos_profile.reliability == ReliabilityPolicy.RELIABLE)
            for topic in {self._base, *self._packed}
            for info in self._node.get_publishers_info_by_topic(topic)
            if (kind := TYPES.get(info.topic_type))
        }
        for kind, topic in itertools.product(kinds, (self._base, *self._packed)):
            if routes := {each for each in offered if (each.kind, each.topic) == (kind, topic)}:
                return routes
        # Listening ahead lets a reliable camera be heard from its first frame.
        ahead = {self._base: Image, self._packed[0]: CompressedImage}
        if self._base in self._packed:
            ahead = {self._base: CompressedImage}
        return {Route(topic, kind, True) for topic, kind in ahead.items() if kind in kinds}

    def _subscribe(self, route: Route) -> Subscription:
        def hear(message: Any, info: Any) -> None:
            self._keep(route, message, info)
            self._on_ready()

        callback = hear if GIVES_MESSAGE_INFO else lambda message: hear(message, {})
        return subscribe(self._node, route.kind, route.topic, callback, image_qos(route.reliable))

    def _drain(self, route: Route) -> None:
        """The executor hands over one message a turn, which would hide that newer ones wait."""
        for _ in range(IMAGE_DEPTH):  # frames may come as fast as they are taken
            if not (taken := take(self._subscriptions[route])):
                return
            self._keep(route, *taken)

    def _keep(self, route: Route, message: Any, info: dict[str, Any]) -> None:
        now, stamp = time.monotonic(), message.header.stamp
        # A killed publisher lingers in the graph, so two routes can carry the same frame.
        for old, by, when in self._recent:
            if by != route and old == stamp and now - when < ECHO_SECONDS:
                return
        self._recent.append((stamp, route, now))
        sequence = info.get("publication_sequence_number") or 0
        if self._sequence and len(self._subscriptions) == 1:
            self._skipped += max(sequence - self._sequence - 1, 0)
        self._sequence = sequence
        waited = time.time() - (info.get("received_timestamp") or 0) / 1e9
        # The wall clock may have been set meanwhile, and some middlewares give no time.
        arrival = self._clock.arrival(waited if 0 < waited < 5 else 0.0)
        self._last_arrival = max(arrival, self._last_arrival)
        self._arrivals.append(Arrival(message, self._last_arrival))


def _packed_topic(node: Node, topic: str, plugin: str) -> str:
    """Unless it is remapped itself, it follows the camera's topic."""
    resolved = node.resolve_topic_name(f"{topic}/{plugin}")
    if resolved != node.resolve_topic_name(f"{topic}/{plugin}", only_expand=True):
        return str(resolved)
    return f"{base_topic(node.resolve_topic_name(topic))}/{plugin}"
