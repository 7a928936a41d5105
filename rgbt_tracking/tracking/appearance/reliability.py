"""How far one camera is believed about one target."""

from __future__ import annotations

from typing import NamedTuple

from rgbt_tracking.tracking.association.candidate import similarity

SLOW_RATE, QUICK_RATE = 0.04, 0.13  # of the running means, at each update
STALE_TIME = 0.09  # seconds at which an image's weight has halved


class Reading(NamedTuple):
    """What one camera's models say about a box."""

    floor: float  # the algorithm's mean score in the window
    score: float  # its score for the box, above the floor
    margin: float  # its score, above the best box elsewhere
    template: float  # correlation with the gradient template
    similarity: float  # about 1 for the target as it usually looks, and 0 for background


class Reliability:
    """What the target usually scores in one camera, and how clearly it stands out there."""

    def __init__(self) -> None:
        self.usual_score = self.usual_template = 0.8
        self._margin = 0.5
        self._floor = 0.0
        self._readings = 1

    def read(self, floor: float, score: float, margin: float, template: float) -> Reading:
        """Each cue counts against its usual value, so similarity means the same on any scene."""
        alike = similarity(score / self.usual_score, template / self.usual_template)
        return Reading(floor, score, margin, template, alike)

    def quick_similarity(self, score: float) -> float:
        """From the algorithm's score alone."""
        return min((score - self._floor) / self.usual_score, 1.1)

    def record(self, reading: Reading) -> None:
        """Note what a working camera said about the target."""
        self._readings += 1
        self._floor = reading.floor
        rate = max(SLOW_RATE, 1 / self._readings)
        self.usual_score += rate * (max(reading.score, 0.3) - self.usual_score)
        self.usual_template += rate * (max(reading.template, 0.4) - self.usual_template)
        self._margin += QUICK_RATE * (reading.margin - self._margin)

    def trust(self, age: float) -> float:
        """High for a fresh image from a camera that has been singling out the target."""
        return max(self._margin, 0.02) / (1 + (age / STALE_TIME) ** 2)
