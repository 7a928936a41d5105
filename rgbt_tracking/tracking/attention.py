"""Where to look on each frame. A few windows at most, so that frames take alike."""

from __future__ import annotations

import math

from rgbt_tracking.box import Box
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.model import AppearanceModel
from rgbt_tracking.tracking.appearance.peaks import RUNNER_UP, Peak, ScoreMap
from rgbt_tracking.tracking.appearance.search import WideSearch
from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.decision import UNLIKELY
from rgbt_tracking.tracking.association.gallery import REFERENCE_TIME
from rgbt_tracking.tracking.association.motion import JUMP
from rgbt_tracking.tracking.association.tracklet import BROKEN, RECENT, SAME_THING, STRONG, Tracklet
from rgbt_tracking.tracking.learning import Learner

RESIZING = 0.03  # the growth at one look from which the size is measured more often
CLEAR = 0.8  # the least similarity for which a local search will do


class Attention:
    def __init__(self, belief: Belief, learner: Learner, cameras: Cameras) -> None:
        self._belief, self._learner, self._cameras = belief, learner, cameras
        self._wide_search = WideSearch()
        self._turn = 0
        self._waited = 0  # frames of doubt since the last look elsewhere
        self._is_wide_turn = False
        self._peaks: list[Peak] = []
        self._sought: list[int] = []
        self._looks = 0  # on this frame

    def search(self, was_tracking: bool, is_thorough: bool) -> tuple[list[Peak], list[int]]:
        """This frame's peaks, and the tracklets that were sought.

        Unless it must be thorough, a quick local search may move the lead in place of a look.
        """
        belief = self._belief
        self._peaks, self._sought, self._looks = [], [], 0
        self._turn += 1
        is_slow = belief.period > RECENT / 4  # a slow camera leaves time for more
        is_local = not (is_thorough or self._is_look_due()) and self._follow_locally()
        if not is_local and self._is_leads_turn(is_slow):
            self._seek_lead()
        is_found = is_local or self._has_found(STRONG)
        if not belief.settings.loss_detection or (is_found and was_tracking and belief.is_sure):
            self._wide_search.reset()
            return self._peaks, self._sought
        self._waited += 1
        if is_slow:
            self._seek_challenger()
            self._search_widely()
        elif self._looks < 2 and self._waited >= self._patience(was_tracking, is_found):
            self._waited = 0
            self._look_elsewhere()
        return self._peaks, self._sought

    def _patience(self, was_tracking: bool, is_found: bool) -> int:
        """Frames between looks elsewhere: more while something is held, or the lead takes looks."""
        if was_tracking:
            return (4 + 4 * self._looks) * is_found
        is_long = is_found and self._belief.expected.unseen > REFERENCE_TIME
        return 1 + is_long + 2 * self._looks

    def _is_look_due(self) -> bool:
        """For an update, after any trouble, and now and then while the lead needs watching."""
        belief, learner, lead = self._belief, self._learner, self._belief.lead
        return (
            learner.is_due
            or self._cameras.is_shifting
            or self._cameras.frame.is_upset
            or lead.number != learner.owner
            or not lead.is_clear
            or lead.motion.unseen > 1.5 * belief.period
            or lead.since_peak > 0.7 * RECENT
            or (
                learner.frames_left % 2 == 0
                and (abs(lead.growth) > RESIZING or self._has_company(lead))
            )
            or (learner.frames_left % 3 == 0 and not belief.is_confirmed)
        )

    def _follow_locally(self) -> bool:
        """The weighty cameras take turns, so that one which disowns the box is soon heard."""
        motion, cameras = self._belief.lead.motion, self._cameras
        most = max(cameras.weights[camera] for camera in cameras.consulted)
        weighty = [camera for camera in cameras.consulted if cameras.weights[camera] >= most / 3]
        camera = weighty[self._turn % len(weighty)]
        center, similarity = self._learner.model.local_search(cameras, camera, motion.box)
        if similarity > CLEAR:
            motion.correct(center, cameras.frame.ages[camera])
        return similarity > CLEAR

    def _has_company(self, lead: Tracklet) -> bool:
        return any(
            each is not lead
            and each.motion.unseen < RECENT
            and each.sightings > 1
            and each.peak.score > RUNNER_UP
            and abs(each.motion.center - lead.motion.center) < JUMP * lead.motion.side
            for each in self._belief.tracklets
        )

    def _is_leads_turn(self, is_slow: bool) -> bool:
        """One that is unlikely or long unseen leaves looks for elsewhere."""
        lead = self._belief.lead
        missed = lead.motion.unseen - self._belief.period
        every = 4 if missed > BROKEN else 1 if is_slow or lead.log_odds > UNLIKELY else 2
        return self._turn % every == 0 and (
            self._cameras.in_view(lead.motion.center) or lead.motion.unseen < RECENT
        )

    def _seek_lead(self) -> None:
        """If the camera's motion was misjudged, or it followed the target, that is elsewhere."""
        lead = self._belief.lead
        self._seek(lead)
        jolt, box = lead.motion.jolt, lead.motion.box
        if abs(jolt) > lead.motion.side / 2 and not self._has_found(CLEAR):
            self._look(self._learner.model, box.moved(jolt), lead.motion.uncertainty, lead.number)

    def place_for_opinion(self) -> Box:
        """The lead while it is sure. Else the likely tracklets take turns with new peaks."""
        belief = self._belief
        if belief.is_sure and belief.lead.motion.unseen < RECENT:
            return belief.lead.motion.box
        likely = [
            each
            for each in belief.tracklets
            if each.is_open and not each.is_bystander and self._cameras.in_view(each.motion.center)
        ]
        best = max(
            likely,
            key=lambda each: min(each.log_odds, 1) + min(each.since_opinion / RECENT, 3),
            default=None,
        )
        if best and (best.since_opinion > RECENT or best.log_odds > UNLIKELY):
            return best.motion.box
        return self._peaks[-1].candidate.box if self._peaks else belief.expected.box

    def _has_found(self, least: float) -> bool:
        cues = (each.candidate.peak for each in self._peaks if each.candidate.sought >= 0)
        return any(each and each.weakest > least for each in cues)

    def _look_elsewhere(self) -> None:
        """The wide search and the challengers take turns, but a promising newcomer goes first."""
        self._is_wide_turn = not (
            self._is_wide_turn or any(map(self._is_promising, self._belief.tracklets))
        )
        if self._is_wide_turn or not self._seek_challenger():
            self._search_widely()

    def _is_promising(self, each: Tracklet) -> bool:
        return (
            each is not self._belief.lead
            and each.motion.age < RECENT
            and each.since_peak < RECENT / 2
            and each.peak.similarity > (CLEAR + STRONG) / 2
            and not each.is_bystander
        )

    def _seek_challenger(self) -> bool:
        """Look for the likeliest other tracklet, or the one that has waited longest."""
        challengers = [
            each
            for each in self._belief.tracklets
            if each is not self._belief.lead
            and each.is_open
            and (each.log_odds > UNLIKELY - 0.5 or each is self._belief.holder)
            and self._cameras.in_view(each.motion.center)
            and not self._is_covered(each.motion.box)
        ]
        if challengers:
            self._seek(
                max(
                    challengers,
                    key=lambda each: (
                        each.log_odds
                        + min(each.since_peak / RECENT, 1.5)
                        + 2 * self._is_promising(each)
                    ),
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
        self._looks += 1
        scores = ScoreMap(model, self._cameras, self._learner.background, box)
        return scores.peaks(uncertainty if self._belief.settings.velocity else math.inf, sought)

    def _is_covered(self, box: Box) -> bool:
        return any(box.iou(each.candidate.box) > SAME_THING for each in self._peaks)
