"""This package's messages, for rosbags."""

from typing import Any

from rosbags.typesys import get_types_from_msg

from rgbt_tracking.installed import shipped


def register_own_types(typestore: Any) -> None:
    for file in shipped("msg/TrackArray.msg").parent.glob("*.msg"):
        name = f"rgbt_tracking/msg/{file.stem}"
        typestore.register(get_types_from_msg(file.read_text("utf-8"), name))
