import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.timing.pairing import Pairer
from rgbt_tracking.rig.timing.stream import HISTORY_FRAMES
from rigs import EPOCH, arriving, color_frames, paired, thermal_frames


def stamps(things):
    return [thing.stamp_ns for thing in things]


def rising(pairs):
    return bool((np.diff([each.pair.stamp for each in pairs]) > 0).all())


@pytest.mark.parametrize("thermal_delay", [-0.005, 0.0, 0.005])
@pytest.mark.parametrize("clock", [0, EPOCH])
@pytest.mark.parametrize("skipped", [(), (1,), (5, 6, 7, 20, 22, *range(30, 70))])
def test_lockstep_gives_one_exact_pair_per_frame(thermal_delay, clock, skipped):
    color, thermal = (
        [frame for index, frame in enumerate(frames) if index not in skipped]
        for frames in (color_frames(clock=clock), thermal_frames(clock=clock, delay=thermal_delay))
    )
    pairs = paired(Pairer(), arriving(color, thermal))
    assert [each.frames for each in pairs] == list(zip(color, thermal))
    assert {each.pair.lags for each in pairs} == {(0, 0)}


@pytest.mark.parametrize("delay", [0.0, 0.1, 0.4])
def test_a_slow_late_thermal_camera_does_not_hold_up_the_colour(delay):
    color, thermal = color_frames(), thermal_frames(8.7, delay=delay)
    pairer, pairs = Pairer(), []
    for frame in arriving(color, thermal):
        new = paired(pairer, [frame])
        if frame.received > 2:
            assert all(frame.received - each.frames[0].received < 0.034 for each in new)
        pairs += new
    assert stamps(pairs) == stamps(color)
    for each in pairs:
        assert each.pair.thermal_lag == (each.stamp_ns - each.frames[1].stamp_ns) / 1e9
        assert each.pair.thermal_lag < delay + 1 / 8.7


def test_a_late_colour_frame_gets_the_nearest_thermal_not_the_newest():
    pairs = paired(Pairer(), arriving(color_frames(delay=0.2), thermal_frames(8.7, seconds=3.2)))
    assert max(abs(each.pair.thermal_lag) for each in pairs) <= 0.5 / 8.7


def test_a_faster_thermal_camera_drives():
    thermal = thermal_frames(60)
    pairs = paired(Pairer(), arriving(color_frames(), thermal))
    assert stamps(pairs)[-150:] == stamps(thermal)[-150:]
    assert rising(pairs)


@pytest.mark.parametrize("frames", [color_frames(), thermal_frames(9), thermal_frames(seconds=0.1)])
def test_one_camera_alone_gives_every_frame(frames):
    pairer = Pairer()
    pairs = paired(pairer, frames)
    pairer.flush()
    assert stamps([*pairs, *iter(pairer.next, None)]) == stamps(frames)


def test_the_first_pair_waits_for_a_camera_that_starts_later():
    first, *_ = paired(Pairer(), arriving(thermal_frames(), color_frames(start=0.3)))
    assert first.pair.color is not None and first.pair.thermal is not None


def test_output_carries_on_through_either_cameras_silence():
    def heard(frames, *gaps):
        return [f for f in frames if not any(start <= f.received < start + 5 for start in gaps)]

    color, thermal = heard(color_frames(seconds=24), 9, 16), heard(thermal_frames(9, 24), 2, 16)
    pairer = Pairer()
    pairs = paired(pairer, arriving(color, thermal))

    def cameras(start, end):
        within = [p.pair for p in pairs if start <= p.pair.stamp - EPOCH < end]
        return len(within), {(p.color is not None, p.thermal is not None) for p in within}

    assert cameras(2.51, 6.51) == (120, {(True, False)})
    assert cameras(7.51, 8.51) == (30, {(True, True)})
    assert cameras(9.5, 13.5) == (36, {(False, True)})
    assert cameras(21.51, 23.51) == (60, {(True, True)})
    assert rising(pairs) and pairer.clock.offset == 0 and pairer.dropped == 0


def test_thermal_stamps_stay_on_the_colour_clock_while_colour_is_silent():
    frames = arriving(color_frames(seconds=1), thermal_frames(9, clock=EPOCH + 37))
    last = paired(Pairer(), frames)[-1]
    assert last.stamp_ns / 1e9 - EPOCH == pytest.approx(last.frames[1].received, abs=1e-3)


