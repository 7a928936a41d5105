"""Readers for storage files that a power loss cut short. They give what is whole."""

from __future__ import annotations

import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rosbags.rosbag2.storage_mcap import McapReader

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_RECORD = struct.Struct("<BQ")  # opcode, length
_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_HEADER = struct.Struct(">16xH10xI")  # page size, page count


def salvage_reader(path: Path) -> CutMcapReader | CutSqliteReader | None:
    """None for a file that is not cut short."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_SQLITE_HEADER.size)
        if start.startswith(_MCAP_MAGIC):
            file.seek(size - len(_MCAP_MAGIC))
            return None if file.read() == _MCAP_MAGIC else CutMcapReader(path)
    if start.startswith(_SQLITE_MAGIC) and len(start) == _SQLITE_HEADER.size:
        page_size, pages = _SQLITE_HEADER.unpack(start)
        if size < pages * (2**16 if page_size == 1 else page_size):
            return CutSqliteReader(path)
    return None


class CutMcapReader(McapReader):
    """Does without the closing index, and stops at the last whole record."""

    def _open(self) -> None:
        assert self.bio
        size = self.bio.seek(0, 2)
        self.data_start = self.data_end = previous = len(_MCAP_MAGIC)
        while self.bio.seek(self.data_end) + _MCAP_RECORD.size <= size:
            opcode, length = _MCAP_RECORD.unpack(self.bio.read(_MCAP_RECORD.size))
            end = self.data_end + _MCAP_RECORD.size + length
            if not opcode:  # the rest is zeros, which may begin in the record before
                self.data_end = previous
            if not opcode or end > size:
                break
            previous, self.data_end = self.data_end, end
        self.meta_scan()
        assert self.statistics
        counts = self.statistics.channel_message_counts
        self.connections = [c._replace(msgcount=counts.get(c.id, 0)) for c in self.connections]
        self.metadata = self.metadata._replace(
            start_time=self.statistics.start_time, end_time=self.statistics.end_time
        )

    messages = McapReader.messages_scan  # in the order written, which is the order received


class CutSqliteReader:
    """Walks the messages in the order written, up to the first missing page."""

    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?immutable=1"

    def open(self) -> None:
        counts: Counter[int] = Counter()
        start, end = 2**63, 0
        for topic_id, time_ns in self._rows("topic_id, timestamp FROM messages"):
            counts[topic_id] += 1
            start, end = min(start, time_ns), max(end, time_ns)
        self.metadata = SimpleNamespace(start_time=start, end_time=end)
        self.connections = [
            SimpleNamespace(id=topic_id, topic=name, msgtype=kind, msgcount=counts[topic_id])
            for topic_id, name, kind in self._rows("id, name, type FROM topics")
        ]

    def close(self) -> None:
        """Each query has closed its own connection."""

    def messages(
        self, connections: Collection[Any], start: int
    ) -> Iterator[tuple[Any, int, bytes]]:
        wanted = {each.id: each for each in connections}
        for topic_id, time_ns, data in self._rows("topic_id, timestamp, data FROM messages"):
            if topic_id in wanted and time_ns >= start:
                yield wanted[topic_id], time_ns, data

    def _rows(self, columns: str) -> Iterator[Any]:
        with closing(sqlite3.connect(self._uri, uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # lets it open a file that lacks pages
            with suppress(sqlite3.DatabaseError):
                yield from database.execute(f"SELECT {columns} NOT INDEXED")
