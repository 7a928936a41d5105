"""Frames in, in the order that they arrive; pairs out. The same live and offline."""

from __future__ import annotations

import dataclasses
from collections import deque

from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.timing.clock import Clock, ClockSettings
from rgbt_tracking.rig.timing.matching import Matcher, Paired
from rgbt_tracking.rig.timing.timeline import Timeline
from rgbt_tracking.rig.timing.traffic import Traffic

FRAMES_TO_CONFIRM_A_JUMP = 3


class Pairer:
    """Pairs the two cameras' frames.

    Call `next` until it gives None. For a reader that falls behind, the newest pairs win.
    """

    def __init__(
        self, settings: ClockSettings | None = None, registration: Registration | None = None
    ) -> None:
        self._settings = settings or ClockSettings()
        self._registration = registration
        self.traffic = (Traffic(), Traffic())
        self.dropped = 0
        self.jumps = self.steps = 0  # of the stamps: back, and forward
        self._begin()
        self._from_the_past: list[Frame] = []  # late frames, or the first after a jump back
        self._due: deque[Paired] = deque()
        self._read = 0  # since pairs last fell due
        self._last_stamp: float | None = None

    @property
    def clock(self) -> Clock:
        return self.matcher.clock

    @property
    def offset(self) -> float:
        """How many seconds the thermal stamps are ahead of the colour stamps."""
        color, thermal = self._timelines
        return self.clock.offset + (thermal.stepped_ns - color.stepped_ns) / 1e9

    def configure(self, settings: ClockSettings) -> None:
        self._settings = settings
        self.matcher = Matcher(Clock(settings, self._registration))

    def time_of(self, camera: Camera, stamp_ns: int) -> float:
        """The moment of `camera`'s image with this stamp, as `Pair.stamp` counts."""
        offset_ns = self.clock.offset_ns if camera == Camera.THERMAL else 0
        return (self._timelines[camera].time_of(stamp_ns) - offset_ns) / 1e9

    def add(self, frame: Frame) -> None:
        self.traffic[frame.camera].count(frame)
        self._offer(self._match(frame))

    def add_matched(self, color: Frame, thermal: Frame) -> None:
        """Take two frames that message_filters has paired."""
        self.traffic[color.camera].count(color)
        self.traffic[thermal.camera].count(thermal)
        time_ns = self._follow(color)
        self._follow(thermal)
        self._offer([Paired.of(color, time_ns, thermal, color.stamp_ns - thermal.stamp_ns)])

    def flush(self) -> None:
        """Stop waiting for the other camera: the recording has ended, or nothing is arriving."""
        self._offer(self._flushed())

    def next(self) -> Paired | None:
        if not self._due:
            return None
        paired = self._due.popleft()
        self._read += 1
        jumped_back = self._last_stamp is not None and paired.pair.stamp <= self._last_stamp
        self._last_stamp = paired.pair.stamp
        return dataclasses.replace(paired, jumped_back=True) if jumped_back else paired

    def _begin(self) -> None:
        self.matcher = Matcher(Clock(self._settings, self._registration))
        self._timelines = (Timeline(), Timeline())
        self._stepped_ns = 0  # of the colour camera's clock, as far as is known

    def _follow(self, frame: Frame) -> int:
        """The frame's time. A silent colour camera is taken to step with the thermal one."""
        own, other = self._timelines[frame.camera], self._timelines[1 - frame.camera]
        step_ns = own.follow(frame.stamp_ns, frame.received, other)
        is_news = bool(step_ns) and own.stepped_ns != other.stepped_ns
        self.steps += is_news
        if frame.camera == Camera.COLOR:
            self._stepped_ns = own.stepped_ns
        elif is_news:
            self._stepped_ns += step_ns
        return own.time_of(frame.stamp_ns)

    def _stamped(self, paired: Paired) -> Paired:
        """Outputs carry the colour camera's stamps, steps and all."""
        if paired.driver == Camera.COLOR:
            return paired
        stepped_ns = self._stepped_ns
        if color := paired.frames[Camera.COLOR]:
            stepped_ns = color.stamp_ns - self._timelines[Camera.COLOR].time_of(color.stamp_ns)
        return dataclasses.replace(paired, stamp_ns=paired.stamp_ns + stepped_ns)

    def _offer(self, due: list[Paired]) -> None:
        if not due:
            return
        if self._read <= len(due):  # the reader is not gaining on what is left
            self.dropped += len(self._due)
            self._due.clear()
        self._due += due
        self._read = 0

    def _flushed(self) -> list[Paired]:
        return list(map(self._stamped, self.matcher.flush()))

    def _match(self, frame: Frame) -> list[Paired]:
        stream = self.matcher.streams[frame.camera]
        timed = stream.timed(frame, self._follow(frame))
        if not stream.frames or timed.time_ns > stream.newest.time_ns:
            self._discard_late(frame)
            return list(map(self._stamped, self.matcher.add(timed)))
        run = [old for old in self._from_the_past if old.camera == frame.camera]
        if run and frame.stamp_ns <= run[-1].stamp_ns:
            self._discard_late(frame)
            run = []
        self._from_the_past.append(frame)
        if len(run) + 1 < FRAMES_TO_CONFIRM_A_JUMP:
            return []
        self.jumps += 1
        waiting = self._flushed()
        self._begin()
        replay, self._from_the_past = self._from_the_past, []
        return waiting + [paired for old in replay for paired in self._match(old)]

    def _discard_late(self, frame: Frame) -> None:
        """This camera's frames from the past were only late."""
        kept = [old for old in self._from_the_past if old.camera != frame.camera]
        self.traffic[frame.camera].out_of_order += len(self._from_the_past) - len(kept)
        self._from_the_past = kept
