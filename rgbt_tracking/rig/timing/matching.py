"""Which frames belong together, while time only rises."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.rig.timing.clock import Clock
from rgbt_tracking.rig.timing.stream import Stream, Timed
from rgbt_tracking.rig.timing.traffic import PERIODS

GRACE_NS = 500 * 10**6  # how long the first camera waits for the second to start
DOUBT_NS = 1700 * 10**6  # how long the first pair waits for a doubtful clock to be measured
SILENCE_NS = 250 * 10**6
MAX_LAG_NS = 1200 * 10**6
SAME_MOMENT_NS = 2 * 10**6


@dataclass(frozen=True)
class Paired:
    """A pair to track. `stamp_ns` is the output's, and `frames` are indexed by `Camera`.

    `pair.stamp` is elapsed time: it leaves out the steps that the cameras' clocks have made.
    """

    pair: Pair
    stamp_ns: int
    frames: tuple[Frame | None, Frame | None]
    jumped_back: bool = False
    driver: Camera = Camera.COLOR

    @classmethod
    def of(cls, driver: Frame, time_ns: int, other: Frame | None, lag_ns: int = 0) -> Paired:
        image, stamp, lag = other.image if other else None, time_ns / 1e9, lag_ns / 1e9
        if driver.camera == Camera.COLOR:
            return cls(Pair(driver.image, image, stamp, 0.0, lag), driver.stamp_ns, (driver, other))
        pair = Pair(image, driver.image, stamp, lag, 0.0)
        return cls(pair, max(time_ns, 0), (other, driver), driver=Camera.THERMAL)


class Matcher:
    """Gives each frame of the faster camera the nearest frame of the other.

    Each camera's stamps time the other's silence, so the result depends on the order in which
    frames arrive and not on how fast they are played.
    """

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.streams = (Stream(), Stream())
        self.driver = Camera.COLOR
        self._faster = Camera.COLOR
        self._dissent = 0
        self._starting = True
        self._done_ns: int | None = None  # the last output's time, on the colour clock
        self._previous: Timed | None = None  # the frame that drove it
        self._behind_ns = 0  # how far the other camera's last frame trailed the driver's on arrival

    def add(self, timed: Timed) -> list[Paired]:
        """The pairs that this frame makes due."""
        camera = timed.frame.camera
        stream, other = self.streams[camera], self.streams[1 - camera]
        other.quiet_ns += stream.append(timed)
        self.clock.observe(timed, stream.unstamped or other.unstamped)
        self._follow_clock()
        if self._starting and self._worth_waiting(stream, other):
            return []
        self._starting = False
        self._choose_driver()
        if camera != self.driver:
            self._behind_ns = self._time(other.newest) - self._time(timed)
        return self._due(patient=True)

    def flush(self) -> list[Paired]:
        """The pairs that were waiting for a frame of the other camera."""
        if not any(stream.frames for stream in self.streams):
            return []
        self._starting = False
        self._choose_driver()
        return self._due(patient=False)

    def silent(self, camera: int) -> bool:
        stream = self.streams[camera]
        patience_ns = max(SILENCE_NS, PERIODS * (stream.period_ns or SILENCE_NS))
        return not stream.frames or stream.quiet_ns > patience_ns

    def _follow_clock(self) -> None:
        """Outputs wait out a small correction, so that their time rises, but not a large one."""
        if self._previous and self._done_ns is not None:
            corrected_ns = self._time(self._previous)
            if corrected_ns < self._done_ns - MAX_LAG_NS:
                self._done_ns = corrected_ns

    def _worth_waiting(self, stream: Stream, other: Stream) -> bool:
        """A target is learnt from the first pair, so it should hold both cameras, at one moment."""
        if stream.full:
            return False
        if not other.frames:
            return other.quiet_ns < GRACE_NS
        return self.clock.in_doubt and stream.newest.time_ns - stream.frames[0].time_ns < DOUBT_NS

    def _choose_driver(self) -> None:
        color, thermal = (stream.period_ns for stream in self.streams)
        if color and thermal:
            margin = 0.9 if self._faster == Camera.THERMAL else 0.8  # so jitter can't flip it
            faster = Camera.THERMAL if thermal < margin * color else Camera.COLOR
            self._dissent = self._dissent + 1 if faster != self._faster else 0
            if self._dissent > 2:  # in lockstep, one camera's period is always a frame newer
                self._faster, self._dissent = faster, 0
        self.driver = Camera(1 - self._faster) if self.silent(self._faster) else self._faster

    def _due(self, patient: bool) -> list[Paired]:
        frames = self.streams[self.driver].frames
        due = []
        for timed in list(frames):
            time_ns = self._time(timed)
            if timed is self._previous or (self._done_ns is not None and time_ns <= self._done_ns):
                continue
            if patient and timed is frames[-1] and self._partner_is_imminent(time_ns):
                break
            due.append(self._paired(timed, time_ns))
            self._done_ns, self._previous = time_ns, timed
        if self._previous and self._previous.frame.camera == self.driver:
            self.streams[self.driver].nearest(self._previous.time_ns)
        return due

    def _partner_is_imminent(self, time_ns: int) -> bool:
        """Whether the other camera took a frame at this moment, and will deliver it next."""
        if self.silent(1 - self.driver):
            return False
        stream, other = self.streams[self.driver], self.streams[1 - self.driver]
        period_ns = stream.period_ns
        ahead_ns = time_ns - self._time(other.newest)
        if period_ns is None or ahead_ns <= SAME_MOMENT_NS or self._behind_ns > period_ns / 2:
            return False
        other_period_ns = other.period_ns or period_ns
        alike = other_period_ns < 1.5 * period_ns or other.gaps[-1] in list(stream.gaps)[-2:-1]
        if alike and abs(self._behind_ns) <= SAME_MOMENT_NS:
            return True  # in lockstep, however uneven the stamps are
        frames_ahead = max(1, round(ahead_ns / other_period_ns))
        return abs(ahead_ns - frames_ahead * other_period_ns) < period_ns / 4

    def _paired(self, timed: Timed, time_ns: int) -> Paired:
        camera = 1 - self.driver
        if not self.silent(camera):
            offset_ns = self.clock.offset_ns if camera == Camera.THERMAL else 0
            partner = self.streams[camera].nearest(time_ns + offset_ns)
            lag_ns = time_ns - self._time(partner)
            if abs(lag_ns) <= MAX_LAG_NS:
                return Paired.of(timed.frame, time_ns, partner.frame, lag_ns)
        return Paired.of(timed.frame, time_ns, None)

    def _time(self, timed: Timed) -> int:
        """On the colour camera's clock."""
        return timed.time_ns - (self.clock.offset_ns if timed.frame.camera == Camera.THERMAL else 0)
