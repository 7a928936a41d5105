"""How each frame was decided, as JSON lines: one for each frame and target."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.recordings.outputs.files import named_write_errors, whole_file
from rgbt_tracking.tracking.tracker import MultiTracker


@contextmanager
def trace_writer(path: Path, tracker: MultiTracker) -> Iterator[Callable[[Report], None]]:
    """A function to call with each report, before the tracker has gone on to the next."""
    frames = itertools.count()
    with whole_file(path) as draft, draft.open("w") as file:

        def write(report: Report) -> None:
            moment = {"frame": next(frames), "stamp_ns": report.stamp_ns}
            with named_write_errors(path):
                for track in report.tracks:
                    print(
                        json.dumps(moment | {"id": track.id} | tracker.trace(track.id)), file=file
                    )

        yield write
