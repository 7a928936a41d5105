"""A ground station's commands to start and stop tracking, carried out in their order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from rgbt_tracking.box import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.mavlink.command import Command
from rgbt_tracking.mavlink.dialect import mav
from rgbt_tracking.mavlink.outbox import Outbox
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.tracking.track import State

POINT, RECTANGLE = mav.MAV_CMD_CAMERA_TRACK_POINT, mav.MAV_CMD_CAMERA_TRACK_RECTANGLE
STOP = mav.MAV_CMD_CAMERA_STOP_TRACKING
PROMPT = 0.02  # s after which the next tick says that a command is in progress
REMINDER = 0.3  # s; MAVSDK gives a command up after 0.5
PATIENCE = 5.0  # s for the tracker's answer
REPEATS = 4.0  # s for which a sender that missed the acknowledgement may try again
MOST_WAITING = 4

Place = Box | tuple[float, float]  # from 0 to 1 across the picture


class Tracker(Protocol):
    """The tracker's services. An answer comes later, or never."""

    @property
    def is_ready(self) -> bool: ...

    def start(self, place: Place, stamp_ns: int, done: Callable[[int, str], None]) -> None:
        """Start a new primary. `done` gets its id, or 0 and the reason."""

    def stop(self, track_id: int, done: Callable[[], None] = ...) -> None: ...


@dataclass
class _Job:
    command: Command
    place: Place | None  # None stops
    stamp_ns: int
    came: float
    reminder: float


class TrackCommands:
    """Carries out a ground station's commands to start and stop tracking, in order.

    A ground station has one target, so each start replaces its last. A refusal loses nothing.
    """

    def __init__(self, outbox: Outbox, tracker: Tracker) -> None:
        self._outbox, self._tracker = outbox, tracker
        self._jobs: deque[_Job] = deque()  # the first is with the tracker
        self._accepted: deque[_Job] = deque(maxlen=MOST_WAITING)
        self._picture = Picture()
        self._started = 0  # the ground station's target

    def see(self, picture: Picture) -> None:
        before, self._picture = self._picture, picture
        if before.primary_id == self._started and before.state != picture.state == State.LOST:
            self._accepted.clear()  # the same command is now meant anew
        if self._started in before.ids and self._started not in picture.ids:
            self._started = 0  # a tracker that restarts gives its ids out again

    def take(self, command: Command, stamp_ns: int, now: float) -> None:
        """`stamp_ns` names the frame that its sender saw."""
        if self._jobs and self._jobs[-1].command == command:
            self._outbox.acknowledge(command, mav.MAV_RESULT_IN_PROGRESS)
        elif self._was_accepted(command, now):
            self._outbox.acknowledge(command, mav.MAV_RESULT_ACCEPTED)
        elif len(self._jobs) == MOST_WAITING:
            self._outbox.acknowledge(command, mav.MAV_RESULT_TEMPORARILY_REJECTED)
        else:
            try:
                self._jobs.append(_Job(command, _place(command), stamp_ns, now, now + PROMPT))
            except InputError as error:
                self._answer(command, mav.MAV_RESULT_DENIED, str(error))
                return
            if len(self._jobs) == 1:
                self._begin(self._jobs[0])

    def tick(self, now: float) -> None:
        if self._jobs and now - self._jobs[0].came > PATIENCE:
            self._finish(self._jobs[0], mav.MAV_RESULT_FAILED, "the tracker did not answer")
        for job in self._jobs:
            if now >= job.reminder:
                job.reminder = now + REMINDER
                self._outbox.acknowledge(job.command, mav.MAV_RESULT_IN_PROGRESS)

    def _was_accepted(self, command: Command, now: float) -> bool:
        """A repeat must not start again: the gimbal has turned, and the box is elsewhere now."""
        if command.id == STOP:  # it may be a new one whose first try was lost, and stopping is safe
            return False
        recent = [job.command for job in self._accepted if now - job.came < REPEATS]
        if command.is_retry:
            return command in recent
        # Not every sender marks its retries.
        return not self._jobs and command in recent[-1:]

    def _begin(self, job: _Job) -> None:
        if not self._tracker.is_ready:
            self._finish(job, mav.MAV_RESULT_TEMPORARILY_REJECTED, "tracker_node is not running")
        elif job.place is not None:
            self._tracker.start(job.place, job.stamp_ns, partial(self._on_start, job))
        else:
            # The ground station shows the primary, whoever started it.
            ids, self._started = sorted({self._started, self._picture.primary_id} - {0}), 0
            accept = partial(self._finish, job, mav.MAV_RESULT_ACCEPTED)
            for track_id in ids[1:]:
                self._tracker.stop(track_id)
            if ids:
                self._tracker.stop(ids[0], accept)
            else:
                accept()

    def _on_start(self, job: _Job, track_id: int, refusal: str) -> None:
        if not track_id:
            self._finish(job, mav.MAV_RESULT_DENIED, refusal)
        elif not self._is_current(job):  # the pilot was told that it failed
            self._tracker.stop(track_id)
        else:
            replaced, self._started = self._started, track_id
            if replaced not in (0, track_id):
                self._tracker.stop(replaced)
            self._finish(job, mav.MAV_RESULT_ACCEPTED)

    def _is_current(self, job: _Job) -> bool:
        return bool(self._jobs) and self._jobs[0] is job

    def _finish(self, job: _Job, result: int, reason: str = "") -> None:
        if not self._is_current(job):
            return
        self._jobs.popleft()
        self._answer(job.command, result, reason)
        if result == mav.MAV_RESULT_ACCEPTED:
            self._accepted.append(job)
        if self._jobs:
            self._begin(self._jobs[0])

    def _answer(self, command: Command, result: int, reason: str) -> None:
        self._outbox.acknowledge(command, result)
        if reason:
            verb = "stop" if command.id == STOP else "track"
            self._outbox.warn_pilot(f"Can't {verb}: {reason}")


def _place(command: Command) -> Place | None:
    """A point's radius goes unused, as the tracker finds the size of what lies there."""
    if command.id == STOP:
        return None
    numbers = command.parameters[: 2 if command.id == POINT else 4]
    if not all(0 <= number <= 1 for number in numbers):
        raise InputError(f"{', '.join(f'{each:.3g}' for each in numbers)} is not on the picture")
    left, top, *far_corner = numbers
    if not far_corner:
        return left, top
    right, bottom = far_corner
    if right <= left or bottom <= top:
        raise InputError("a box is left, top, right, bottom")
    return Box(left, top, right - left, bottom - top)
