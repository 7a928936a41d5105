import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import compare, score
from rgbt_tracking.recordings.clips import layouts

HERE, HALF, AWAY = [10, 10, 30, 10], [20, 10, 30, 10], [110, 10, 30, 10]
ABSENT, UNLABELLED = [0] * 4, [np.nan] * 4


def scored(boxes, *labels, tracking=None, layout=layouts.CLIP):
    tracking = None if tracking is None else np.array(tracking, bool)
    run = compare(np.array(boxes, float), np.array(labels, float), CONVENTIONS[layout], tracking)
    return score([run], CONVENTIONS[layout])


def test_clips_count_the_labelled_frames_that_have_the_target():
    result = scored([HERE, HALF, AWAY, AWAY, AWAY], [HERE, HERE, HERE, ABSENT, UNLABELLED])
    assert result.frames == 3
    assert result.success == pytest.approx((20 + 10 + 0) / 63)
    assert result.precision == pytest.approx(2 / 3)
    assert result.half_overlap == pytest.approx(1 / 3)
    assert result.center_error == pytest.approx(110 / 3)


def test_the_better_label_counts_but_an_absent_one_is_no_place():
    result = scored([AWAY, [-5, -5, 10, 10]], [HERE, AWAY], [AWAY, ABSENT])
    assert (result.success, result.precision) == pytest.approx((10 / 21, 0.5))


def test_vtuav_skips_unlabelled_frames_and_misses_absent_ones():
    result = scored([AWAY] * 3, [AWAY, UNLABELLED, ABSENT], layout=layouts.VTUAV)
    assert (result.frames, result.precision) == (2, 0.5)


def test_truthfulness():
    result = scored(
        [HERE, HERE, HERE, AWAY, AWAY, AWAY, AWAY, AWAY, AWAY],
        [HERE, HERE, HERE, HERE, ABSENT, ABSENT, ABSENT, ABSENT, UNLABELLED],
        tracking=[1, 1, 0, 1, 1, 0, 0, 0, 1],
    )
    assert result.tracking_on_target == pytest.approx(2 / 4)
    assert result.on_target_tracking == pytest.approx(2 / 3)
    assert result.absent_tracking == pytest.approx(1 / 4)


@given(
    arrays(float, (3, 5, 4), elements=st.floats(-50, 500) | st.sampled_from([0, np.nan])),
    st.sampled_from(list(CONVENTIONS)),
)
def test_any_boxes_give_shares(numbers, layout):
    numbers[1, 0] = HERE
    result = scored(*numbers, layout=layout)
    for curve in (result.success_curve[::-1], result.precision_curve):
        assert (np.diff([0, *curve, 1]) >= 0).all()
    assert result.center_error is None or np.isfinite(result.center_error)
