"""How each data set is scored. The quirks are the field's toolkit's, so that figures compare."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.recordings.clips import layouts


@dataclass(frozen=True)
class Convention:
    pixels: float = 20  # the centre error at which precision is quoted
    strictly_under: bool = False  # an error of exactly `pixels` misses
    pooled: bool = False  # average over all frames, not over sequences
    states_by_run: bool = False  # each run weighs the same in the shares of TRACKING
    trapezoid: bool = False  # success is the curve's area, not the mean of its 21 points
    whole_pixels: bool = True  # boxes are rounded
    counts_absent: bool = True  # a frame without the target is a miss, rather than left out
    first_is_truth: bool = False  # the first box is replaced by its label
    # A box without area repeats the one before it, and a label that touches the top or left edge
    # is a miss for success but a hit for precision.
    lasher_rules: bool = False


CONVENTIONS = {
    layouts.CLIP: Convention(whole_pixels=False, counts_absent=False),
    layouts.CROWD: Convention(whole_pixels=False, counts_absent=False, states_by_run=True),
    layouts.GTOT: Convention(pixels=5, strictly_under=True, pooled=True, trapezoid=True),
    layouts.RGBT234: Convention(),
    layouts.RGBT210: Convention(first_is_truth=True),
    layouts.LASHER: Convention(first_is_truth=True, lasher_rules=True),
    layouts.VTUAV: Convention(),
    layouts.OTB: Convention(first_is_truth=True),
    layouts.ANTI_UAV: Convention(whole_pixels=False, counts_absent=False),
}
