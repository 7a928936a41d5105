"""One storage file of a bag. Each is read for itself, so no `metadata.yaml` is needed."""

from __future__ import annotations

import shlex
import shutil
import sys
import tempfile
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rosbags import rosbag1
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.bags.own_types import register_own_types
from rgbt_tracking.recordings.bags.salvage import AnyMcapReader, salvage_reader
from rgbt_tracking.rig.naming.topics import absolute

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# For bags that carry no definitions.
_VIDEO_FIELDS = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        *("std_msgs/Header header", "int32 width", "int32 height", "string encoding"),
        *("uint64 pts", "uint8 flags", "bool is_bigendian", "uint8[] data"),
    ),
    "foxglove_msgs/msg/CompressedVideo": (
        *("builtin_interfaces/Time timestamp", "string frame_id", "uint8[] data", "string format"),
    ),
}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Unpacker:
    """Holds one zstd-compressed file at a time, unpacked on disk."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._source: Path | None = None

    def unpacked(self, path: Path) -> Path:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="rgbt-bag-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        copy = self._folder / f"bag{path.with_suffix('').suffix}"
        if self._source != path:
            self._source = None
            copy.unlink(missing_ok=True)
            try:
                with zstd.open(path) as packed, copy.open("wb") as plain:
                    shutil.copyfileobj(packed, plain)
            except EOFError:
                pass  # cut short: the reader takes what is whole
            except OSError as error:
                raise OSError(
                    f"can't unpack {path} into {self._folder.parent} ({error.strerror}); "
                    "set TMPDIR to a folder with room"
                ) from None
            self._source = path
        return copy


class BagFile:
    """Reads one MCAP, sqlite3 or ROS 1 file.

    `connections` are the name, type and message count of each topic that has messages.
    """

    def __init__(self, path: Path, unpacker: Unpacker) -> None:
        self.path, self._unpacker = path, unpacker
        self._ros1 = path.suffix.lower() in (".bag", ".active")
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        self.cut_short = False
        with self._reader() as reader:
            self.connections = [
                (absolute(c.topic), c.msgtype, c.msgcount) for c in reader.connections if c.msgcount
            ]
            span = reader if self._ros1 else reader.metadata
            self.start_ns, self.end_ns = span.start_time, span.end_time

    def learn_type(self, kind: str) -> None:
        """Make a type readable that is not in every ROS. Humble's bags carry no definitions."""
        if kind in self._types.types:
            return
        if kind.startswith("rgbt_tracking/"):
            register_own_types(self._types)
            return
        with self._reader() as reader:
            definition = next(each.msgdef for each in reader.connections if each.msgtype == kind)
        if definition.format.name == "MSG" and definition.data:
            found = get_types_from_msg(definition.data, kind)
        elif kind in _VIDEO_FIELDS:
            found = get_types_from_msg("\n".join(_VIDEO_FIELDS[kind]), kind)
        else:
            raise InputError(f"{self.path} does not define {kind}; record `candidates`")
        self._types.register({n: t for n, t in found.items() if n not in self._types.types})

    def messages(self, topics: Collection[str], start_ns: int) -> Iterator[tuple[str, int, Any]]:
        """Each message's topic, receive time and content; None for one that is damaged."""
        with self._reader() as reader:
            if chosen := [each for each in reader.connections if absolute(each.topic) in topics]:
                for connection, time_ns, data in reader.messages(chosen, start_ns):
                    yield (
                        absolute(connection.topic),
                        time_ns,
                        self._message(data, connection.msgtype),
                    )

    def _message(self, data: bytes, kind: str) -> Any:
        try:
            if not self._ros1:
                plain = zstd.decompress(data) if data[:4] == _ZSTD_MAGIC else data
                return self._types.deserialize_cdr(plain, kind)
            fields = vars(self._types.deserialize_ros1(data, kind))
        except Exception:  # the generated deserialisers raise whatever the bytes lead to
            return None
        return SimpleNamespace(**{name.lower(): value for name, value in fields.items()})

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        try:
            reader = self._open()
            reader.open()
            try:
                yield reader
            finally:
                reader.close()
        except (OSError, InputError):
            raise
        except Exception as error:  # as above, and each storage library has errors of its own
            reason = str(error).rpartition(": ")[2].rstrip(".") or "it is damaged"
            raise InputError(f"{self.path} can't be read ({reason}); {self._repair()}") from None

    def _open(self) -> Any:
        path = self._unpacker.unpacked(self.path) if self.path.suffix == ".zstd" else self.path
        if self._ros1:
            return rosbag1.Reader(path)
        log = path.with_name(f"{path.name}-wal")
        if log.exists() and log.stat().st_size:  # the reader would silently leave it out
            raise InputError(
                f"{path} was not closed, and messages remain in {log.name}; "
                f"repair it with: sqlite3 {shlex.quote(str(path))} 'PRAGMA wal_checkpoint'"
            )
        salvage = salvage_reader(path)
        self.cut_short = salvage is not None
        return salvage or (Sqlite3Reader if path.suffix.lower() == ".db3" else AnyMcapReader)(path)

    def _repair(self) -> str:
        name = shlex.quote(str(self.path).removesuffix(".zstd"))
        if self._ros1:
            command = f"rosbag reindex {name}"
        elif ".db3" in self.path.suffixes:
            command = f"sqlite3 {name} .recover | sqlite3 repaired.db3"
        else:
            command = f"mcap recover {name} -o repaired.mcap"
        unpack = f"unzstd {name}.zstd; " if self.path.suffix == ".zstd" else ""
        return f"repair it with: {unpack}{command}"
