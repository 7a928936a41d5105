"""Text files of numbers, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.errors import InputError

# Each column's usual heading, and a pattern for those that mean it, in bare lower case.
Headings = Mapping[str, str]
_Split = Callable[[str], list[str]]

_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_REMARK = re.compile(r"\s*(#(\s|$)|```|sep=.$)")  # but not a spreadsheet's #N/A
_LARGEST = 1e9
_MOST_TITLE_ROWS = 20


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def split_fields(line: str) -> list[str]:
    """Commas, semicolons, tabs and spaces all separate. Quotes and brackets are dropped."""
    return [field.strip("\"'") for field in _SEPARATOR.split(line.strip().strip("[]() ,;\t"))]


def read_rows(
    path: Path, widths: tuple[int, ...], headings: Headings | None = None, text: str | None = None
) -> NDArray[np.float64]:
    """The file's rows, all of one of these widths. `nan` is kept.

    With a row of `headings`, the columns come in their order, and the file may have others.
    """
    lines = [
        (number, line)
        for number, line in enumerate((read_text(path) if text is None else text).splitlines(), 1)
        if line.strip(' \t,;"\xa0')
    ]
    split, columns, skipped = _header(path, [line for _, line in lines], headings or {})
    lines = [each for each in lines[skipped:] if not _REMARK.match(each[1])]
    if not lines:
        raise InputError(f"{path} is empty")
    split = split or _splitter([line for _, line in lines[:50]], widths)
    rows: list[list[float | None]] = []
    cells: list[str] = []
    for number, line in lines:
        fields = split(line)
        if columns:
            fields = [fields[each] if each < len(fields) else "" for each in columns]
        elif len(fields) == 1:  # a row that was added by hand, with other separators
            fields = split_fields(line)
        row = [_number(field) for field in fields]
        if len(row) not in widths or any(value is None or abs(value) > _LARGEST for value in row):
            wanted = " or ".join(map(str, widths))
            problem = f"{path}, line {number}: expected {wanted} numbers, not {line[:60]!r}"
            if headings and not (rows or skipped) and None in row:
                problem += f"; a header must name {','.join(headings)}"
            raise InputError(problem)
        widths = (len(row),)
        rows.append(row)
        cells += fields if "," in line else [each for each in fields if "." in each][:1]
    _check_decimals(path, cells)
    return np.array(rows, np.float64)


def _by(delimiter: str) -> _Split:
    def split(line: str) -> list[str]:
        try:
            fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return []
        return [field.strip() for field in fields]

    return split


_SPLITS: list[_Split] = [_by("\t"), _by(";"), _by(","), _by("|"), str.split, split_fields]


def _header(
    path: Path, lines: Sequence[str], headings: Headings
) -> tuple[_Split | None, list[int], int]:
    """How the file is split, where each column is, and how many lines lie above the numbers."""
    for count, line in enumerate(lines[:_MOST_TITLE_ROWS] if headings else (), 1):
        for split in _SPLITS:
            names = [_bare(field) for field in split(line.lstrip("# "))]
            found = [
                [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]
                for pattern in headings.values()
            ]
            if all(found):
                if twice := [name for name, each in zip(headings, found) if len(each) > 1]:
                    raise InputError(f"{path} has two columns that could be {twice[0]}")
                columns = [each[0] for each in found]
                # A script may write its header with other separators than its rows.
                is_plain = columns == list(range(len(names)))
                return (None, [], count) if is_plain else (split, columns, count)
    return None, [], 0


def _bare(heading: str) -> str:
    """Without its unit, its case and whatever lies between its words."""
    return re.sub(r"\(.*\)|\[.*\]|[ _](px|pixels?)$|[^a-z0-9]", "", heading.lower())


def _splitter(lines: Sequence[str], widths: tuple[int, ...]) -> _Split:
    """The way of splitting that makes rows of numbers of the most lines.

    Where semicolons, tabs, spaces or quotes set the numbers apart, a comma is a decimal one.
    """

    def trimmed(split: _Split) -> _Split:
        return lambda line: split(line.strip(" \t,;"))

    def fitting_lines(split: _Split) -> int:
        rows = map(split, lines)
        return sum(len(row) in widths and None not in map(_number, row) for row in rows)

    return max(map(trimmed, _SPLITS), key=fitting_lines) if min(widths) > 1 else split_fields


def _number(field: str) -> float | None:
    if field.endswith(",") or "_" in field:
        return None
    try:
        return float(field.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None


def _check_decimals(path: Path, cells: Sequence[str]) -> None:
    commas = [cell for cell in cells if "," in cell]
    if commas and (any("." in cell for cell in cells) or all(map(_THOUSANDS.fullmatch, commas))):
        raise InputError(
            f"{path}: the comma in {commas[0]} could mark decimals or thousands; "
            "write decimals with a point, and no thousands"
        )
