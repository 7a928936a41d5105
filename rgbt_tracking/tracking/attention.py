"""Where to look on each frame. A few windows at most, so that frames take alike."""

from __future__ import annotations

import math

from rgbt_tracking.box import Box
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.model import AppearanceModel
from rgbt_tracking.tracking.appearance.peaks import RUNNER_UP, Peak, ScoreMap
from rgbt_tracking.tracking.appearance.search import WideSearch
from rgbt_tracking.tracking.association.belief import SAME_THING, STRONG, UNLIKELY, Belief
from rgbt_tracking.tracking.association.motion import JUMP
from rgbt_tracking.tracking.association.tracklet import RECENT, Tracklet
from rgbt_tracking.tracking.learning import Learner

CLEAR = 0.8  # the least similarity for which a local search will do


class Attention:
    def __init__(self, belief: Belief, learner: Learner, cameras: Cameras) -> None:
        self._belief, self._learner, self._cameras = belief, learner, cameras
        self._wide_search = WideSearch()
        self._turn = self._second_looks = 0
        self._peaks: list[Peak] = []
        self._sought: list[int] = []

    def follow_locally(self) -> bool:
        """Move a target that is beyond doubt by a quick search close by, if that finds it."""
        lead, cameras = self._belief.lead, self._cameras
        motion = lead.motion
        has_company = any(
            each is not lead
            and each.motion.unseen < RECENT
            and each.sightings > 1
            and each.peak.score > RUNNER_UP
            and abs(each.motion.center - motion.center) < JUMP * motion.side
            for each in self._belief.tracklets
        )
        is_due = self._learner.is_due or cameras.is_shifting or motion.unseen > RECENT
        if (
            is_due
            or has_company
            or (not self._belief.is_sure and self._learner.frames_left % 2 == 0)
        ):
            return False
        center, similarity = self._learner.model.local_search(cameras, motion.box)
        if similarity > CLEAR:
            motion.correct(center, cameras.staleness)
        return similarity > CLEAR

    def search(self, was_tracking: bool) -> tuple[list[Peak], list[int]]:
        """This frame's peaks, and the tracklets that were sought."""
        belief, lead = self._belief, self._belief.lead
        self._peaks, self._sought = [], []
        self._turn += 1
        is_slow = self._cameras.frame.elapsed > RECENT / 4  # a slow camera leaves time for more
        is_early = lead.motion.unseen - self._cameras.frame.elapsed < 3 * RECENT
        if (is_early or self._turn % 4 == 0) and (
            self._in_view(lead) or lead.motion.unseen < RECENT
        ):
            self._seek(lead)
        is_found = any(
            each.candidate.peak and each.candidate.peak.weakest > STRONG for each in self._peaks[:1]
        )
        if not belief.settings.loss_detection or (is_found and was_tracking and belief.is_sure):
            self._wide_search.reset()
        elif is_slow or not self._sought or (was_tracking and not is_found):
            self._seek_challenger()
            self._search_widely()
        elif is_found and (self._learner.is_due or self._learner.frames_left % 2):
            pass
        elif self._take_turns():
            self._search_widely()
        return self._peaks, self._sought

    def _take_turns(self) -> bool:
        """Whether the wide search has the second look, rather than a challenger."""
        self._second_looks += 1
        return bool(self._second_looks % 2) or not self._seek_challenger()

    def _in_view(self, tracklet: Tracklet) -> bool:
        return self._cameras.frame.in_view(
            self._cameras.viewpoint.to_picture(tracklet.motion.center)
        )

    def _seek_challenger(self) -> bool:
        """Look for the likeliest other tracklet, or the one that has waited longest."""
        challengers = [
            each
            for each in self._belief.tracklets
            if each is not self._belief.lead
            and each.is_open
            and (each.log_odds > UNLIKELY - 0.5 or each is self._belief.holder)
            and self._in_view(each)
            and not self._is_covered(each.motion.box)
        ]
        if challengers:
            self._seek(
                max(
                    challengers, key=lambda each: each.log_odds + min(each.since_peak / RECENT, 1.5)
                )
            )
        return bool(challengers)

    def _search_widely(self) -> None:
        belief, reference = self._belief, self._learner.reference
        if belief.settings.wide_search:
            known = [each.motion.center for each in belief.tracklets if each.since_peak < RECENT]
            sweeps = belief.expected.unseen > RECENT
            if box := self._wide_search.propose(
                reference, self._cameras, belief.expected.box, known, sweeps
            ):
                self._look(reference, box, 1.0, -1)

    def _seek(self, tracklet: Tracklet) -> None:
        is_own = tracklet.number == self._learner.owner and (
            tracklet.is_open or self._belief.is_confirmed
        )
        model = self._learner.model if is_own else self._learner.reference
        self._sought.append(tracklet.number)
        self._look(model, tracklet.motion.box, tracklet.motion.uncertainty, tracklet.number)

    def _look(self, model: AppearanceModel, box: Box, uncertainty: float, sought: int) -> None:
        peaks = self._peaks_around(model, box, uncertainty, sought)
        if (
            peaks
            and peaks[0].is_clipped
            and (cues := peaks[0].candidate.peak)
            and cues.weakest > STRONG
        ):
            peaks[:1] = self._peaks_around(
                model, Box.around(*peaks[0].candidate.box.center, *box[2:]), 1.0, sought
            )[:1]
        for peak in peaks:
            if not self._is_covered(peak.candidate.box):
                self._peaks.append(peak)

    def _peaks_around(
        self, model: AppearanceModel, box: Box, uncertainty: float, sought: int
    ) -> list[Peak]:
        if not model.aim(self._cameras, box):
            return []
        scores = ScoreMap(
            model, self._learner.reference, self._cameras, self._learner.background, box
        )
        return scores.peaks(uncertainty if self._belief.settings.velocity else math.inf, sought)

    def _is_covered(self, box: Box) -> bool:
        return any(box.iou(each.candidate.box) > SAME_THING for each in self._peaks)
