"""The success plot and the precision plot."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import OVERLAPS, Score, distances
from rgbt_tracking.recordings.clips.layouts import Layout
from rgbt_tracking.recordings.outputs.files import whole_file

PLOTS = "success", "precision"
_STYLES = "-", "--", "-.", ":"


def draw_plot(path: Path, kind: str, layout: Layout, scores: Mapping[str, Score]) -> None:
    """One of `PLOTS`, with a curve for each tracker, and the best first in the legend."""
    from matplotlib.figure import Figure

    convention = CONVENTIONS[layout]
    if kind == "success":
        thresholds, across, quoted = OVERLAPS, "IoU above", "area"
    else:
        thresholds = distances(convention)
        across, quoted = "centre error within (px)", f"at {convention.pixels:g} px"
    figure = Figure(figsize=(6, 4.5), dpi=120)
    axes = figure.subplots()
    ranked = sorted(enumerate(scores.items()), key=lambda each: -getattr(each[1][1], kind))
    for index, (name, score) in ranked:
        label = f"[{getattr(score, kind):.3f}] {name}".replace("$", r"\$")  # not TeX
        curve = getattr(score, f"{kind}_curve")
        axes.plot(thresholds, curve, _STYLES[index % 4], color=f"C{index}", label=label)
    axes.set(xlabel=across, ylabel="share of frames", xlim=(0, thresholds[-1]), ylim=(0, 1.01))
    axes.set_title(f"{kind.capitalize()} on {layout.name}")
    axes.grid(alpha=0.3)
    axes.legend(title=quoted, loc="lower left" if kind == "success" else "lower right")
    with whole_file(path) as draft:
        figure.savefig(draft)
