"""A box's motion against the background, in real time. Points are x + iy."""

from __future__ import annotations

import math

from rgbt_tracking.box import Box

VELOCITY_TIME = 0.45  # seconds over which it is averaged
COURSE_TIME = 1.4
COAST_TIME = 3.0  # seconds in which an unseen box comes to rest
FIRST_ERROR = 0.3  # box sides
JUMP = 1.3  # box sides; the way to a place that far off says nothing about velocity


class Motion:
    """A constant-velocity filter. One long step predicts the same as many short ones."""

    def __init__(self, box: Box, guess: complex | None = None) -> None:
        """A `guess` at the velocity counts as much as a short measurement."""
        self.center = self._seen_at = complex(*box.center)
        self.width, self.height = box.width, box.height
        self.velocity = guess or 0j
        self._guessed_for = 0.0 if guess is None else VELOCITY_TIME / 4
        self.course = self.velocity  # a steadier velocity, which an occluder's pull hardly bends
        self.unseen = 0.0  # seconds since the last correction
        self.jolt = (
            0j  # from the prediction to where the box is if it kept its course in the picture
        )
        self.age = 0.0
        self._error = FIRST_ERROR  # the prediction's usual one

    @property
    def box(self) -> Box:
        x, y = self.center.real - self.width / 2, self.center.imag - self.height / 2
        return Box(x, y, self.width, self.height)

    @property
    def side(self) -> float:
        """Of the square with the same area."""
        return math.sqrt(self.width * self.height)

    @property
    def uncertainty(self) -> float:
        """How far from the prediction the box may well be, in its own sides."""
        return FIRST_ERROR / 2 + 2 * self._error + self.unseen

    def predict(self, elapsed: float, moves: bool = True) -> None:
        self.unseen += elapsed
        self.age += elapsed
        swerve = (self.velocity - self.course) * _fading(self.unseen, VELOCITY_TIME)
        self.center = self._seen_at + moves * (
            self.course * _fading(self.unseen, COAST_TIME) + swerve
        )

    def correct(self, center: complex, staleness: float = 0.0) -> None:
        """Move to a place that was seen in images `staleness` seconds old."""
        error = abs(center - self.center) / self.side
        if error > JUMP and self.age > 3 * self.unseen:
            self.velocity = self.course = self.course / 2
            self._error = FIRST_ERROR
        elif self.unseen:
            measured = (center - self._seen_at) / self.unseen
            # A stale image is read through the velocity, so a quick gain would feed on itself.
            slower = 2 * abs(staleness)
            self.velocity += self._rate(VELOCITY_TIME, slower) * (measured - self.velocity)
            self.course += self._rate(COURSE_TIME, slower) * (measured - self.course)
            self._error += (min(error, 1) - self._error) / 10
        self.center = self._seen_at = center
        self.unseen, self.jolt = 0.0, 0j

    def shift(self, offset: complex) -> None:
        """Move the box on its object. That says nothing about velocity."""
        self.center += offset
        self._seen_at += offset

    def resize(self, box: Box, share: float) -> None:
        """Go a share of the way to that box's size."""
        self.width *= (box.width / self.width) ** share
        self.height *= (box.height / self.height) ** share

    def _rate(self, time: float, slower: float) -> float:
        """A plain mean while the filter is young."""
        return max(
            1 - math.exp(-self.unseen / (time + slower)),
            self.unseen / (self.age + self._guessed_for + slower),
        )


def _fading(time: float, decay: float) -> float:
    """The way covered at a speed that starts at 1 and decays."""
    return decay * (1 - math.exp(-time / decay))
