"""Which of a detector's boxes is the person in front of the robot."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Size

LEAST_SCORE = 0.5
WIDEST = 0.3  # of the image's width, from its middle
TIE = 0.85  # of the first's prominence
SAME_PERSON = 0.6  # IoU


def box_in_front(rows: NDArray[np.float64], size: Size) -> Box:
    """The tallest, and so nearest, about the middle. Rows are x, y, width, height and score."""
    aside = np.abs((rows[:, 0] + rows[:, 2] / 2) / size[0] - 0.5)
    prominence = rows[:, 3] * (1 - aside) * ((aside <= WIDEST) & (rows[:, 4] >= LEAST_SCORE))
    if not prominence.any():
        raise InputError("the detector sees nobody in front; stand in the middle of the picture")
    box = rows[prominence.argmax(), :4]
    others = prominence[overlap(box, rows[:, :4]) < SAME_PERSON]
    if (others > TIE * prominence.max()).any():
        raise InputError("two people are equally in front; step closer than the other")
    return Box(*box.tolist())
