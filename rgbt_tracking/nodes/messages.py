"""Building rclpy messages from ROS-free data."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from rgbt_tracking.msg import Box, Candidate, CandidateArray
from rgbt_tracking.rig.camera_model import CameraModel


def header(stamp_ns: int, frame_id: str) -> Header:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def make_message(name: str, /, **fields: Any) -> Any:
    """A message of the type that is named like `geometry_msgs/msg/Point`."""
    return _message_type(name)(**fields)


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


def candidate_array(rows: Iterable[Sequence[float]], header: Header) -> CandidateArray:
    """From rows of x, y, width, height and score."""
    candidates = [
        Candidate(box=Box(x=x, y=y, width=width, height=height), score=score)
        for x, y, width, height, score in (map(float, row) for row in rows)
    ]
    return CandidateArray(header=header, candidates=candidates)


@functools.cache
def _message_type(name: str) -> Any:
    module, _, kind = name.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), kind)
