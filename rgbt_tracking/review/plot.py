"""Confidence, weights, range and the cameras' health over time."""

from __future__ import annotations

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.recordings.outputs.files import whole_file
from rgbt_tracking.rig.pair import CAMERA_NAMES, Camera
from rgbt_tracking.tracking.track import Health, State

BINS = 1500  # about one for each pixel, however long the run
BREAK = 0.5  # s without a value, across which a line is not drawn
MOST_NAMED = 8
_CAMERA_COLORS = "tab:blue", "tab:orange"
_TARGET_COLORS = "tab:green", "tab:purple", "tab:brown", "tab:cyan", "tab:pink", "tab:olive"
_FAULT_COLORS = "0.6", "black", "gold", "tab:olive", "tab:purple", "tab:cyan", "tab:red"


class Plot:
    """Keeps each quantity's lowest and highest value in each bin, so that no brief dip is lost."""

    def __init__(self, title: str, span: tuple[float, float]) -> None:
        self._title, self._span = title, span
        self._width = max(span[1] - span[0], 1e-3) / BINS
        self._series: defaultdict[Any, dict[int, list[float]]] = defaultdict(dict)
        self._primaries: dict[int, None] = {}
        self._reported: set[int] = set()

    def add(self, report: Report, seconds: float) -> None:
        values: dict[Any, float] = {("target", t.id): t.confidence for t in report.tracks}
        values |= {("health", *each): 1 for each in zip(Camera, report.health) if each[1]}
        if shown := report.foremost:
            self._primaries[shown.track.id] = None
            weights = shown.track.color_weight, shown.track.thermal_weight
            values |= {("weight", camera): weights[camera] for camera in Camera}
            values[("state", shown.track.state)] = 1
            if shown.range is not None:
                values[("range",)] = shown.range
        index = math.floor((seconds - self._span[0]) / self._width)
        self._reported.add(index)
        for key, value in values.items():
            extremes = self._series[key].setdefault(index, [value, value])
            extremes[:] = min(extremes[0], value), max(extremes[1], value)

    def write(self, path: Path) -> None:
        from matplotlib.figure import Figure

        has_range = ("range",) in self._series
        heights = [3, 3, *[2] * has_range, 1.2]
        figure = Figure(figsize=(13, 1 + 0.8 * sum(heights)), dpi=110, constrained_layout=True)
        axes = figure.subplots(len(heights), sharex=True, gridspec_kw={"height_ratios": heights})
        self._draw_confidence(axes[0])
        for camera, color in zip(Camera, _CAMERA_COLORS):
            axes[1].plot(*self.line(("weight", camera)), color=color, label=CAMERA_NAMES[camera])
        axes[1].set(ylabel="the primary's weights", ylim=(-0.03, 1.03))
        if has_range:
            axes[2].plot(*self.line(("range",)), color="0.2")
            axes[2].set(ylabel="its range (m)")
        self._draw_health(axes[-1])
        figure.suptitle(self._title.replace("$", r"\$"))
        axes[-1].set(
            xlabel="seconds into the bag", xlim=(self._span[0], self._span[0] + self._width * BINS)
        )
        for each in axes:
            each.grid(alpha=0.3, axis="x" if each is axes[-1] else "both")
            if each.get_legend_handles_labels()[0]:
                each.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        with whole_file(path) as draft:
            figure.savefig(draft)

    def _draw_confidence(self, axes: Any) -> None:
        named = list(self._primaries)[:MOST_NAMED]
        others = [key[1] for key in self._series if key[0] == "target" and key[1] not in named]
        for index, target in enumerate(others):
            label = None if index else "other targets"
            axes.plot(*self.line(("target", target)), color="0.6", linewidth=0.8, label=label)
        for index, target in enumerate(named):
            color = _TARGET_COLORS[index % len(_TARGET_COLORS)]
            axes.plot(*self.line(("target", target)), color=color, label=f"target {target}")
        for state, color in ((State.COASTING, "gold"), (State.LOST, "tab:red")):
            if spans := self._spans(("state", state)):
                axes.broken_barh(
                    spans, (-1, 3), facecolor=color, alpha=0.2, label=state.name.lower()
                )
        axes.axhline(0.5, color="0.4", linestyle=":", linewidth=1)
        axes.set(ylabel="confidence", ylim=(-0.03, 1.03))

    def _draw_health(self, axes: Any) -> None:
        for health, color in zip(list(Health)[1:], _FAULT_COLORS, strict=True):
            label: str | None = health.name.lower()
            for camera in Camera:
                if spans := self._spans(("health", camera, health)):
                    axes.broken_barh(spans, (camera - 0.35, 0.7), facecolor=color, label=label)
                    label = None
        axes.set(ylabel="faults", ylim=(1.6, -0.6), yticks=[0, 1], yticklabels=CAMERA_NAMES)

    def _stretches(self, key: Any, rivals: set[int]) -> list[list[int]]:
        """Runs of bins. One ends at a pause, or at a bin that only `rivals` have."""
        own = self._series.get(key, {})
        stretches: list[list[int]] = []
        last = None
        for index in sorted({*own, *rivals}):
            if index in own:
                if last is None or (index - last - 1) * self._width > BREAK:
                    stretches.append([])
                stretches[-1].append(index)
            last = index if index in own else None
        return stretches

    def line(self, key: Any) -> tuple[list[float], list[float]]:
        """A quantity's times and values, with NaN at each break."""
        times, values = [], []
        for stretch in self._stretches(key, set()):
            for index in stretch:
                times += [self._span[0] + (index + 0.5) * self._width] * 2
                values += self._series[key][index]
            times.append(math.nan)
            values.append(math.nan)
        return times, values

    def _spans(self, key: Any) -> list[tuple[float, float]]:
        return [
            (self._span[0] + each[0] * self._width, (each[-1] - each[0] + 1) * self._width)
            for each in self._stretches(key, self._reported)
        ]
