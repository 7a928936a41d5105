"""A report as ROS messages, for the node and for bags alike, and back."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rgbt_tracking.box import Box
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.pair import Pair
from rgbt_tracking.tracking.track import Health, State, Track

# Builds a message from its type's name and its fields: make("std_msgs/msg/Header", stamp=...)
Make = Callable[..., Any]

TRACK_ARRAY = "rgbt_tracking/msg/TrackArray"


def track_array(report: Report, make: Make) -> Any:
    """Every number has its field's exact type: rclpy can abort on an int in a float field."""
    sec, nanosec = divmod(int(report.stamp_ns), 10**9)
    stamp = make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
    return make(
        TRACK_ARRAY,
        header=make("std_msgs/msg/Header", stamp=stamp, frame_id=report.frame_id),
        tracks=[_track(target, make) for target in report.targets],
        primary_id=int(report.primary_id),
        image_width=int(report.size[0]),
        image_height=int(report.size[1]),
        color_health=int(report.health[0]),
        thermal_health=int(report.health[1]),
    )


def measurements(target: LocatedTrack) -> dict[str, float]:
    """A target's numbers, by their names in `Track` and in the CSV. The unknown ones are NaN."""
    track, bearing = target.track, target.bearing
    numbers = {
        "confidence": track.confidence,
        "color_weight": track.color_weight,
        "thermal_weight": track.thermal_weight,
        "velocity_x": track.velocity[0],
        "velocity_y": track.velocity[1],
    }
    for name in ("azimuth", "elevation", "azimuth_rate", "elevation_rate"):
        numbers[name] = math.nan if bearing is None else getattr(bearing, name)
    return numbers | {"range": math.nan if target.range is None else target.range}


def _track(target: LocatedTrack, make: Make) -> Any:
    x, y, z = map(float, target.position or (0, 0, 0))
    box = {name: float(value) for name, value in target.track.box._asdict().items()}
    numbers = measurements(target).items()
    return make(
        "rgbt_tracking/msg/Track",
        id=int(target.track.id),
        state=int(target.track.state),
        box=make("rgbt_tracking/msg/Box", **box),
        bearing_valid=target.bearing is not None,
        range_valid=target.range is not None,
        position=make("geometry_msgs/msg/Point", x=x, y=y, z=z),
        **{name: 0.0 if math.isnan(value) else float(value) for name, value in numbers},
    )


def report_of(message: Any) -> Report:
    """The way back, without the images. Raises ValueError for what no tracker would have sent."""
    stamp_ns = stamp_ns_of(message.header.stamp)
    return Report(
        stamp_ns,
        message.header.frame_id,
        Pair(None, None, stamp_ns / 1e9),
        (message.image_width, message.image_height),
        message.primary_id,
        (Health(message.color_health), Health(message.thermal_health)),
        tuple(_target(each, stamp_ns / 1e9) for each in message.tracks),
    )


def _target(sent: Any, stamp: float) -> LocatedTrack:
    box = Box.from_message(sent.box)
    shares = sent.confidence, sent.color_weight, sent.thermal_weight
    if not math.isfinite(sum(box) + sum(shares)):
        raise ValueError(f"target {sent.id} has no box, confidence or weights")
    track = Track(
        sent.id, stamp, State(sent.state), box, *shares, (sent.velocity_x, sent.velocity_y)
    )
    bearing = Bearing(sent.azimuth, sent.elevation, sent.azimuth_rate, sent.elevation_rate)
    return LocatedTrack(
        track, bearing if sent.bearing_valid else None, sent.range if sent.range_valid else None
    )
