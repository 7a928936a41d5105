from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.rig.timing.stopwatch import Stopwatch
from rgbt_tracking.rig.timing.timeline import Timeline
from rigs import EPOCH, arriving, color_frames, paired, thermal_frames

TIMES = np.arange(90) / 30


def steps(stamps, arrivals):
    timeline = Timeline()
    found = [timeline.follow(round(s * 1e9), a) / 1e9 for s, a in zip(stamps, arrivals)]
    return list(filter(None, found))


@given(st.floats(0.7, 1e5), st.integers(0, 99))
def test_a_step_is_measured_through_jitter(step, seed):
    jitter = np.random.default_rng(seed).uniform(0, 0.004, len(TIMES))
    assert steps(TIMES + step * (TIMES > 2), TIMES + jitter) == pytest.approx([step], abs=0.04)


@given(st.floats(0, 1e4), st.floats(0.1, 10), st.integers(0, 99))
def test_an_outage_is_no_step_at_any_speed(outage, speed, seed):
    stamps = TIMES + outage * (TIMES > 2)
    jitter = np.random.default_rng(seed).uniform(0, 0.001, len(TIMES))
    assert steps(stamps, stamps / speed + jitter) == []


def test_an_outage_is_no_step_when_queued_frames_end_it():
    stamps = TIMES + 5 * (np.arange(90) >= 65)
    arrivals = np.where(np.arange(90) >= 60, np.maximum(stamps, stamps[65] - 1e-3), stamps)
    assert steps(stamps, arrivals) == []


def stepped(frames, seconds, at=1.0):
    return [replace(f, stamp_ns=f.stamp_ns + seconds * 10**9 * (f.received > at)) for f in frames]


@pytest.mark.parametrize("color_seconds", [0, 0.5, 3])
def test_a_driving_thermal_cameras_outputs_step_with_the_clock(color_seconds):
    frames = arriving(color_frames(seconds=color_seconds), thermal_frames(60))
    pairer = Pairer()
    last = paired(pairer, stepped(frames, 3600))[-1]
    assert last.stamp_ns / 1e9 - EPOCH == pytest.approx(3600 + last.frames[1].received, abs=1e-3)
    assert last.pair.stamp - EPOCH == pytest.approx(last.frames[1].received, abs=1e-3)
    assert pairer.steps == 1


def test_a_camera_that_was_silent_during_the_step_is_paired_as_before():
    thermal = [frame for frame in thermal_frames() if not 0.5 < frame.received < 2]
    pairer = Pairer()
    pairs = paired(pairer, stepped(arriving(color_frames(), thermal), 2))
    assert {each.pair.lags for each in pairs[-20:]} == {(0, 0)}
    assert all(each.frames[1] for each in pairs[-20:]) and pairer.offset == 0


def test_the_stopwatch_keeps_simulated_time_through_a_pause_and_a_loop():
    watch = Stopwatch(0.0)
    readings = [(1, None), (2, 50.0), (6, 51.0), (9, 51.0), (10, 7.0), (11, 7.5)]
    assert [watch.read(*each) for each in readings] == [1, 2, 3, 3, 3, 3.5]


def test_a_simulated_clock_that_stands_while_inputs_come_gives_way_to_real_time():
    watch = Stopwatch(0.0)
    watch.read(0, 50.0)
    watch.read(0.1, 50.0)
    watch.hear_input()
    assert watch.read(3, 50.0) == 0
    watch.hear_input()
    assert (watch.read(4, 50.0), watch.simulating) == (1, False)
    assert (watch.read(5, 50.1), watch.simulating) == (2, True)
