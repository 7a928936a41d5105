"""Each tracker's scores on a data set: overall, by clip and by attribute."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.episode import Outcome
from rgbt_tracking.evaluation.metrics import Comparison, Flags, Score, compare, score
from rgbt_tracking.evaluation.runs import Run
from rgbt_tracking.evaluation.verdicts import Tally, Verdict, tally


@dataclass(frozen=True)
class Scoreboard:
    """One tracker's scores on one data set."""

    overall: Score
    clips: dict[str, Score]
    attributes: dict[str, Score]
    kinds: dict[str, Score]  # of run, where there are several
    runs: int
    cpu_ms: float | None  # per frame, without reading it
    identity: dict[str, Tally] | None  # None if no trials were asked for
    trials: Mapping[str, Verdict] | None


def scoreboard(
    results: Sequence[tuple[Run, Outcome]],
    attributes: Mapping[str, Mapping[str, Flags]],
    trials: Mapping[str, Verdict] | None = None,
) -> Scoreboard:
    """The runs share a layout. `attributes` holds each clip's marked frames, by its name."""
    convention = CONVENTIONS[results[0][0].source.clip.layout]
    states = all(outcome.tracking is not None for _, outcome in results)
    clips: dict[str, list[Comparison]] = defaultdict(list)
    marked: dict[str, list[Comparison]] = defaultdict(list)
    kinds: dict[str, list[Comparison]] = defaultdict(list)
    for run, outcome in results:
        comparison = compare(outcome.boxes, run.truths, convention, outcome.tracking)
        clips[run.source.name].append(comparison)
        kinds[_kind(run)].append(comparison)
        for name, flags in attributes[run.source.name].items():
            marked[name].append(comparison.where(flags[run.frames]))

    def scores(groups: Mapping[str, list[Comparison]]) -> dict[str, Score]:
        scored = {name: score(group, convention, states) for name, group in groups.items()}
        return {name: each for name, each in scored.items() if each}

    overall = score([each for group in clips.values() for each in group], convention, states)
    assert overall  # every run starts on a label
    seconds = sum(outcome.cpu_seconds or 0 for _, outcome in results)
    return Scoreboard(
        overall,
        scores(clips),
        scores(dict(sorted(marked.items()))),
        scores(kinds) if len(kinds) > 1 else {},
        len(results),
        1000 * seconds / sum(len(run.frames) for run, _ in results) if seconds else None,
        None if trials is None else tally(trials.values()),
        trials,
    )


def _kind(run: Run) -> str:
    if run.plain:
        return "plain"
    step = abs(run.frames.step)
    if run.frames.step == 1:
        return "later starts"
    return ("backward" if run.frames.step < 0 else "forward") + f", step {step}" * (step > 1)
