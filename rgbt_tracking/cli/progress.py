"""A progress bar, for a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from rgbt_tracking.recordings.recording import Event, Recording
from rgbt_tracking.rig.frame import Frame


@contextmanager
def progress_bar(total: int, unit: str, shown: bool = True) -> Iterator[Callable[[int], object]]:
    """A function that advances the bar by so many units."""
    if not (shown and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False, dynamic_ncols=True) as bar:
        yield bar.update


def with_progress(recording: Recording, shown: bool = True) -> Generator[Event, None, None]:
    with progress_bar(recording.frame_count, "image", shown) as advance:
        for event in recording.events():
            advance(isinstance(event, Frame))
            yield event
