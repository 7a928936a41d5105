"""A TF buffer with no ROS in it, so that a bag and a live node are read alike."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.world.link import Link, Transform
from rgbt_tracking.world.pose import Pose

TOLERANCE = 0.2  # s
MOST_FRAMES = 2000
FARTHEST = 1e9  # m
UNIT_SLACK = 0.01  # of a quaternion's squared length, as in tf2


class TransformError(InputError):
    """Its message names both frames, and says what is wrong between them."""


def frame_name(name: str) -> str:
    """ROS 1 began names with a slash."""
    return name.lstrip("/")


def transforms_of(message: Any) -> list[Transform]:
    """From a `tf2_msgs/TFMessage`."""
    return [
        Transform(
            frame_name(each.header.frame_id),
            frame_name(each.child_frame_id),
            stamp_ns_of(each.header.stamp),
            (t.x, t.y, t.z),
            (q.x, q.y, q.z, q.w),
        )
        for each in message.transforms
        for t, q in [(each.transform.translation, each.transform.rotation)]
    ]


class TransformBuffer:
    """Between two transforms it agrees with tf2. Unlike tf2, it bridges no long gap, and reaches
    a little past the newest, since an image can't wait for the next."""

    def __init__(self) -> None:
        self._links: dict[str, Link] = {}  # by child, with the one heard longest ago first
        self._refused = ""

    def __bool__(self) -> bool:
        """Whether any TF has come."""
        return bool(self._links or self._refused)

    def add(self, transforms: Iterable[Transform], is_static: bool = False) -> None:
        for transform in transforms:
            if not _is_sound(transform):
                self._refused = transform.child
                continue
            link = self._links.pop(transform.child, None)
            if link and not is_static and link.continues_with(transform):
                link.add(transform)
            else:
                link = Link(transform, is_static)
            self._links[transform.child] = link
            if len(self._links) > MOST_FRAMES:  # some detectors make a frame for each object
                moving = (name for name, each in self._links.items() if not each.is_static)
                del self._links[next(moving, transform.child)]

    def knows(self, frame: str) -> bool:
        name = frame_name(frame)
        return name in self._links or bool(self.children(name))

    def children(self, frame: str) -> list[Link]:
        return [link for link in self._links.values() if link.parent == frame_name(frame)]

    def chain(self, frame: str) -> list[Link]:
        """The links from this frame up to its root. A loop is cut where it closes."""
        links: list[Link] = []
        link = self._links.get(frame_name(frame))
        while link and link not in links:
            links.append(link)
            link = self._links.get(link.parent)
        return links

    def newest_ns(self, parent: str, child: str) -> int | None:
        """The last stamp that every link between them has reached; None if all are static."""
        down, up = self._path(parent, child)
        return min((link.newest_ns for link in down + up if not link.is_static), default=None)

    def lookup(self, parent: str, child: str, stamp_ns: int, tolerance: float = TOLERANCE) -> Pose:
        """Where `child` lay in `parent`. Every link needs a transform within `tolerance`."""
        down, up = self._path(parent, child)
        for link in down + up:
            if abs(miss := link.miss(stamp_ns)) > tolerance:
                raise TransformError(
                    f"TF from {parent} to {child} is stale: the nearest {link.parent} -> "
                    f"{link.child} is {abs(miss):.1f} s {'older' if miss > 0 else 'newer'} "
                    "than the image"
                )
        return _composed(up, stamp_ns).inverse() @ _composed(down, stamp_ns)

    def _path(self, parent: str, child: str) -> tuple[list[Link], list[Link]]:
        """Each frame's links up to the nearest frame that they share: the child's first."""
        down, up = self.chain(child), self.chain(parent)
        below = [frame_name(child), *(link.parent for link in down)]
        above = [frame_name(parent), *(link.parent for link in up)]
        for index, name in enumerate(below):
            if name in above:
                return down[:index], up[: above.index(name)]
        if not self:
            cause = "nothing has come on /tf or /tf_static"
        elif self._refused in (below[-1], above[-1]):
            cause = f"the transforms to {self._refused} are malformed"
        elif unknown := [name for name in (parent, child) if not self.knows(name)]:
            cause = f"it has no frame {' or '.join(unknown)}"
        else:
            cause = f"they are in separate trees, under {above[-1]} and {below[-1]}"
        raise TransformError(f"TF does not join {parent} to {child}: {cause}")


def _composed(links: list[Link], stamp_ns: int) -> Pose:
    pose = Pose()
    for link in links:
        pose = link.at(stamp_ns) @ pose
    return pose


def _is_sound(transform: Transform) -> bool:
    parent, child, _, translation, quaternion = transform
    is_unit = abs(math.hypot(*quaternion) - 1) < UNIT_SLACK / 2
    return bool(parent and child != parent and child) and (
        is_unit and math.hypot(*translation) < FARTHEST
    )
