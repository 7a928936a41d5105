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


def around(row: int, column: int, radius: int) -> tuple[slice, slice]:
    """The square of cells around one, cut off at the map's edges."""
    rows = slice(max(row - radius, 0), max(row + radius + 1, 0))
    return rows, slice(max(column - radius, 0), max(column + radius + 1, 0))


def highest_elsewhere(scores: Image, row: int, column: int, radius: int) -> tuple[int, int]:
    """The highest cell that is over `radius` cells from this one."""
    rest = scores.copy()
    rest[around(row, column, radius)] = -1e9
    return highest(rest)
