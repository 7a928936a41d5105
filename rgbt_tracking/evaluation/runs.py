"""Runs the tracker over clips: one pass from a labelled box, with no restarts."""

from __future__ import annotations

import itertools
import logging
import multiprocessing
import signal
import time
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from dataclasses import dataclass

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.dataset import LabelledClip
from rgbt_tracking.evaluation.metrics import Flags
from rgbt_tracking.recordings.labels import Boxes, present
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.tracking.track import State
from rgbt_tracking.tracking.tracker import MultiTracker

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    source: LabelledClip
    frames: range
    plain: bool = True  # forward through every frame from the first box, as the field runs it


@dataclass(frozen=True)
class Outcome:
    """A tracker's answer for each of a run's frames. Result files have boxes alone."""

    boxes: Boxes
    tracking: Flags | None = None
    cpu_seconds: float | None = None


def plan_runs(
    source: LabelledClip, starts: int = 1, backward: bool = False, steps: Sequence[int] = (1,)
) -> list[Run]:
    """Every combination of start, direction and step. Starts are spread over the labels."""
    boxed = np.flatnonzero(present(source.start_labels)).tolist()
    count = len(source.clip)
    ranges = []
    for step, sign, start in itertools.product(steps, (1, -1)[: 1 + backward], range(starts)):
        first = boxed[::sign][start * len(boxed) // starts]
        ranges.append(range(first, count if sign > 0 else -1, sign * step))
    return [Run(source, each, each == range(boxed[0], count)) for each in dict.fromkeys(ranges)]


def track(run: Run, settings: TrackerSettings) -> Outcome:
    cv2.setNumThreads(1)
    tracker = MultiTracker(settings=run.source.clip.fit(settings))
    box = run.source.start_labels[run.frames[0]]
    boxes, tracking = np.tile(box, (len(run.frames), 1)), np.zeros(len(run.frames), bool)
    seconds = 0.0
    for index, pair in enumerate(run.source.clip.pairs(run.frames)):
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
    runs: Sequence[Run], settings: TrackerSettings, jobs: int
) -> Generator[tuple[int, Outcome], None, None]:
    """Each run's index and outcome, as they finish."""
    if min(jobs, len(runs)) == 1:
        yield from ((index, track(run, settings)) for index, run in enumerate(runs))
        return
    others = set(multiprocessing.active_children())
    # Forking a process in which OpenCV has started threads can deadlock.
    with ProcessPoolExecutor(min(jobs, len(runs)), multiprocessing.get_context("spawn")) as pool:
        try:
            # Workers inherit this mask, so Ctrl-C is for us alone to answer.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                longest_first = sorted(range(len(runs)), key=lambda index: -len(runs[index].frames))
                futures = {pool.submit(track, runs[each], settings): each for each in longest_first}
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise OSError("a worker died, perhaps short of memory; try fewer --jobs") from None
            raise
