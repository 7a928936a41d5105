"""Tracks as an MCAP bag that carries its own message definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rgbt_tracking.installed import from_pip
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.pipeline.track_messages import TRACK_ARRAY, track_array
from rgbt_tracking.recordings.outputs.files import check_suffix, named_write_errors, whole_file


@contextmanager
def bag_writer(path: Path) -> Iterator[Callable[[Report, float], None]]:
    """A function that adds a report to `/tracks`, as received at the given time."""
    with from_pip("rosbags", "writing a bag"):
        from rosbags.rosbag2 import StoragePlugin, Writer
        from rosbags.typesys import Stores, get_typestore

        from rgbt_tracking.recordings.bags.own_types import register_own_types
    check_suffix(path, ".mcap")
    types = get_typestore(Stores.ROS2_HUMBLE)
    register_own_types(types)

    def make(kind: str, **fields: Any) -> Any:
        return types.types[kind](**fields)

    with whole_file(path) as draft:
        folder = draft.with_name("tracks")
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
            connection = writer.add_connection("/tracks", TRACK_ARRAY, typestore=types)

            def write(report: Report, received: float) -> None:
                data = types.serialize_cdr(track_array(report, make), TRACK_ARRAY)
                with named_write_errors(path):
                    writer.write(connection, round(received * 1e9), data)

            yield write
        next(folder.glob("*.mcap")).rename(draft)
