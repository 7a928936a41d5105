"""A report as ROS messages, for the node and for bags alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rgbt_tracking.pipeline.report import LocatedTrack, Report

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
