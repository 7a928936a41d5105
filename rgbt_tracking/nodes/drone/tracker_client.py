"""`tracker_node`'s services and topics, as the MAVLink component needs them."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import NavSatFix

from rgbt_tracking.box import Box
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.mavlink.track_commands import Place
from rgbt_tracking.mavlink.track_reports import Located
from rgbt_tracking.msg import TrackArray
from rgbt_tracking.nodes.topics.messages import (
    bearing_and_range,
    box_message,
    has_healthy_camera,
    header,
    primary_of,
)
from rgbt_tracking.nodes.topics.polling import polled, take
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.srv import StartTrack, StopTrack
from rgbt_tracking.world.geodesy import Fix


class TrackerClient:
    """Calls the tracker's services, and reads its topics.

    Each `done` is called from the executor, within a `turn`.
    """

    def __init__(self, node: Node, turn: Callable[[], AbstractContextManager[None]]) -> None:
        self._turn = turn
        self._start = node.create_client(StartTrack, "start_track")
        self._stop = node.create_client(StopTrack, "stop_track")
        self._tracks = polled(node, TrackArray, "tracks")
        self._fixes = polled(node, NavSatFix, "target/fix")
        self._odometry = polled(node, Odometry, "target/odometry")
        self._located: Located | None = None

    @property
    def is_ready(self) -> bool:
        return bool(self._start.service_is_ready() and self._stop.service_is_ready())

    def start(self, place: Place, stamp_ns: int, done: Callable[[int, str], None]) -> None:
        stamp = header(stamp_ns, "").stamp
        request = StartTrack.Request(normalized=True, stamp=stamp, make_primary=True)
        if isinstance(place, Box):
            request.box = box_message(place)
        else:
            request.use_point, (request.point.x, request.point.y) = True, place
        self._call(self._start, request, lambda answer: done(answer.id, answer.message))

    def stop(self, track_id: int, done: Callable[[], None] = lambda: None) -> None:
        """A refusal means that the target is not being followed, which is as good."""
        self._call(self._stop, StopTrack.Request(id=track_id), lambda _: done())

    def take_picture(self) -> Picture | None:
        """The newest only, so that a fast camera costs no more."""
        return _picture(taken[0]) if (taken := take(self._tracks)) else None

    def locate(self) -> Located | None:
        if taken := take(self._fixes):
            self._located = Located(Fix.from_message(taken[0]))
            if taken := take(self._odometry):
                twist = taken[0].twist
                velocity, variances = twist.twist.linear, twist.covariance[:15:7]
                self._located = self._located._replace(
                    velocity=(velocity.x, velocity.y, velocity.z),
                    speed_error=math.sqrt(abs(sum(variances))),
                )
        return self._located

    def _call(self, client: Any, request: Any, done: Callable[[Any], None]) -> None:
        def answered(future: Any) -> None:
            with self._turn():
                done(future.result())

        client.call_async(request).add_done_callback(answered)


def _picture(message: TrackArray) -> Picture:
    state, track = primary_of(message)
    return Picture(
        stamp_ns_of(message.header.stamp),
        message.header.frame_id,
        (message.image_width, message.image_height),
        has_healthy_camera(message),
        tuple(each.id for each in message.tracks),
        message.primary_id,
        state,
        Box.from_message(track.box) if track else None,
        *bearing_and_range(track),
    )
