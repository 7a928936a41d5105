"""Text files with a row of numbers per frame: labels, tags and trackers' results."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError

Boxes = NDArray[np.float64]  # x, y, w, h along the last axis

BOX_HEADERS = (["x", "y", "w", "h"], ["x", "y", "width", "height"])
_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_DECIMAL_COMMA = re.compile(r"\d,\d+[;\t]|[;\t]-?\d+,\d")
_LARGEST = 1e9


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def split_fields(line: str) -> list[str]:
    """Commas, semicolons, tabs and spaces all separate. Quotes and brackets are dropped."""
    return [field.strip("\"'") for field in _SEPARATOR.split(line.strip().strip("[]() ,;\t"))]


def read_rows(
    path: Path, widths: tuple[int, ...], headers: Sequence[list[str]] = BOX_HEADERS
) -> NDArray[np.float64]:
    """The file's rows, all of one of these widths. `nan` is kept."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = split_fields(line)
        if not any(fields) or fields[0] == "#":
            continue
        if not rows and [field.lower() for field in fields] in headers:
            continue
        try:
            row = [float(field) for field in fields]
        except ValueError:
            row = []
        if len(row) not in widths or any(abs(value) > _LARGEST for value in row):
            wanted = " or ".join(map(str, widths))
            problem = f"{path}, line {number}: expected {wanted} numbers, not {line[:60]!r}"
            if _DECIMAL_COMMA.search(line):
                problem += "; write decimals with a point"
            elif not rows and not row and len(headers[0]) in widths:
                problem += f"; a header must read {','.join(headers[0])}"
            raise InputError(problem)
        widths = (len(row),)
        rows.append(row)
    if not rows:
        raise InputError(f"{path} is empty")
    return np.array(rows)


def read_boxes(path: Path, corners: bool = False) -> Boxes:
    """`x y w h` rows, or with `corners`, `x1 y1 x2 y2` rows."""
    boxes = read_rows(path, (4,))
    if corners:
        boxes[:, 2:] -= boxes[:, :2]
    return boxes


def labelled(labels: Boxes) -> NDArray[np.bool_]:
    """Which rows say something: a box, or that the target is absent."""
    return np.asarray(np.isfinite(labels).all(axis=-1))


def present(labels: Boxes) -> NDArray[np.bool_]:
    return np.asarray(labelled(labels) & (labels[..., 2:] > 0).all(axis=-1))
