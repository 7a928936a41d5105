"""The camera's turn since the last frame, where TF tells it."""

from __future__ import annotations

from typing import NamedTuple

from rgbt_tracking.rig.geometry.attitude import Attitude
from rgbt_tracking.rig.pair import Size
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint

STILL = 5e-4  # of the picture's width
AGREEING = 0.03  # of that; TF's stamps and the images' are seldom exactly in step
SIGMAS = 5.0  # of one attitude's error, which a turn has twice
BEYOND_JITTER = 7.0  # likewise; one false turn can lose a small target


class Turn(NamedTuple):
    before: Attitude
    after: Attitude
    overrules: bool = False  # whether the pictures failed to show it

    def moved(self, point: complex) -> complex:
        return self.after.point_of(self.before.direction_of(point))

    def motion_at(self, point: complex, measured: Viewpoint) -> Viewpoint:
        """The measured zoom and roll, with the shift that is exact at this point."""
        return measured._replace(origin=self.moved(point) - measured.step(point))


class TurnWatch:
    """The pictures come first, as they also show travel, and a gimbal that TF leaves out.

    TF takes over in the dark, through an outage, and in a turn that is too fast for them.
    """

    def __init__(self) -> None:
        self._attitude: Attitude | None = None
        self._was_measured = False

    def observe(self, attitude: Attitude | None, measured: Viewpoint, size: Size) -> Turn | None:
        """None if TF knows of no turn."""
        before, self._attitude = self._attitude, attitude
        # After frames with no measurement, the next spans them all.
        is_measured = measured != Viewpoint()
        is_sound, self._was_measured = is_measured and self._was_measured, is_measured
        if not (before and attitude):
            return None
        turn, middle = Turn(before, attitude), complex(*size) / 2
        moved = turn.moved(middle)
        noise, slack = attitude.error * attitude.focal[0], AGREEING * size[0]
        # Through a long lens, TF's own jitter would shake the prediction off the target.
        if abs(moved - middle) < (BEYOND_JITTER * noise if noise > slack else STILL * size[0]):
            return None
        agrees = abs(moved - measured.to_picture(middle)) < max(slack, SIGMAS * noise)
        return turn._replace(overrules=not (is_sound and agrees))
