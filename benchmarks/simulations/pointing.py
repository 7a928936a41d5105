"""A gimbal in a closed loop, and a proportional controller to compare ours with."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.guidance.gimbal import STILL, GimbalController
from rgbt_tracking.guidance.line_of_sight import aim_at
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.gimbal import (
    CAMERA_DELAY,
    SETTLED,
    SimulatedGimbal,
    angle_between,
    swing,
)
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import State

TICKS = 300  # a second
EPOCH = 1000.0  # the stamps' clock at the start
NOISE = math.radians(0.15)  # about 1.5 px at 640x480
GAINS = np.arange(1.0, 12.1, 0.5)

Path = Callable[[float], Angles]
Sensor = Callable[[float, Angles], tuple[State, Bearing | None]]


@dataclass(frozen=True)
class Trial:
    path: Path = swing
    frame_rate: float = 30.0
    delay: float = CAMERA_DELAY
    stamp_error: float = 0.0  # how much later than the exposure the stamps are
    lag: float = 0.05
    seconds: float = 18.0


class Proportional(GimbalController):
    """The newest bearing times a gain, with no rate limit."""

    def __init__(self, gain: float) -> None:
        super().__init__()
        self._gain, self._rates = gain, STILL

    def observe_target(
        self, stamp: float, target_id: int, state: State, bearing: Bearing | None, now: float
    ) -> None:
        angles = (bearing.azimuth, bearing.elevation) if bearing else STILL
        self._rates = self._gain * angles[0], self._gain * angles[1]

    def command(self, now: float) -> Angles:
        return self._rates


def noisy_truth(path: Path) -> Sensor:
    random = np.random.default_rng(0)

    def sense(seconds: float, view: Angles) -> tuple[State, Bearing | None]:
        azimuth, elevation = path(seconds)
        seen = aim_at(Bearing(azimuth - view[0], elevation), (0.0, -view[1]))
        return State.TRACKING, Bearing(*random.normal(seen, NOISE))

    return sense


def tracked_images(path: Path) -> Sensor:
    scene = Scene(path=path, story=False)
    pipeline = Pipeline(PipelineSettings(initial_box=scene.box(0), field_of_view=FIELD_OF_VIEW))

    def sense(seconds: float, view: Angles) -> tuple[State, Bearing | None]:
        images, stamp_ns = scene.pair(seconds, view).images, round((EPOCH + seconds) * 1e9)
        pipeline.add_matched(*(Frame(c, images[c], stamp_ns, seconds) for c in Camera))
        target = pipeline.step().primary
        return target.track.state, target.bearing

    return sense


def pointing_error(
    controller: GimbalController, trial: Trial, sensor: Callable[[Path], Sensor] = noisy_truth
) -> float:
    """RMS, in degrees. Joint states and commands run at 50 Hz."""
    gimbal, sense = SimulatedGimbal(trial.lag), sensor(trial.path)
    on_their_way: deque[tuple[float, State, Bearing | None]] = deque()
    errors = []
    for tick in range(round(trial.seconds * TICKS)):
        now = tick / TICKS
        view = gimbal.advance(now)
        if tick % 6 == 0:
            controller.observe_joints(EPOCH + now, view, now)
        if tick % round(TICKS / trial.frame_rate) == 0:
            on_their_way.append((now, *sense(now, view)))
        while on_their_way and on_their_way[0][0] + trial.delay <= now:
            taken, state, bearing = on_their_way.popleft()
            controller.observe_target(EPOCH + taken + trial.stamp_error, 1, state, bearing, now)
        if tick % 6 == 3:
            gimbal.command(controller.command(now), now)
            errors += [angle_between(view, trial.path(now))] if now > SETTLED else []
    return float(np.sqrt(np.mean(np.square(errors))))


def best_proportional(trial: Trial) -> tuple[float, float]:
    """Its error, and its gain."""
    return min((pointing_error(Proportional(gain), trial), gain) for gain in GAINS)


def quick_swing(seconds: float) -> Angles:
    return math.radians(15) * math.sin(2 * seconds), 0.0


def zigzag(seconds: float) -> Angles:
    """30 degrees a second, reversing at once."""
    return math.radians(40) * 2 / math.pi * math.asin(math.sin(3 * math.pi / 8 * seconds)), 0.0


TRIALS = {
    "40 degree swing": Trial(),
    "15 degree swing": Trial(quick_swing),
    "40 degree zigzag": Trial(zigzag),
    "9 Hz camera": Trial(frame_rate=9),
    "250 ms of delay": Trial(delay=0.25),
    "gimbal lags 150 ms": Trial(lag=0.15),
    "stamps 50 ms late": Trial(stamp_error=0.05),
    "stamps 100 ms late": Trial(stamp_error=0.1),
    "stamps 50 ms early": Trial(stamp_error=-0.05),
}
