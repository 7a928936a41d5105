"""Between rclpy messages and ROS-free data."""

from __future__ import annotations

import functools
import importlib
import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import CameraInfo, NavSatFix
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.msg import Box, Candidate, CandidateArray, Track, TrackArray
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.tracking.track import State
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.link import Transform


def header(stamp_ns: int, frame_id: str) -> Header:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def make_message(name: str, /, **fields: Any) -> Any:
    """A message of the type that is named like `geometry_msgs/msg/Point`."""
    return message_type(name)(**fields)


def copy_into(message: Any, source: Any) -> Any:
    """Fill `message` from an object with the same fields, such as a message read from a bag."""
    for name in message.get_fields_and_field_types():
        value = getattr(source, name)
        if hasattr(getattr(message, name), "get_fields_and_field_types"):
            copy_into(getattr(message, name), value)
        else:
            setattr(message, name, np.asarray(value).tolist())
    return message


def camera_info(model: CameraModel, header: Header) -> CameraInfo:
    """For a lens without distortion."""
    matrix = model.matrix
    matrix[:2, 2] -= 0.5  # CameraInfo's origin is the first pixel's centre
    info = CameraInfo(header=header, width=model.size[0], height=model.size[1])
    info.distortion_model, info.d = "plumb_bob", [0.0] * 5
    info.k, info.r, info.p = matrix.ravel(), np.eye(3).ravel(), (matrix @ np.eye(3, 4)).ravel()
    return info


def box_message(box: Sequence[float]) -> Box:
    x, y, width, height = map(float, box)
    return Box(x=x, y=y, width=width, height=height)


def candidate_array(rows: Iterable[Sequence[float]], header: Header) -> CandidateArray:
    """From rows of x, y, width, height and score."""
    candidates = [Candidate(box=box_message(box), score=float(score)) for *box, score in rows]
    return CandidateArray(header=header, candidates=candidates)


def primary_of(message: TrackArray) -> tuple[State, Track | None]:
    """Having no primary counts as LOST."""
    for track in message.tracks:
        if track.id == message.primary_id and track.state in tuple(State):
            return State(track.state), track
    return State.LOST, None


def bearing_and_range(track: Track | None) -> tuple[Bearing | None, float | None]:
    if not (track and track.bearing_valid):
        return None, None
    has_range = track.range_valid and 0 < track.range < math.inf
    return Bearing(track.azimuth, track.elevation), track.range if has_range else None


def has_healthy_camera(message: TrackArray) -> bool:
    return TrackArray.HEALTH_OK in (message.color_health, message.thermal_health)


def tf_message(transforms: Collection[Transform], reused: TFMessage | None = None) -> TFMessage:
    """Filling in a message that was sent before costs a fraction of building one."""
    message = reused or TFMessage()
    if len(message.transforms) != len(transforms):
        message.transforms = [TransformStamped() for _ in transforms]
    for each, (parent, child, stamp_ns, translation, quaternion) in zip(
        message.transforms, transforms
    ):
        each.header.frame_id, each.child_frame_id = parent, child
        each.header.stamp.sec, each.header.stamp.nanosec = divmod(stamp_ns, 10**9)
        t, q = each.transform.translation, each.transform.rotation
        t.x, t.y, t.z, q.x, q.y, q.z, q.w = map(float, (*translation, *quaternion))
    return message


def nav_sat_fix(fix: Fix) -> NavSatFix:
    message = NavSatFix(
        header=header(fix.stamp_ns, fix.frame_id),
        latitude=float(fix.latitude),
        longitude=float(fix.longitude),
        altitude=float(fix.altitude),
        position_covariance=fix.covariance.ravel(),
        position_covariance_type=NavSatFix.COVARIANCE_TYPE_APPROXIMATED,
    )
    message.status.status, message.status.service = int(fix.status), int(fix.service)
    return message


@functools.cache
def message_type(name: str) -> Any:
    module, _, kind = name.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), kind)
