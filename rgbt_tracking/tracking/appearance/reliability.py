"""How far one camera is believed about one target."""

from __future__ import annotations

from typing import NamedTuple

SCORE_SHARE, OUTLINE_SHARE = 0.6, 0.27  # of likeness; the likelihood has the rest
MOST_RATIO = 1.1  # so that one strong cue can't make up for the others
OUTLINE_LEEWAY = 0.2  # the most by which likeness may exceed the outline's ratio
USUAL_RATE = 0.04
MARGIN_RATE = 0.12
STALE_TIME = 0.09  # seconds at which an image's weight has halved


class Evidence(NamedTuple):
    """What one camera says about a box."""

    floor: float  # the algorithm's mean score in the window
    score: float  # its score for the box, above the floor
    margin: float  # the algorithm's score, above the best box elsewhere
    outline: float  # correlation with the template
    likelihood: float  # share of the target's usual likelihood
    likeness: float  # about 1 for the target as it usually looks, and 0 for background


class Reliability:
    """What the target usually scores in one camera, and how clearly it stands out there."""

    def __init__(self) -> None:
        self._usual_score = self._usual_outline = 0.8
        self._margin = 0.5
        self._floor = 0.0
        self._sightings = 1

    def judge(
        self, floor: float, score: float, margin: float, outline: float, likelihood: float
    ) -> Evidence:
        """Each cue counts against its usual value, so likeness means the same on any scene."""
        likeness = (
            SCORE_SHARE * min(score / self._usual_score, MOST_RATIO)
            + OUTLINE_SHARE * min(outline / self._usual_outline, MOST_RATIO)
            + (1 - SCORE_SHARE - OUTLINE_SHARE) * min(likelihood, MOST_RATIO)
        )
        likeness = min(likeness, outline / self._usual_outline + OUTLINE_LEEWAY)
        return Evidence(floor, score, margin, outline, likelihood, likeness)

    def quick_likeness(self, score: float) -> float:
        """From the algorithm's score alone."""
        return min((score - self._floor) / self._usual_score, MOST_RATIO)

    def record(self, evidence: Evidence) -> None:
        """Note what a working camera said about the target."""
        self._sightings += 1
        self._floor = evidence.floor
        rate = max(USUAL_RATE, 1 / self._sightings)
        self._usual_score += rate * (max(evidence.score, 0.3) - self._usual_score)
        self._usual_outline += rate * (max(evidence.outline, 0.4) - self._usual_outline)
        self._margin += MARGIN_RATE * (evidence.margin - self._margin)

    def trust(self, age: float) -> float:
        """High for a fresh image from a camera that has been singling out the target."""
        return max(self._margin, 0.02) / (1 + (age / STALE_TIME) ** 2)
