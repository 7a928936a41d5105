"""The paths of the primary and of the robot, as GeoJSON."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from rgbt_tracking.display.style import stamp_text
from rgbt_tracking.recordings.outputs.files import whole_file
from rgbt_tracking.world.geodesy import Fix

ROBOT = 0  # no target has this id
GAP = 2.5  # s without a position, across which no line is drawn
LONGEST_LINE = 5000  # positions
_COLORS = "#d62728", "#1f77b4"  # a target's and the robot's, for viewers that take styles


class Paths:
    """Writes the primary's and the robot's paths as GeoJSON.

    Writes each stretch as it ends. With no position at all, there is no file.
    """

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path, self._stack = path, stack
        self._file: IO[str] | None = None
        self._lines: dict[int, list[tuple[float, Fix]]] = {}

    def __bool__(self) -> bool:
        return bool(self._lines)

    def add(self, owner: int, fix: Fix, seconds: float) -> None:
        if not fix.is_valid:
            return
        line = self._lines.setdefault(owner, [])
        if line:
            then, last = line[-1]
            is_apart = seconds - then > GAP or abs(fix.longitude - last.longitude) > 180
            if is_apart or len(line) == LONGEST_LINE:
                self._write(owner, line)
                line[:] = [] if is_apart else line[-1:]
        line.append((seconds, fix))

    def finish(self) -> None:
        for owner, line in self._lines.items():
            if len(line) > 1:
                self._write(owner, line)
            self._write(owner, line[-1:], ", last position")
        if self._file:
            self._file.write("\n]}\n")

    def _write(self, owner: int, line: list[tuple[float, Fix]], note: str = "") -> None:
        points = [_position(fix) for _, fix in line]
        geometry: dict[str, Any] = {"type": "LineString", "coordinates": points}
        if len(points) == 1:
            geometry = {"type": "Point", "coordinates": points[0]}
        color = _COLORS[owner == ROBOT]
        properties = {
            "name": ("robot" if owner == ROBOT else f"target {owner}") + note,
            "id": owner or None,
            "start": stamp_text(line[0][1].stamp_ns),
            "end": stamp_text(line[-1][1].stamp_ns),
            "seconds": [round(seconds, 3) for seconds, _ in line],
            "marker-color" if len(points) == 1 else "stroke": color,
        }
        opening = ",\n" if self._file else '{"type": "FeatureCollection", "features": [\n'
        if not self._file:
            draft = self._stack.enter_context(whole_file(self._path))
            self._file = self._stack.enter_context(draft.open("w"))
        feature = {"type": "Feature", "properties": properties, "geometry": geometry}
        self._file.write(opening + json.dumps(feature))


@contextmanager
def paths_writer(path: Path) -> Iterator[Paths]:
    with ExitStack() as stack:
        paths = Paths(path, stack)
        yield paths
        paths.finish()


def _position(fix: Fix) -> list[float]:
    longitude = (fix.longitude + 180) % 360 - 180
    altitude = [round(fix.altitude, 2)] if math.isfinite(fix.altitude) else []
    return [round(longitude, 8), round(fix.latitude, 8), *altitude]
