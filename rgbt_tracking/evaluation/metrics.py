"""Precision, success and the truthfulness of the state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from rgbt_tracking.box import overlap
from rgbt_tracking.evaluation.conventions import Convention
from rgbt_tracking.recordings.clips.labels import Boxes, labelled, present

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]

OVERLAPS = np.linspace(0, 1, 21)
ON_TARGET = 0.2  # IoU
_QUOTED = 20  # the index at which normalised precision is quoted
_RELATIVE_ERRORS = np.linspace(0, 0.5, 51)


@dataclass(frozen=True)
class Comparison:
    """A run against its labels, frame by frame. Each frame takes the better camera's label."""

    overlap: Values
    error: Values  # between the centres, in pixels
    relative_error: Values  # in the label's widths and heights
    labelled: Flags
    present: Flags
    excused: Flags  # see `Convention.lasher_rules`
    tracking: Flags

    def where(self, chosen: Flags) -> Comparison:
        return Comparison(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Score:
    """Shares run from 0 to 1. One that no frame speaks of is None."""

    frames: int
    success: float
    precision: float
    normalized_precision: float
    half_overlap: float  # the share of frames with IoU above 0.5
    center_error: float | None  # the mean, in pixels
    tracking_on_target: float | None  # of the TRACKING frames
    on_target_tracking: float | None  # of the frames on the target
    absent_tracking: float | None  # of the frames without the target
    success_curve: list[float]
    precision_curve: list[float]


def distances(convention: Convention) -> Values:
    """The precision curve's thresholds, in pixels."""
    return np.linspace(0, 25 if convention.pixels < 20 else 50, 51)


def compare(
    boxes: Boxes, labels: Boxes, convention: Convention, tracking: Flags | None = None
) -> Comparison:
    """`labels` is cameras x frames x 4, and `boxes` is frames x 4."""
    boxes = boxes.round() if convention.whole_pixels else boxes.copy()
    excused = np.zeros(len(boxes), bool)
    if convention.first_is_truth:
        boxes[0] = labels[0, 0]
    if convention.lasher_rules:
        labels = labels.round()
        excused = (labels[0] <= 0).any(axis=-1)
        boxes = boxes[np.maximum.accumulate(np.where(present(boxes), np.arange(len(boxes)), 0))]
    offset = boxes[:, :2] + boxes[:, 2:] / 2 - labels[..., :2] - labels[..., 2:] / 2
    usable = labelled(boxes) & (labelled if convention.counts_absent else present)(labels)

    def nearest(offsets: Values) -> Values:
        return np.asarray(np.where(usable, np.linalg.norm(offsets, axis=-1), np.inf).min(axis=0))

    return Comparison(
        overlap=np.where(usable, overlap(boxes, labels), 0).max(axis=0).clip(0, 1),
        error=nearest(offset),
        relative_error=nearest(offset / (np.abs(labels[..., 2:]) + 1e-8)),
        labelled=np.asarray(labelled(labels).any(axis=0)),
        present=np.asarray(present(labels).any(axis=0)),
        excused=excused,
        tracking=np.zeros(len(boxes), bool) if tracking is None else tracking,
    )


def score(runs: Sequence[Comparison], convention: Convention, states: bool = True) -> Score | None:
    """The runs together; None if none of their frames counts."""
    counted = [run.where(run.labelled if convention.counts_absent else run.present) for run in runs]
    counted = [run for run in counted if len(run.overlap)]
    if not counted:
        return None
    lengths = [len(run.overlap) for run in counted]
    curves = [_curves(run, convention) for run in counted]
    mean = np.average(curves, axis=0, weights=lengths if convention.pooled else None)
    success, precision, relative = np.split(mean, [len(OVERLAPS), -len(_RELATIVE_ERRORS)])
    errors = [run.error[run.present & np.isfinite(run.error)] for run in counted]
    if convention.pooled:
        errors = [np.concatenate(errors)]
    mean_errors = [each.mean() for each in errors if len(each)]

    known = [run.where(run.labelled) for run in runs]
    tracking = np.concatenate([run.tracking for run in known])
    on_target = np.concatenate([run.overlap > ON_TARGET for run in known])
    absent = np.concatenate([~run.present for run in known])
    sizes = [len(run.overlap) for run in known]
    weights = 1 / np.repeat(sizes, sizes) if convention.states_by_run else np.ones(len(tracking))

    def share(hits: Flags, among: Flags) -> float | None:
        if not (states and among.any()):
            return None
        return float(np.average(hits[among], weights=weights[among]))

    return Score(
        frames=sum(lengths),
        success=float(
            ((success[1:] + success[:-1]) / 2 if convention.trapezoid else success).mean()
        ),
        precision=float(np.interp(convention.pixels, distances(convention), precision)),
        normalized_precision=float(relative[_QUOTED]),
        half_overlap=float(np.interp(0.5, OVERLAPS, success)),
        center_error=float(np.mean(mean_errors)) if mean_errors else None,
        tracking_on_target=share(on_target, tracking),
        on_target_tracking=share(tracking, on_target),
        absent_tracking=share(tracking, absent),
        success_curve=success.tolist(),
        precision_curve=precision.tolist(),
    )


def _curves(run: Comparison, convention: Convention) -> Values:
    """The success, precision and normalised precision curves, end to end."""
    within = np.less if convention.strictly_under else np.less_equal
    hits = (
        (run.overlap > OVERLAPS[:, None]) & ~run.excused,
        within(run.error, distances(convention)[:, None]) | run.excused,
        (run.relative_error <= _RELATIVE_ERRORS[:, None]) | run.excused,
    )
    return np.concatenate([each.mean(axis=1) for each in hits])
