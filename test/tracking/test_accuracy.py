"""Fails when accuracy on real footage drops.

One clip's score swings with the last bit of arithmetic, so the floors sit a little under the
figures in docs/benchmarks.md.
"""

import pytest

from rgbt_tracking import TrackerSettings
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.runs import plan_runs, track
from rgbt_tracking.evaluation.scoreboard import scoreboard


@pytest.mark.parametrize(
    ("algorithm", "clips", "success", "on_target"),
    [
        ("graph_struck", "paired", 0.66, 0.92),
        ("graph_struck", "single", 0.61, 0.92),
        ("compressive_kalman", "paired", 0.56, 0.68),
    ],
)
def test_accuracy_holds(footage, algorithm, clips, success, on_target):
    runs = [plan_runs(clip)[0] for clip in find_clips([footage / clips])]
    results = [(run, track(run, TrackerSettings(algorithm))) for run in runs]
    overall = scoreboard(results, {run.source.name: {} for run in runs}).overall
    assert overall.success > success
    assert overall.tracking_on_target > on_target
    assert overall.on_target_tracking > 0.85
    assert overall.absent_tracking < 0.1
