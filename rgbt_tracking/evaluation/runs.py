"""Runs the tracker over clips: one pass from a labelled box, with no restarts."""

from __future__ import annotations

import itertools
import logging
import multiprocessing
import signal
import time
from collections import defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from dataclasses import dataclass

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.dataset import LabelledClip
from rgbt_tracking.evaluation.episode import Episode, Outcome
from rgbt_tracking.recordings.clips.labels import present
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MultiTracker

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Run(Episode):
    """An episode that plays evenly spaced frames as they were recorded."""

    frames: range
    plain: bool = True  # forward through every frame from the first box, as the field runs it


def plan_runs(
    source: LabelledClip,
    starts: int = 1,
    backward: bool = False,
    steps: Sequence[int] = (1,),
    limit: int | None = None,
) -> list[Run]:
    """Every combination of start, direction and step. Starts are spread over the labels.

    With a `limit`, only that many of the first frames of the source's span are used.
    """
    span = source.span[:limit]
    boxed = [each for each in np.flatnonzero(present(source.start_labels)).tolist() if each in span]
    if not boxed:
        return []
    ranges = []
    for step, sign, start in itertools.product(steps, (1, -1)[: 1 + backward], range(starts)):
        first = boxed[::sign][start * len(boxed) // starts]
        ranges.append(range(first, span.stop if sign > 0 else span.start - 1, sign * step))
    return [
        Run(
            source,
            "run",
            frames,
            stamps=source.clip.stamps(frames),
            truths=source.labels[:, frames],
            first_box=source.start_labels[frames[0]],
            plain=frames == range(boxed[0], span.stop),
        )
        for frames in dict.fromkeys(ranges)
    ]


def track(run: Episode, settings: TrackerSettings) -> Outcome:
    """Start a tracker on the first box, and update it on every later frame."""
    cv2.setNumThreads(1)
    tracker = MultiTracker(settings=run.source.clip.fit(settings))
    box = run.first_box
    boxes, tracking = np.tile(box, (len(run.frames), 1)), np.zeros(len(run.frames), bool)
    seconds = 0.0
    for index, pair in enumerate(run.pairs()):
        began = time.thread_time()
        try:
            found = tracker.update(pair)[0] if index else tracker.start(pair, box)
        except InputError as error:  # one clip should not cost a whole data set's run
            log.warning("%s fails from frame %d: %s", run.source.name, run.frames[index], error)
            break
        seconds += time.thread_time() - began
        boxes[index], tracking[index] = found.box, found.state == State.TRACKING
    return Outcome(boxes, tracking, seconds)


def track_all(
    runs: Sequence[Episode], settings: TrackerSettings, jobs: int
) -> Generator[tuple[int, Outcome], None, None]:
    """Each run's index and outcome, as they finish."""
    order = _longest_first(runs)
    if min(jobs, len(runs)) == 1:
        yield from ((index, track(runs[index], settings)) for index in order)
        return
    others = set(multiprocessing.active_children())
    # Forking a process in which OpenCV has started threads can deadlock.
    with ProcessPoolExecutor(min(jobs, len(runs)), multiprocessing.get_context("spawn")) as pool:
        try:
            # Workers inherit this mask, so Ctrl-C is for us alone to answer.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                futures = {pool.submit(track, runs[each], settings): each for each in order}
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise OSError("a worker died, perhaps short of memory; try fewer --jobs") from None
            raise


def _longest_first(runs: Sequence[Episode]) -> list[int]:
    """A clip's passes stay together, so that a process decodes a shared one only once."""
    by_clip = defaultdict(list)
    for index in sorted(range(len(runs)), key=lambda index: -len(runs[index].frames)):
        by_clip[runs[index].source.playback].append(index)
    return list(itertools.chain(*by_clip.values()))
