"""The command protocol's two message types, as one."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field

from rgbt_tracking.mavlink.dialect import Address, Message, sender_of


@dataclass(frozen=True)
class Command:
    """A COMMAND_LONG or a COMMAND_INT. A retry equals the first attempt."""

    sender: Address
    id: int
    packed: bytes  # the parameters, so that NaN equals NaN
    is_retry: bool = field(compare=False)
    is_broadcast: bool = field(compare=False)

    @classmethod
    def from_message(cls, message: Message) -> Command:
        packed = struct.pack("4d", message.param1, message.param2, message.param3, message.param4)
        is_retry = bool(getattr(message, "confirmation", 0))
        return cls(
            sender_of(message), message.command, packed, is_retry, not message.target_component
        )

    @property
    def parameters(self) -> tuple[float, ...]:
        """The first four, which are all that a camera's commands use."""
        return struct.unpack("4d", self.packed)
