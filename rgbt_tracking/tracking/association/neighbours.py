"""What tracklets are to one another: who covers whom, and who is known not to be the target."""

from __future__ import annotations

from collections.abc import Sequence

from rgbt_tracking.tracking.association.candidate import Evidence, Mover
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import SAME_THING, Tracklet

SCENERY = 0.92  # the correlation with an earlier picture that shows a thing was there all along


def measure_crowding(tracklets: Sequence[Tracklet], other_targets: Sequence[Mover]) -> None:
    things = [(each, each.motion.box) for each in tracklets if each.is_established]
    for tracklet in tracklets:
        box, motion = tracklet.motion.box, tracklet.motion
        covers = [
            (share, each.motion.course)
            for each, theirs in things
            if -box.width < box.x - theirs.x < theirs.width  # quickly rules out most of a crowd
            and each is not tracklet
            and (share := box.share_in(theirs))
        ]
        tracklet.crowding = max((share for share, _ in covers), default=0.0)
        covers += [(box.share_in(theirs), course) for theirs, course in other_targets]
        passing = (share for share, course in covers if abs(course - motion.course) > motion.side)
        tracklet.crossing = max(passing, default=0.0)


def cannot_be_target(
    tracklet: Tracklet,
    holder: Tracklet,
    expected: Motion,
    usual_background: float,
    evidence: Evidence,
) -> bool:
    """Another target, scenery, or a thing that a target out of view can't yet have reached."""
    box = tracklet.motion.box
    if any(box.iou(other) > SAME_THING for other, _ in evidence.other_targets):
        return True
    is_scenery = tracklet.peak.background > max(SCENERY, usual_background + 1 - SCENERY)
    if is_scenery and not box.shared_area(holder.motion.box):
        return True
    reach = 3 * (1 + expected.unseen) * expected.side
    return not evidence.expected_in_view and abs(tracklet.motion.center - expected.center) > reach
