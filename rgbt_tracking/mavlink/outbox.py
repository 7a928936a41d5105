"""Queues outgoing messages."""

from __future__ import annotations

from rgbt_tracking.mavlink.command import Command
from rgbt_tracking.mavlink.dialect import Address, Message, mav

TEXT_CHUNK = 50  # bytes in a STATUSTEXT


class Outbox:
    """The queue of messages to send, and of warnings to log."""

    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._warnings: list[str] = []
        self._text_id = 0

    def take(self) -> list[Message]:
        messages, self._messages = self._messages, []
        return messages

    def take_warnings(self) -> list[str]:
        """The lines that the pilot was sent, for the log."""
        warnings, self._warnings = self._warnings, []
        return warnings

    def send(self, message: Message) -> None:
        self._messages.append(message)

    def command(self, target: Address, command: int, *parameters: float) -> None:
        seven = (*parameters, *[0.0] * (7 - len(parameters)))
        self.send(mav.MAVLink_command_long_message(*target, command, 0, *seven))

    def acknowledge(self, command: Command, result: int) -> None:
        progress = 255 if result == mav.MAV_RESULT_IN_PROGRESS else 0  # unknown
        self.send(mav.MAVLink_command_ack_message(command.id, result, progress, 0, *command.sender))

    def warn_pilot(self, line: str) -> None:
        self._warnings.append(line)
        text, text_id = line.encode("ascii", "replace"), 0
        if len(text) > TEXT_CHUNK:
            text_id = self._text_id = self._text_id % 0xFFFF + 1
            text += b"\0"  # marks the last chunk
        for index, start in enumerate(range(0, len(text), TEXT_CHUNK)):
            chunk = text[start : start + TEXT_CHUNK]
            self.send(
                mav.MAVLink_statustext_message(mav.MAV_SEVERITY_WARNING, chunk, text_id, index)
            )
