"""Lists what happened in a run: starts, losses, changes of primary and faults."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rgbt_tracking.display.style import stamp_text
from rgbt_tracking.pipeline.event_log import EventLog
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.problems import without_figures
from rgbt_tracking.rig.pair import CAMERA_NAMES, Camera
from rgbt_tracking.tracking.track import Health

BRIEF = 0.25  # s; a camera's health flickers at the edges of a fault
GAP = 2.0  # s; an active node reports more often, even of silent cameras


class Entry(NamedTuple):
    seconds: float  # into the bag
    stamp_ns: int | None
    text: str


class Events:
    """Turns a run's reports and diagnostics into a list of events."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._event_log = EventLog()
        self._last: tuple[Report, float] | None = None
        self._health = [Health.OK, Health.OK]  # as last told
        self._changes: dict[Camera, tuple[Health, Entry]] = {}  # that have yet to last
        self._problems: set[str] = set()

    def add(self, report: Report, seconds: float) -> None:
        self._event_log.follow(report)
        lines = [*self._about_time(report, seconds), *self._about_targets(report)]
        for text in (*lines, *self._event_log.take()):
            self._entries.append(Entry(seconds, report.stamp_ns, text))
        for camera, health in zip(Camera, report.health):
            self._follow_health(camera, health, report.stamp_ns, seconds)
        self._last = report, seconds

    def add_diagnosis(self, message: str, seconds: float) -> None:
        """Each problem is told when it appears, and not again as its figures change."""
        parts = re.split(r"; (?!otherwise|if )", " ".join(message.split()))  # those are within one
        problems = {without_figures(each): each for each in parts if each}
        for key in (each for each in problems if each not in self._problems):
            self._entries.append(Entry(seconds, None, f"Diagnostics: {problems[key]}"))
        self._problems = set(problems)

    def lines(self) -> Iterator[str]:
        stamps = [stamp_text(each.stamp_ns) for each in self._entries if each.stamp_ns is not None]
        width = max(map(len, stamps), default=0)
        for seconds, stamp_ns, text in sorted(self._entries, key=lambda each: each.seconds):
            stamp = "" if stamp_ns is None else stamp_text(stamp_ns)
            yield f"{seconds:8.2f} s  {stamp:>{width}}  {text}"

    def _about_time(self, report: Report, seconds: float) -> Iterator[str]:
        if self._last:
            last, then = self._last
            if seconds - then > GAP:
                yield f"Tracks come again, after none for {seconds - then:.1f} s"
            if (back := (last.stamp_ns - report.stamp_ns) / 1e9) > BRIEF:
                yield f"The stamps jump back by {back:.1f} s"

    def _about_targets(self, report: Report) -> Iterator[str]:
        last = self._last[0] if self._last else None
        before, now = (
            {track.id for track in each.tracks} if each else set() for each in (last, report)
        )
        for track in (each for each in report.tracks if each.id not in before):
            where = ",".join(f"{side:.0f}" for side in track.box)
            yield f"Target {track.id} {'starts' if last else 'is'} at {where}"
        yield from (f"Target {each} is stopped" for each in sorted(before - now))
        if report.primary_id != (last.primary_id if last else 0):
            yield (
                f"Target {report.primary_id} is the primary"
                if report.primary_id
                else "There is no primary"
            )

    def _follow_health(self, camera: Camera, health: Health, stamp_ns: int, seconds: float) -> None:
        if health == self._health[camera]:
            self._changes.pop(camera, None)
            return
        if camera not in self._changes or self._changes[camera][0] != health:
            state = "OK again" if health == Health.OK else health.name
            text = f"The {CAMERA_NAMES[camera]} camera is {state}"
            self._changes[camera] = health, Entry(seconds, stamp_ns, text)
        if seconds - self._changes[camera][1].seconds >= BRIEF:
            self._health[camera], entry = self._changes.pop(camera)
            self._entries.append(entry)