@pytest.mark.parametrize(("rate", "delay"), [(30, 0), (8.7, 0), (8.7, 0.1), (60, 0)])
@pytest.mark.parametrize("clock", [0, EPOCH])
def test_a_looped_bag_gives_the_same_pairs_on_each_pass(rate, delay, clock):
    bag = arriving(
        color_frames(seconds=10, clock=clock), thermal_frames(rate, 10, clock=clock, delay=delay)
    )
    looped = [dataclasses.replace(f, received=f.received + 10.2 * n) for n in range(3) for f in bag]
    pairs = paired(Pairer(), looped)
    once = [(each.stamp_ns, each.pair.lags) for each in paired(Pairer(), bag)]
    assert [(each.stamp_ns, each.pair.lags) for each in pairs] == once * 3
    assert [n for n, each in enumerate(pairs) if each.jumped_back] == [len(once), 2 * len(once)]


def test_a_frame_that_waits_for_its_partner_survives_a_jump_back():
    color = color_frames()
    bag = arriving(color, thermal_frames()[:-1])
    again = [dataclasses.replace(frame, received=frame.received + 3) for frame in bag]
    assert stamps(paired(Pairer(), bag + again)) == stamps(color + color[:-1])


def test_a_late_pair_is_no_reset():
    frames = arriving(color_frames(), thermal_frames())
    pairer = Pairer()
    pairs = paired(pairer, frames[:120] + frames[10:12] + frames[120:])
    assert len(pairs) == 90 and rising(pairs) and pairer.jumps == 0
    assert [traffic.out_of_order for traffic in pairer.traffic] == [1, 1]


def test_the_newest_pair_wins_and_drops_are_counted():
    pairer, color = Pairer(), color_frames()
    for frame in arriving(color, thermal_frames()):
        pairer.add(frame)
    assert stamps(iter(pairer.next, None)) == stamps(color[-1:])
    assert pairer.dropped == len(color) - 1


def test_a_reader_that_gains_on_a_backlog_loses_nothing():
    pairer, color, pairs = Pairer(), color_frames(), []
    for frame in color:
        pairer.add(frame)
        pairs += filter(None, (pairer.next(), pairer.next()))
    assert stamps(pairs) == stamps(color)


@pytest.mark.parametrize("unstamped", [(0,), (1,), (0, 1)])
def test_zero_stamps_are_replaced_by_arrival_times(unstamped):
    frames = [
        dataclasses.replace(frame, stamp_ns=0) if frame.camera in unstamped else frame
        for frame in arriving(color_frames(), thermal_frames(9, start=0.21))
    ]
    pairs = paired(Pairer(), frames)
    assert len(pairs) >= 89 and rising(pairs)
    for each in pairs[30:]:
        color, thermal = each.frames
        assert each.pair.thermal_lag == pytest.approx(color.received - thermal.received, abs=1e-3)


def test_pairs_do_not_depend_on_how_fast_a_bag_is_played():
    frames = arriving(color_frames(), thermal_frames(8.7, delay=0.1))
    hurried = [dataclasses.replace(frame, received=frame.received / 7) for frame in frames]
    first, second = ([p.pair.lags for p in paired(Pairer(), each)] for each in (frames, hurried))
    assert first == second


any_stamp = st.integers(0, 40).map(lambda n: n * 10**8) | st.integers(-(2**61), 2**61)


@given(st.lists(st.tuples(st.sampled_from(Camera), any_stamp, st.floats(-1, 2)), max_size=150))
def test_any_stamps_give_sane_pairs(arrivals):
    pairer, now, pairs = Pairer(), 0.0, []
    for index, (camera, stamp_ns, wait) in enumerate(arrivals):
        now += wait
        image = np.random.default_rng(index).integers(0, 255, (8, 8), np.uint8)
        pairs += paired(pairer, [Frame(camera, image, stamp_ns, now)])
    assert all(len(stream.frames) <= HISTORY_FRAMES for stream in pairer.matcher.streams)
    for before, each in zip([None, *pairs], pairs):
        assert any(each.frames) and math.isfinite(each.pair.stamp)
        assert max(map(abs, each.pair.lags)) <= 1.2
        assert not before or each.jumped_back or each.pair.stamp > before.pair.stamp


@pytest.mark.parametrize("offset", [-10_800, 37, 10_800])
def test_pairs_go_on_when_the_colour_camera_joins_late_on_another_clock(offset):
    colors = color_frames(seconds=2, start=1)
    pairs = paired(Pairer(), arriving(colors, thermal_frames(9, clock=EPOCH + offset)))
    assert stamps(pairs)[-55:] == stamps(colors)[-55:]


def test_pairs_go_on_when_the_driving_thermal_clock_steps_forward():
    stepped = thermal_frames(60, seconds=2, start=1, clock=EPOCH + 37)
    pairs = paired(Pairer(), arriving(color_frames(), thermal_frames(60, seconds=1), stepped))
    assert len(pairs) > 170
    assert pairs[-1].pair.stamp == pytest.approx(EPOCH + 3, rel=0, abs=0.05)
