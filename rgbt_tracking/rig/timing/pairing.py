"""Frames in, in the order that they arrive; pairs out. The same live and offline."""

from __future__ import annotations

import dataclasses
from collections import deque

from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.registration import Registration
from rgbt_tracking.rig.timing.clock import Clock, ClockSettings
from rgbt_tracking.rig.timing.matching import Matcher, Paired
from rgbt_tracking.rig.timing.stream import Timed
from rgbt_tracking.rig.timing.traffic import Traffic

FRAMES_TO_CONFIRM_A_JUMP = 3


class Pairer:
    """Call `next` until it gives None. For a reader that falls behind, the newest pairs win."""

    def __init__(
        self, settings: ClockSettings | None = None, registration: Registration | None = None
    ) -> None:
        self._settings = settings or ClockSettings()
        self._registration = registration
        self.traffic = (Traffic(), Traffic())
        self.dropped = 0
        self.jumps = 0
        self.matcher = Matcher(Clock(self._settings, registration))
        self._from_the_past: list[Frame] = []  # late frames, or the first after a jump back
        self._due: deque[Paired] = deque()
        self._read = 0  # since pairs last fell due
        self._last_stamp: float | None = None

    @property
    def clock(self) -> Clock:
        return self.matcher.clock

    def add(self, frame: Frame) -> None:
        self.traffic[frame.camera].count(frame)
        self._offer(self._match(frame))

    def add_matched(self, color: Frame, thermal: Frame) -> None:
        """Take two frames that message_filters has paired."""
        self.traffic[color.camera].count(color)
        self.traffic[thermal.camera].count(thermal)
        self._offer([Paired.of(color, color.stamp_ns, thermal, color.stamp_ns - thermal.stamp_ns)])

    def flush(self) -> None:
        """Stop waiting for the other camera: the recording has ended, or nothing is arriving."""
        self._offer(self.matcher.flush())

    def next(self) -> Paired | None:
        if not self._due:
            return None
        paired = self._due.popleft()
        self._read += 1
        jumped_back = self._last_stamp is not None and paired.pair.stamp <= self._last_stamp
        self._last_stamp = paired.pair.stamp
        return dataclasses.replace(paired, jumped_back=True) if jumped_back else paired

    def _offer(self, due: list[Paired]) -> None:
        if not due:
            return
        if self._read <= len(due):  # the reader is not gaining on what is left
            self.dropped += len(self._due)
            self._due.clear()
        self._due += due
        self._read = 0

    def _match(self, frame: Frame) -> list[Paired]:
        stream = self.matcher.streams[frame.camera]
        time_ns = stream.time_of(frame)
        if not stream.frames or time_ns > stream.newest.time_ns:
            self._discard_late(frame)
            return self.matcher.add(Timed(frame, time_ns))
        run = [old for old in self._from_the_past if old.camera == frame.camera]
        if run and frame.stamp_ns <= run[-1].stamp_ns:
            self._discard_late(frame)
            run = []
        self._from_the_past.append(frame)
        if len(run) + 1 < FRAMES_TO_CONFIRM_A_JUMP:
            return []
        self.jumps += 1
        waiting = self.matcher.flush()
        self.matcher = Matcher(Clock(self._settings, self._registration))
        replay, self._from_the_past = self._from_the_past, []
        return waiting + [paired for old in replay for paired in self._match(old)]

    def _discard_late(self, frame: Frame) -> None:
        """This camera's frames from the past were only late."""
        kept = [old for old in self._from_the_past if old.camera != frame.camera]
        self.traffic[frame.camera].out_of_order += len(self._from_the_past) - len(kept)
        self._from_the_past = kept
