"""Peaks of score maps."""

from __future__ import annotations

from rgbt_tracking.rig.pair import Image


def highest(scores: Image) -> tuple[int, int]:
    """Row and column."""
    return divmod(int(scores.argmax()), scores.shape[1])


def refined(scores: Image, row: int, column: int) -> tuple[float, float]:
    """The peak's row and column between cells, from a parabola along each axis."""
    return row + _vertex(scores[:, column], row), column + _vertex(scores[row], column)


def _vertex(line: Image, index: int) -> float:
    if not 0 < index < len(line) - 1:
        return 0.0
    before, peak, after = line[index - 1 : index + 2].tolist()
    curvature = 2 * peak - before - after
    return min(max(0.5 * (after - before) / curvature, -1.0), 1.0) if curvature > 1e-9 else 0.0
