"""The services and clicks that pick targets."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_srvs.srv import Trigger

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.faults import logged_fault
from rgbt_tracking.nodes.runtime.node_clock import NodeClock
from rgbt_tracking.nodes.topics.qos import RELIABLE, REQUESTS, subscribe
from rgbt_tracking.nodes.tracker.debug_image import DebugImage
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.request import Origin, StartRequest
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.srv import SetPrimary, StartTrack, StopTrack


class Requests:
    """Serves the requests and clicks that start and stop targets.

    `pipeline` gives the pipeline, or raises InputError while the node takes no requests.
    """

    def __init__(
        self, node: Node, pipeline: Callable[[], Pipeline], clock: NodeClock, debug: DebugImage
    ) -> None:
        self._node, self._pipeline, self._clock, self._debug = node, pipeline, clock, debug
        self._serve(StartTrack, "start_track", partial(self._start, Origin.REQUEST))
        self._serve(StartTrack, "offer_track", partial(self._start, Origin.DETECTOR))
        self._serve(StopTrack, "stop_track", lambda r, _: pipeline().stop(None if r.all else r.id))
        self._serve(SetPrimary, "set_primary", lambda r, _: pipeline().set_primary(r.id))
        self._serve(Trigger, "lock_on", self._lock_on)
        shown = node.resolve_topic_name("debug/image")
        for topic in (shown, f"{shown}/compressed"):
            subscribe(node, Point, f"{topic}_mouse_left", self._click, RELIABLE)

    def _serve(self, kind: type, name: str, act: Callable[[Any, Any], None]) -> None:
        def answer(request: Any, response: Any) -> Any:
            try:
                act(request, response)
                response.success = True
            except InputError as error:
                response.message = str(error)
            except Exception as error:
                response.message = logged_fault(self._node, f"{name} failed", error)
            return response

        self._node.create_service(kind, name, answer, qos_profile=REQUESTS)

    def _start(
        self, origin: Origin, request: StartTrack.Request, response: StartTrack.Response
    ) -> None:
        if request.camera not in tuple(Camera):
            raise InputError(f"camera is COLOR (0) or THERMAL (1), not {request.camera}")
        if origin is Origin.DETECTOR and (request.id or request.make_primary):
            raise InputError(
                "an offer starts a new target; for id or make_primary, use start_track"
            )
        box, point = request.box, request.point
        if not request.use_point and (point.x or point.y) and not (box.width or box.height):
            raise InputError("the box is empty; set use_point to start from the point")
        response.id = self._pipeline().start(
            StartRequest(
                box=None if request.use_point else Box.from_message(box),
                point=(point.x, point.y) if request.use_point else None,
                camera=Camera(request.camera),
                normalized=request.normalized,
                stamp_ns=stamp_ns_of(request.stamp),
                track_id=request.id,
                primary=request.make_primary,
                origin=origin,
            ),
            self._clock.now(),
        )

    def _lock_on(self, _: Trigger.Request, response: Trigger.Response) -> None:
        response.message = f"target {self._pipeline().lock_on(self._clock.now())} is the primary"

    def _click(self, point: Point) -> None:
        try:
            pipeline = self._pipeline()
            clicked = self._debug.clicked(pipeline, point.x, point.y)
            if clicked is None:
                raise InputError("it is not on a camera's picture")
            camera, x, y = clicked
            request = StartRequest(point=(x, y), camera=camera, primary=True, origin=Origin.CLICK)
            pipeline.start(request, self._clock.now())
        except InputError as error:
            self._node.get_logger().warning(f"The click started nothing: {error}")
        except Exception as error:
            self._node.get_logger().error(logged_fault(self._node, "The click failed", error))
