"""Scores as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import Score
from rgbt_tracking.evaluation.scoreboard import Scoreboard
from rgbt_tracking.evaluation.verdicts import Tally
from rgbt_tracking.recordings.clips.layouts import CROWD, Layout

Row = Sequence[str]

_STATE_SHARES = {
    "tracking_on_target": "of TRACKING frames are on the target",
    "on_target_tracking": "of on-target frames are TRACKING",
    "absent_tracking": "of absent frames are TRACKING",
}


def table(layout: Layout, boards: Mapping[str, Scoreboard]) -> str:
    """The first tracker in full, and the others' success beside it."""
    convention = CONVENTIONS[layout]
    (first, board), *others = boards.items()
    header = ["frames", "success", "precision", "error px", "IoU>0.5"]
    states = board.overall.on_target_tracking is not None
    header += ["on|TRK", "TRK|on", "TRK|absent"] * states

    def section(title: str, field: str) -> list[Row]:
        rows = [
            [name, *_cells(score, states)]
            + [_share(getattr(other, field).get(name), "success") for _, other in others]
            for name, score in getattr(board, field).items()
        ]
        return [[title, *header, *(name for name, _ in others)], *rows, []] if rows else []

    rows = section("clip", "clips") + section("attribute", "attributes") + section("runs", "kinds")
    rows.append(["tracker", *header])
    rows += [[name, *_cells(each.overall, states)] for name, each in boards.items()]
    averaged = "frames" if convention.pooled else "runs"
    targets = "people" if layout == CROWD else "clips"
    lines = [
        f"{layout.name}: {len(board.clips)} {targets}, {board.runs} runs of {first}; "
        f"precision at {convention.pixels:g} px; averaged over {averaged}",
        "",
        *_aligned(rows),
    ]
    if states:
        lines.append("")
        for field, meaning in _STATE_SHARES.items():
            if (share := getattr(board.overall, field)) is not None:
                lines.append(f"{share:6.1%} {meaning}")
    if board.cpu_ms:
        lines.append(f"{board.cpu_ms:6.2f} ms of CPU time per frame")
    if board.identity is not None:
        lines += ["", *_identity(board.identity)]
    return "\n".join(lines)


def _identity(tallies: Mapping[str, Tally]) -> list[str]:
    rows = [
        [kind, str(each.count), _share(each, "wrong"), _share(each, "back")]
        for kind, each in tallies.items()
    ]
    if not rows:
        return ["no identity trial fits these labels"]
    return _aligned([["identity", "trials", "wrong", "back"], *rows])


def _cells(score: Score, states: bool) -> list[str]:
    return [
        str(score.frames),
        _share(score, "success"),
        _share(score, "precision"),
        "-" if score.center_error is None else f"{score.center_error:.1f}",
        _share(score, "half_overlap"),
        *(_share(score, field) for field in _STATE_SHARES if states),
    ]


def _share(score: Score | Tally | None, field: str) -> str:
    value = getattr(score, field, None)
    return "-" if value is None else f"{value:.3f}"


def _aligned(rows: list[Row]) -> list[str]:
    columns = range(max(map(len, rows)))
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in columns]
    return [
        "  ".join(
            cell.rjust(widths[column]) if column else cell.ljust(widths[0])
            for column, cell in enumerate(row)
        )
        for row in rows
    ]
