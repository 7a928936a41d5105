"""Tracks as CSV: a row for each frame and target."""

from __future__ import annotations

import csv
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rgbt_tracking.pipeline.report import Placement, Report
from rgbt_tracking.pipeline.track_messages import measurements
from rgbt_tracking.recordings.outputs.files import named_write_errors, whole_file

COLUMNS = (
    *("frame", "stamp", "id", "state", "x", "y", "w", "h"),
    *("confidence", "color_weight", "thermal_weight", "velocity_x", "velocity_y"),
    *("azimuth", "elevation", "azimuth_rate", "elevation_rate", "range"),
    *("color_health", "thermal_health", "world_x", "world_y", "world_z", "latitude", "longitude"),
)
_DECIMALS = 6
_DEGREE_DECIMALS = 8  # a millimetre


@contextmanager
def csv_writer(path: Path | None) -> Iterator[Callable[[Report], None]]:
    """A function that adds a report's rows, if any. With no path they go to standard output."""
    with ExitStack() as stack:
        file = sys.stdout
        if path:
            file = stack.enter_context(stack.enter_context(whole_file(path)).open("w", newline=""))
        table = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        frame = 0

        def write(report: Report) -> None:
            nonlocal frame
            if not (rows := _rows(frame, report)):
                return
            with named_write_errors(path or Path("standard output")):
                if not frame:
                    table.writeheader()
                table.writerows(rows)
            frame += 1

        yield write
        if not frame:
            table.writeheader()
        file.flush()


def _rows(frame: int, report: Report) -> list[dict[str, object]]:
    sec, nanosec = divmod(abs(report.stamp_ns), 10**9)  # a float would lose the nanoseconds
    rows: list[dict[str, object]] = []
    for target in report.targets:
        numbers = dict(zip("xywh", target.track.box, strict=True)) | measurements(target)
        rows.append(
            {
                "frame": frame,
                "stamp": f"{'-' * (report.stamp_ns < 0)}{sec}.{nanosec:09d}",
                "id": target.track.id,
                "state": target.track.state.name,
                **_cells(numbers, _DECIMALS),
                "color_health": report.health[0].name,
                "thermal_health": report.health[1].name,
                **_world_cells(target.placement),
            }
        )
    return rows


def _world_cells(placement: Placement | None) -> dict[str, object]:
    x, y, z = placement.point if placement else (math.nan,) * 3
    fix = placement.fix if placement else None
    north, east = (fix.latitude, fix.longitude) if fix else (math.nan,) * 2
    metres = _cells({"world_x": x, "world_y": y, "world_z": z}, _DECIMALS)
    return metres | _cells({"latitude": north, "longitude": east}, _DEGREE_DECIMALS)


def _cells(numbers: dict[str, float], decimals: int) -> dict[str, object]:
    return {
        name: "" if math.isnan(value) else round(float(value), decimals)
        for name, value in numbers.items()
    }
