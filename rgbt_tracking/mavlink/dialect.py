"""MAVLink 2's common messages, from the optional pymavlink."""

from typing import Any, TypeAlias

from rgbt_tracking.installed import from_pip

with from_pip("pymavlink", "MAVLink"):
    from pymavlink.dialects.v20 import common as mav

Message: TypeAlias = Any
Address = tuple[int, int]  # system and component

__all__ = ["Address", "Message", "mav", "sender_of"]


def sender_of(message: Message) -> Address:
    return message.get_srcSystem(), message.get_srcComponent()
