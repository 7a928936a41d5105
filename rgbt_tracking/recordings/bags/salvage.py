"""Readers for storage files that a power loss cut short. They give what is whole."""

from __future__ import annotations

import io
import os
import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from rosbags.interfaces import MessageDefinition, MessageDefinitionFormat
from rosbags.rosbag2.storage_mcap import McapReader

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_RECORD = struct.Struct("<BQ")  # opcode, length
_MCAP_FOOTER = _MCAP_RECORD.pack(2, 20) + bytes(20) + _MCAP_MAGIC  # it points to no summary
_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_HEADER = struct.Struct(">16xH10xI")  # page size, page count
_UNDEFINED = MessageDefinition(MessageDefinitionFormat.NONE, "")


def salvage_reader(path: Path) -> McapReader | CutSqliteReader | None:
    """A reader for a file that is cut short; None for one that is whole."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(_SQLITE_HEADER.size)
        if start.startswith(_MCAP_MAGIC):
            file.seek(size - len(_MCAP_MAGIC))
            is_whole = file.read() == _MCAP_MAGIC
            return None if is_whole else AnyMcapReader(cast(Any, _ClosedMcap(path)))
    if start.startswith(_SQLITE_MAGIC) and len(start) == _SQLITE_HEADER.size:
        page_size, pages = _SQLITE_HEADER.unpack(start)
        if size < pages * (2**16 if page_size == 1 else page_size):
            return CutSqliteReader(path)
    return None


class AnyMcapReader(McapReader):
    """Takes a file without an index in the order written, which is nearly the order received."""

    def messages(self, *arguments: Any, **options: Any) -> Any:
        return (super().messages if self.chunks else self.messages_scan)(*arguments, **options)


class _ClosedMcap(io.RawIOBase):
    """A cut MCAP file as it would be had it been closed, with no index, at its last whole record.

    It also serves as its own path, as rosbags takes anything that has an `open`.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        self._end, self._position = _whole_length(self._file), 0

    def open(self, _: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def close(self) -> None:
        self._file.close()
        super().close()

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._end + len(_MCAP_FOOTER))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        left = self._end - self._position
        if left > 0:
            data = os.pread(self._file.fileno(), min(len(buffer), left), self._position)
        else:
            data = _MCAP_FOOTER[-left:][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _whole_length(file: io.FileIO) -> int:
    size = file.seek(0, 2)
    length = previous = len(_MCAP_MAGIC)
    while file.seek(length) + _MCAP_RECORD.size <= size:
        opcode, content = _MCAP_RECORD.unpack(file.read(_MCAP_RECORD.size))
        if not opcode:  # the rest is zeros, which may begin in the record before
            return previous
        if (end := length + _MCAP_RECORD.size + content) > size:
            break
        previous, length = length, end
    return length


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
            SimpleNamespace(
                id=topic_id, topic=name, msgtype=kind, msgcount=counts[topic_id], msgdef=_UNDEFINED
            )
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
