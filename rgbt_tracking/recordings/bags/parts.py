"""The storage files of one bag, read as a whole."""

from __future__ import annotations

import itertools
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.bags.storage import BagFile, Unpacker

_SPLIT_OVERLAP_NS = 10**9

log = logging.getLogger(__name__)


class Parts:
    """The readable files of the bag that holds one of these `kinds` of message, in order of time.

    A split bag's part counts whatever it holds, as its first may have only `/tf_static`.
    `quiet` is for a second look at files whose damage has been told of.
    """

    def __init__(
        self, path: Path, files: list[Path], kinds: Collection[str], quiet: bool = False
    ) -> None:
        self.path = path
        parts = [part for part in _readable(files, quiet) if part.connections]
        wanted = {
            _bag_name(part.path)
            for part in parts
            if any(kind in kinds for _, kind, _ in part.connections)
        }
        self._parts = [part for part in parts if _bag_name(part.path) in wanted]
        self._parts.sort(key=lambda part: part.start_ns)
        for first, second in itertools.pairwise(self._parts):
            if first.end_ns - second.start_ns > _SPLIT_OVERLAP_NS:
                names = f"{first.path.name} and {second.path.name}"
                raise InputError(f"{path}: {names} overlap in time, so they are two bags; name one")

    @property
    def start_ns(self) -> int:
        return int(self._parts[0].start_ns)

    @property
    def seconds(self) -> float:
        return float(max((self._parts[-1].end_ns - self.start_ns) / 1e9, 1e-9))

    def span_ns(self, start: float, end: float) -> tuple[int, int]:
        """The receive times between these seconds into the bag."""
        if start >= self.seconds:
            raise InputError(f"{self.path} ends after {self.seconds:.2f} s, before --start")
        first, last = (self.start_ns + round(s * 1e9) for s in (start, min(end, self.seconds + 1)))
        return first, last

    def rate(self, count: int) -> float:
        """Of a topic with so many messages, in Hz, within what a video can be written at."""
        return min(max((count - 1) / self.seconds, 1.0), 240.0)

    def count_between(self, count: int, start: float, end: float) -> int:
        """About how many of a topic's messages lie between these seconds into the bag."""
        return round(count * (min(end, self.seconds) - start) / self.seconds)

    def counts(self, *kinds: str) -> Counter[str]:
        """How many messages each topic of these types has."""
        counts: Counter[str] = Counter()
        for part in self._parts:
            for topic, kind, count in part.connections:
                if kind in kinds:
                    counts[topic] += count
        return counts

    def messages(
        self, topics: Collection[str], start_ns: int = 0, end_ns: int | None = None
    ) -> Iterator[tuple[str, int, Any]]:
        """Each one's topic, receive time and content. A damaged one is named and skipped."""
        for part in self._parts:
            held = {kind for topic, kind, _ in part.connections if topic in topics}
            if held and part.end_ns >= start_ns and (end_ns is None or part.start_ns < end_ns):
                for kind in held:
                    part.learn_type(kind)
                try:
                    for topic, time_ns, message in part.messages(topics, start_ns):
                        if end_ns is not None and time_ns >= end_ns:
                            return
                        if message is None:
                            log.warning("skipped a damaged message on %s", topic)
                        else:
                            yield topic, time_ns, message
                except InputError as error:
                    log.warning("the rest of %s", error)

    def first_message(self, topic: str) -> Any:
        return next((message for _, _, message in self.messages([topic])), None)


def _bag_name(file: Path) -> str:
    """Without a part's number, or the time that ROS 1 puts before that."""
    return re.sub(r"[-\d_]*_\d+\.(mcap|db3|bag).*", "", file.name)


def _readable(files: list[Path], quiet: bool) -> list[BagFile]:
    unpacker, parts, failures = Unpacker(), [], []
    for file in files:
        if file.suffix == ".zstd" and file.with_suffix("") in files:
            continue  # `ros2 bag play` leaves an unpacked copy behind
        try:
            parts.append(BagFile(file, unpacker))
        except InputError as error:
            failures.append(error)
    if not parts:
        raise failures[0]
    for failure in () if quiet else failures:
        log.warning("%s", failure)
    for part in parts:
        if part.cut_short and not quiet:
            log.warning("%s was cut short; reading what is whole", part.path)
    return parts
