"""What the pipeline gives out for one moment."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.rig.pair import Pair, Size
from rgbt_tracking.tracking.track import Health, Track
from rgbt_tracking.world.geodesy import Fix
from rgbt_tracking.world.pose import Array, Vector


@dataclass(frozen=True, eq=False)
class Placement:
    """A target in the world frame, in metres and metres a second."""

    frame_id: str
    point: Array
    covariance: Array
    velocity: Array
    velocity_covariance: Array
    fix: Fix | None = None


@dataclass(frozen=True)
class LocatedTrack:
    """A track and where it is. What is unknown is None, as is all that no sighting backs."""

    track: Track
    bearing: Bearing | None = None
    range: float | None = None  # metres along the ray
    placement: Placement | None = None

    @property
    def position(self) -> Vector | None:
        """The box's centre in the optical frame, in metres."""
        if self.bearing is None or self.range is None:
            return None
        return self.bearing.point_at(self.range)


@dataclass(frozen=True)
class Report:
    """Every target at one stamp. While both cameras are silent, `pair` has no images."""

    stamp_ns: int
    frame_id: str
    pair: Pair
    size: Size  # of the image that the boxes are in
    primary_id: int  # 0 when there is none
    health: tuple[Health, Health]  # by `Camera`
    targets: tuple[LocatedTrack, ...]

    @property
    def tracks(self) -> list[Track]:
        return [target.track for target in self.targets]

    @property
    def primary(self) -> LocatedTrack | None:
        return next((each for each in self.targets if each.track.id == self.primary_id), None)

    @property
    def foremost(self) -> LocatedTrack | None:
        """The one to tell people of: the primary, or else the first."""
        return self.primary or next(iter(self.targets), None)
