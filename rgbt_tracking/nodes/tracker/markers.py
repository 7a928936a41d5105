"""Targets as RViz markers."""

from __future__ import annotations

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.msg import TrackArray

COLOR = ColorRGBA(r=0.2, g=0.9, b=0.3, a=0.9)
LIFETIME = Duration(sec=1)  # so that a dead tracker leaves nothing behind
ARROW_LENGTH = 1.0  # m


def markers(tracks: TrackArray) -> MarkerArray:
    """A ball at a known position, an arrow along a bare bearing; the primary larger."""
    shown = [Marker(header=tracks.header, action=Marker.DELETEALL)]
    for track in tracks.tracks:
        if not track.bearing_valid:
            continue
        size = 0.4 if track.id == tracks.primary_id else 0.2
        marker = Marker(header=tracks.header, ns="targets", id=track.id, lifetime=LIFETIME)
        marker.color = COLOR
        if track.range_valid:
            marker.type, marker.scale = Marker.SPHERE, Vector3(x=size, y=size, z=size)
            marker.pose.position = track.position
        else:
            x, y, z = Bearing(track.azimuth, track.elevation, 0.0, 0.0).point_at(ARROW_LENGTH)
            marker.type, marker.scale = Marker.ARROW, Vector3(x=size / 20, y=size / 8)
            marker.points = [Point(), Point(x=float(x), y=float(y), z=float(z))]
        shown.append(marker)
    return MarkerArray(markers=shown)
