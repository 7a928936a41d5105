"""Trials and their verdicts, on numbers alone."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.evaluation.episode import Outcome, cropped
from rgbt_tracking.evaluation.protocol import score_runs
from rgbt_tracking.evaluation.trials import interpolated, plan_trials
from rgbt_tracking.evaluation.verdicts import Tally, Verdict, tally, verdict
from rgbt_tracking.rig.pair import Pair

BOX, ELSEWHERE = [40.0, 20, 20, 40], [900.0, 20, 20, 40]


def standing(count):
    return np.tile(BOX, (count, 1))


def trials(labels, rate=10, sizes=((200, 100),)):
    clip, playback = SimpleNamespace(pair_rate=rate), SimpleNamespace(sizes=set(sizes))
    return plan_trials(SimpleNamespace(clip=clip, playback=playback, start_labels=labels))


def test_an_exit_is_judged_soon_after_the_target_has_left():
    labels = standing(70)
    labels[:5], labels[20:30], labels[30:] = np.nan, 0, np.nan
    (trial,) = trials(labels)
    assert (trial.kind, trial.frames, trial.judged_from) == ("exit", range(5, 50), 18)
    assert not trial.truths[0, 15:].any()
    assert not trials(labels[:35])
    labels[60] = BOX
    assert not trials(labels)


def test_an_outage_leaves_a_gap_in_the_stamps():
    trial = trials(standing(55))[0]
    assert (trial.kind, trial.frames) == ("blind", [*range(15), *range(35, 55)])
    assert trial.stamps[trial.judged_from - 1 :][:2].tolist() == [1.4, 3.5]


def test_a_pan_turns_away_from_the_target():
    (trial,) = trials(standing(40))
    assert (trial.kind, trial.judged_from) == ("pan", 20)
    assert [trial.views[each] for each in (0, 15, 20)] == [slice(x, x + 100) for x in (0, 0, 100)]
    assert trial.truths[0, [0, 17, 39], 0].tolist() == [40, 0, -60]


def test_trials_that_do_not_fit_are_left_out():
    assert len(trials(standing(400))) == 8
    assert not trials(standing(400) - [39, 0, 0, 0])
    assert not trials(standing(400), rate=0.1)
    assert {each.kind for each in trials(standing(60), sizes=[(200, 100), (80, 60)])} == {"blind"}


def test_only_short_unlabelled_gaps_are_filled():
    labels = np.full((12, 4), np.nan)
    labels[[0, 2, 6, 9]], labels[8] = np.outer([1, 3, 7, 10], np.ones(4)), 0
    expected = [1, 2, 3, *[np.nan] * 3, 7, np.nan, 0, 10, np.nan, np.nan]
    np.testing.assert_array_equal(interpolated(labels, 3)[:, 0], expected)


@pytest.mark.parametrize(
    ("strays", "claimed", "wrong", "back"),
    [
        (slice(0), slice(35), False, True),
        (slice(15), slice(35), False, True),  # before the outage
        (slice(15, 17), slice(21), False, False),
        (slice(15, 18), slice(23), True, True),
        (slice(15, 35), slice(15), False, False),  # lost, and says so
    ],
)
def test_verdicts(strays, claimed, wrong, back):
    boxes, tracking = standing(35), np.zeros(35, bool)
    boxes[strays], tracking[claimed] = ELSEWHERE, True
    assert verdict(trials(standing(55))[0], boxes, tracking) == Verdict("blind", wrong, back)


@given(
    rate=st.sampled_from([2, 7, 10, 25, 29.97]),
    stretches=st.lists(st.tuples(st.sampled_from([1, 1, 1, 0, np.nan]), st.integers(1, 90))),
)
def test_the_truth_is_never_wrong_and_a_stranger_always_is(rate, stretches):
    scales = np.concatenate([np.full(n, scale) for scale, n in [(1, 130), *stretches]])
    planned = trials(np.outer(scales, BOX), rate)
    assert planned
    for trial in planned:
        truth = np.nan_to_num(trial.truths[0])
        honest = verdict(trial, truth, truth[:, 2] > 0)
        assert honest == Verdict(trial.kind, False, trial.kind != "exit")
        stranger = np.tile(ELSEWHERE, (len(truth), 1))
        assert verdict(trial, stranger, np.ones(len(truth), bool)).wrong
        assert trial.first_box[2] > 0
        assert (np.diff(trial.stamps) > 0).all()


def test_back_is_of_the_blind_trials():
    verdicts = [Verdict("blind", False, True)] * 3 + [Verdict("exit", True, False)]
    assert tally(verdicts) == {
        "exit": Tally(1, 1, None),
        "blind": Tally(3, 0, 1),
        "all": Tally(4, 0.25, 1),
    }


def test_a_long_run_weighs_no_more_than_a_short_one():
    def result(box, count, kind="run"):
        episode = SimpleNamespace(kind=kind, truths=standing(count)[None])
        return episode, Outcome(np.tile(box, (count, 1)), np.ones(count, bool))

    found = score_runs([result(BOX, 90), result(ELSEWHERE, 10), result(ELSEWHERE, 9, "pan")])
    assert found.tracking_on_target == pytest.approx(0.5)


def test_a_narrow_view_keeps_the_detections_that_are_mostly_in_it():
    image = np.tile(np.arange(200), (4, 1))
    rows = [[x, 1, 20, 2, 0.5] for x in (39, 45, 90, 135, 140)]
    pair = cropped(Pair(None, image, 0, detections=rows), slice(50, 150))
    assert (pair.color, pair.thermal[0].tolist()) == (None, list(range(50, 150)))
    assert pair.detections.tolist() == [
        [0, 1, 15, 2, 0.5],
        [40, 1, 20, 2, 0.5],
        [85, 1, 15, 2, 0.5],
    ]
