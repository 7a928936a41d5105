"""From the tracklets' odds to the one whose box is reported, and whether that may be claimed."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rgbt_tracking.tracking.association.tracklet import RECENT, SAME_THING, Tracklet, probability_of

UNLIKELY = -3.0  # the log-odds of a new tracklet, and the least that is worth following
SURE = 0.7  # the probability that confirms a tracklet
KEEP = 0.6  # and that it needs to stay confirmed
LOYALTY = 0.5  # log-odds by which another must beat the lead
CONFIRMING_FRAMES = 3


def choose_lead(lead: Tracklet, holder: Tracklet, rivals: Sequence[Tracklet]) -> Tracklet:
    """Sight counts for a little. A known bystander leads only if all else is far less likely."""

    def merit(each: Tracklet) -> float:
        favor = (each is lead) + (each is holder) / 2 - 3 * each.is_bystander
        return each.log_odds + LOYALTY * (favor - min(each.motion.unseen / RECENT, 3))

    is_held = holder.probability > KEEP
    likely = (each for each in rivals if each.log_odds > UNLIKELY)
    return max([holder, *(e for e in likely if not (e.is_bystander and is_held))], key=merit)


def confirms(
    lead: Tracklet, holder: Tracklet, rivals: Sequence[Tracklet], was_confirmed: bool
) -> bool:
    box = lead.motion.box
    if lead.is_unlike or (lead.is_bystander and lead is not holder):
        return False
    if was_confirmed and holder.is_open and box.iou(holder.motion.box) > SAME_THING:
        return lead.probability > (KEEP if lead is holder else SURE)
    if not lead.is_seen or lead.sightings < CONFIRMING_FRAMES:
        return False
    # It must outweigh "not visible", whose odds are 1, and any rival in another place.
    elsewhere = [
        each.log_odds
        for each in (holder, *rivals)
        if each.motion.unseen < RECENT
        and not each.is_bystander
        and box.share_in(each.motion.box) < 0.3
    ]
    against = math.log1p(math.exp(max(elsewhere, default=-math.inf)) / 2)
    return probability_of(lead.log_odds - against) > SURE
