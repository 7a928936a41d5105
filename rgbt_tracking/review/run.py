"""The tracker's output in a bag."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.findings import Level
from rgbt_tracking.pipeline.report import Placement, Report
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.pipeline.track_messages import TRACK_ARRAY, report_of
from rgbt_tracking.recordings.bags.parts import Parts
from rgbt_tracking.recordings.bags.topics import fix_topic
from rgbt_tracking.recordings.recording import Located, Selection
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.rig.naming.topics import listed_topic
from rgbt_tracking.world.geodesy import Fix

_ODOMETRY, _FIX = "nav_msgs/msg/Odometry", "sensor_msgs/msg/NavSatFix"
_DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
_PLACE_WAIT = 1.0  # s by which a position may be recorded before or after its tracks
_MOST_DIAGNOSTICS = 5000  # of other nodes', to look through for the tracker's

log = logging.getLogger(__name__)


class Tracked(NamedTuple):
    report: Report
    received: float


class Diagnosed(NamedTuple):
    """What the node found wrong; empty if nothing."""

    message: str
    received: float


class Run:
    """Reads the tracker's output from a bag.

    `began` is the receive time at which the bag begins, and `span` the part that is read.
    """

    def __init__(self, path: Path, files: list[Path], selection: Selection, named: str) -> None:
        self._parts = parts = Parts(path, files, [TRACK_ARRAY])
        counts = parts.counts(TRACK_ARRAY)
        self.topic = _tracks_topic(path, named, list(counts))
        self._namespace = self.topic.rpartition("/")[0]
        self._start_ns, self._end_ns = parts.span_ns(selection.start, selection.end)
        self.began = parts.start_ns / 1e9
        self.span = selection.start, min(selection.end, parts.seconds)
        self.count = parts.count_between(counts[self.topic], *self.span)
        self.rate = parts.rate(counts[self.topic])
        self._odometry, self._fix = (f"{self._namespace}/target/{n}" for n in ("odometry", "fix"))
        self._own_fix = fix_topic(selection.fix_topic, parts.counts(_FIX))
        self._diagnostics = list(parts.counts(_DIAGNOSTICS))
        self.figures, self._settings = self._first_diagnostics()

    def settings(self) -> PipelineSettings:
        """The node's own, as far as it published them and this release knows them."""
        settings = PipelineSettings()
        for name, value in self._settings.items():
            with contextlib.suppress(ValueError):
                settings = settings.updated({name: json.loads(value)})
        return settings

    def events(self) -> Iterator[Tracked | Diagnosed | Located]:
        """In the order received. A report's primary has its place in the world, if it had one."""
        places = {*self._parts.counts(_ODOMETRY, _FIX)} & {self._odometry, self._fix}
        topics = {self.topic, self._own_fix, *places, *self._diagnostics}
        waiting: deque[Tracked | Diagnosed | Located] = deque()
        found: dict[tuple[str, int], tuple[float, Any]] = {}
        for topic, time_ns, message in self._parts.messages(topics, self._start_ns, self._end_ns):
            received = time_ns / 1e9
            if topic in places:
                key = topic, stamp_ns_of(message.header.stamp)
                found.pop(key, None)  # a replay's goes to the end
                found[key] = received, message
            elif event := self._event(topic, message, received):
                waiting.append(event)
            while waiting and waiting[0].received < received - _PLACE_WAIT:
                yield self._placed(waiting.popleft(), found)
            while found and next(iter(found.values()))[0] < received - 3 * _PLACE_WAIT:
                del found[next(iter(found))]
        yield from (self._placed(each, found) for each in waiting)

    def _event(
        self, topic: str, message: Any, received: float
    ) -> Tracked | Diagnosed | Located | None:
        if topic == self._own_fix:
            return Located(Fix.from_message(message), received)
        if topic == self.topic:
            try:
                return Tracked(report_of(message), received)
            except ValueError as error:
                log.warning("skipped a message on %s: %s", topic, error)
        elif status := self._status(message, "tracker"):
            return Diagnosed(status.message if status.level > Level.OK else "", received)
        return None

    def _placed(
        self, event: Tracked | Diagnosed | Located, found: dict[tuple[str, int], tuple[float, Any]]
    ) -> Tracked | Diagnosed | Located:
        if not isinstance(event, Tracked) or not (primary := event.report.primary):
            return event
        odometry, fix = (
            found.get((topic, event.report.stamp_ns), (0, None))[1]
            for topic in (self._odometry, self._fix)
        )
        if not (odometry or fix):
            return event
        placed = dataclasses.replace(primary, placement=_placement(odometry, fix))
        targets = tuple(placed if each is primary else each for each in event.report.targets)
        return Tracked(dataclasses.replace(event.report, targets=targets), event.received)

    def _first_diagnostics(self) -> tuple[dict[str, str], dict[str, str]]:
        """The tracker's figures and settings. Releases differ in which of them they publish."""
        messages = self._parts.messages(self._diagnostics, self._start_ns)
        for _, _, message in itertools.islice(messages, _MOST_DIAGNOSTICS):
            figures, settings = (
                {each.key: each.value for each in status.values} if status else {}
                for status in (self._status(message, part) for part in ("tracker", "settings"))
            )
            if figures:
                return figures, settings
        return {}, {}

    def _status(self, message: Any, part: str) -> Any:
        for status in message.status:
            node = status.hardware_id
            is_ours = node.rpartition("/")[0] == self._namespace
            if is_ours and status.name == f"{node.lstrip('/')}: {part}":
                return status
        return None


def _tracks_topic(path: Path, named: str, topics: list[str]) -> str:
    if not topics:
        raise InputError(
            f"{path} holds no tracks; record them with record:=true, or get some with `rgbt track`"
        )
    if not named and len(topics) > 1:
        raise InputError(f"choose with --tracks-topic from {', '.join(sorted(topics))}")
    return listed_topic(named or topics[0], topics, "tracks")


def _placement(odometry: Any, fix: Any) -> Placement:
    on_map = Fix.from_message(fix) if fix else None
    if not odometry:
        vector, matrix = np.full(3, np.nan), np.full((3, 3), np.nan)
        return Placement("", vector, matrix, vector, matrix, on_map)
    pose, twist = odometry.pose, odometry.twist
    point, velocity = (np.array([v.x, v.y, v.z]) for v in (pose.pose.position, twist.twist.linear))
    spreads = [np.reshape(each.covariance, (6, 6))[:3, :3] for each in (pose, twist)]
    return Placement(odometry.header.frame_id, point, spreads[0], velocity, spreads[1], on_map)
