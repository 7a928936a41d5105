"""Chooses a bag's topics for the robot's fix and TF."""

from __future__ import annotations

import logging
from collections.abc import Collection

from rgbt_tracking.rig.naming.topics import listed_topic

log = logging.getLogger(__name__)


def fix_topic(named: str, topics: Collection[str]) -> str:
    """The robot's own `NavSatFix` topic; empty if there is none, or no telling which."""
    if named:
        return listed_topic(named, topics, "fixes")
    robots = [topic for topic in topics if not topic.endswith("/target/fix")]
    usual = [topic for topic in robots if topic.endswith(("/gps/fix", "/global_position/global"))]
    if len(best := usual or robots) > 1:
        log.warning("using no fix; choose with --fix-topic from %s", ", ".join(sorted(robots)))
    return best[0] if len(best) == 1 else ""


def transform_topics(image_topic: str, topics: Collection[str]) -> dict[str, bool]:
    """Whether each is static. A robot among several has its own, in its cameras' namespace."""
    return {
        topic: name == "tf_static"
        for topic in topics
        for namespace, _, name in [topic.rpartition("/")]
        if name in ("tf", "tf_static") and image_topic.startswith(f"{namespace}/")
    }
