"""Fails when accuracy or identity on a quick subset of real footage drops.

One clip's score swings with the last bit of arithmetic, so the floors sit a little under what the
subset gives. These videos were in the fit: docs/benchmarks.md has the figures on videos left out.
"""

import numpy as np
import pytest

from rgbt_tracking import TrackerSettings
from rgbt_tracking.evaluation.protocol import episodes_of, score_runs
from rgbt_tracking.evaluation.runs import track
from rgbt_tracking.evaluation.verdicts import tally, verdict
from rgbt_tracking.recordings.clips.clip import Clip
from stage import follow

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("algorithm", "success", "on_target", "claimed"),
    [("graph_struck", 0.65, 0.95, 0.8), ("compressive_kalman", 0.63, 0.93, 0.73)],
)
def test_accuracy_holds(footage, algorithm, success, on_target, claimed):
    runs = [run for run in episodes_of(footage / "paired", identity=False) if run.frames[0] == 0]
    score = score_runs((run, track(run, TrackerSettings(algorithm))) for run in runs)
    assert score.success > success
    assert score.tracking_on_target > on_target
    assert score.on_target_tracking > claimed
    assert score.absent_tracking < 0.1


@pytest.mark.parametrize(
    ("detection_rate", "success", "wrong", "back"), [(None, 0.63, 2, 0.72), (10, 0.66, 2, 0.8)]
)
def test_identity_holds(footage, detection_rate, success, wrong, back):
    results = [
        (episode, track(episode, TrackerSettings()))
        for name in ("mot15_pets_b", "mot15_tud_stadtmitte")
        for episode in episodes_of(footage / "crowd" / name, detection_rate)
    ]
    trials = [(each, outcome) for each, outcome in results if each.kind != "run"]
    counted = tally([verdict(each, out.boxes, out.tracking) for each, out in trials])["all"]
    assert score_runs(results).success > success
    assert round(counted.wrong * counted.count) <= wrong
    assert counted.back > back


def test_the_boxs_shape_does_not_drift_in_a_long_run(footage):
    """Three seconds of a walker, played back and forth for 80 s."""
    clip = Clip(footage / "paired" / "aftertree")
    images = [[each.copy() for each in pair.images] for pair in clip.pairs(range(90))]
    order = np.resize(np.r_[0:90, 88:0:-1], 2400)
    labels = clip.labels()[0][order]
    boxes = np.array([track.box for track in follow(None, [images[i] for i in order], labels[0])])
    stretch = np.log(boxes[:, 2] / boxes[:, 3] * labels[:, 3] / labels[:, 2])
    assert np.abs(stretch[-800:]).mean() < 0.5
