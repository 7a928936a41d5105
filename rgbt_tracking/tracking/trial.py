"""Finds out whether a target that stopped looking like itself has changed, or was covered.

Only time tells, so both beliefs are kept. The lead follower goes on adapting. A copy of it from
before the doubt, the memory, learns nothing and looks for the target as it was.
"""

from __future__ import annotations

import copy
import itertools
from enum import Enum, auto

from rgbt_tracking.tracking.appearance.model import Sighting
from rgbt_tracking.tracking.appearance.search import Search
from rgbt_tracking.tracking.follower import MOVING, Follower
from rgbt_tracking.tracking.identity import Identity
from rgbt_tracking.tracking.region import boxes_apart
from rgbt_tracking.tracking.scene.context import FrameContext

SURE = 0.75  # the likeness that leaves no doubt
RECOGNISE = 0.63  # the least for which the memory takes the target back
RECOGNISE_OUTLINE = 0.44  # and the least correlation
BETTER = 0.13  # than what the lead is following
MOTION_EVIDENCE = 0.2  # likeness for each usual prediction error, after a look-alike has crossed
TRIAL_TIME = 2.5  # seconds for which the lead must hold its object to be believed
STOPPED = 0.4  # of the speed before the doubt
STRANGE = 0.45  # likeness
SAME_PLACE = 0.4  # boxes


def is_recognisable(sighting: Sighting) -> bool:
    """Whether looks alone vouch for a sighting. Clutter can score well, but lacks the outline."""
    return sighting.likeness > RECOGNISE and sighting.outline > RECOGNISE_OUTLINE


class Turn(Enum):
    """Where the memory looks."""

    AT_PREDICTION = auto()
    FAR_OFF = auto()
    AT_LEAD = auto()


class Trial:
    def __init__(self, lead: Follower, likeness: float, wide_search: bool) -> None:
        self.memory = copy.deepcopy(lead)
        self.memory.in_sight = False
        self.recognition = likeness  # the memory's last word on what the lead is following
        self.is_broken = False  # the lead has lost the thread, and may be following anything
        self._search = Search() if wide_search else None
        self._held = 0.0
        self._first_speed = lead.speed
        self._stuck = False
        self._turns = itertools.cycle(Turn)
        self._crossed = self._cleared = False

    @property
    def is_over(self) -> bool:
        return self._cleared or (self._held > TRIAL_TIME and not self.is_suspect)

    @property
    def is_suspect(self) -> bool:
        """Whether what the lead follows must not be called the target until it is recognised."""
        return self.is_broken or self._stuck

    def advance(self, frame: FrameContext, lead: Follower, identity: Identity) -> None:
        self.memory.advance(frame)
        self._held += frame.elapsed if lead.in_sight else 0
        # A moving target that has turned into something still is most likely behind that thing.
        stopped = self._first_speed > MOVING and lead.speed < STOPPED * self._first_speed
        self._stuck = stopped and self.recognition < STRANGE
        self._crossed |= identity.is_crossed(lead)

    def look(self, frame: FrameContext, lead: Follower, identity: Identity) -> Sighting | None:
        """Take a turn. There is a sighting if the memory finds the target away from the lead."""
        memory, following = self.memory, lead.in_sight
        if not memory.cameras.consulted:
            return None
        turn = next(turn for turn in self._turns if following or turn is not Turn.AT_LEAD)
        if turn is Turn.AT_LEAD:
            sighting = memory.appearance.find(frame, lead.motion.center, lead.size, doubt=0.1)
        elif turn is Turn.FAR_OFF and self._search:
            proposal = self._search.propose(frame, memory)
            sighting = memory.appearance.find(frame, proposal, memory.size, doubt=1)
        else:
            sighting = memory.look(frame)
        if following and boxes_apart(sighting.center - lead.motion.center, lead.size) < SAME_PLACE:
            self.recognition = sighting.likeness
            self.is_broken &= not is_recognisable(sighting)
            self._cleared = (
                sighting.likeness > SURE
                and not self.is_broken
                and not self._is_contested(lead, identity)
            )
            return None
        if turn is Turn.AT_LEAD or not is_recognisable(sighting):
            return None
        if not identity.accepts(frame, memory, sighting, RECOGNISE):
            return None
        advantage = sighting.likeness - self.recognition
        if self._crossed:
            advantage += MOTION_EVIDENCE * min(memory.surprise(lead.motion.center), 2)
            advantage -= MOTION_EVIDENCE * min(memory.surprise(sighting.center), 2)
        return sighting if not following or self.is_broken or advantage > BETTER else None

    def _is_contested(self, lead: Follower, identity: Identity) -> bool:
        """Looking right proves nothing while a look-alike may be the one that is followed."""
        if identity.is_crossed(lead):
            return True
        return self._crossed and self.memory.surprise(lead.motion.center) > 0.5
