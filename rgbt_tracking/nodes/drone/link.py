"""A MAVLink connection that opens itself again."""

from __future__ import annotations

import math
import select
import time
from typing import Any

from rgbt_tracking.installed import from_pip
from rgbt_tracking.mavlink.component import READ
from rgbt_tracking.mavlink.dialect import Address, Message, mav

with from_pip("pymavlink", "MAVLink"):
    from pymavlink import mavutil

REOPEN = 1.0  # s
CLIENT_TIMEOUT = 10.0  # s for which a UDP peer is written to after it was last heard
MOST_DATAGRAMS, READ_SIZE = 200, 16384
SKIPPED = mav.MAVLink_unknown(0, b"")


class _Codec(mav.MAVLink):
    def decode(self, packet: bytearray) -> Message:
        """Most of what an autopilot sends is for others."""
        is_v2 = packet[0] == mav.PROTOCOL_MARKER_V2
        kind = int.from_bytes(packet[7:10], "little") if is_v2 else packet[5]
        return super().decode(packet) if kind in READ else SKIPPED


class Link:
    """A MAVLink connection that reconnects by itself.

    Only `open` may wait. `problem` says why it is closed.
    """

    def __init__(self, url: str) -> None:
        self.problem = ""
        self._url, self._tried = url, -math.inf
        self._codec = _Codec(None)
        self._codec.robust_parsing = True
        self._connection: Any = None

    def open(self) -> None:
        """Call often."""
        if self._connection or time.monotonic() - self._tried < REOPEN:
            return
        self._tried = time.monotonic()
        try:
            self._connection = mavutil.mavlink_connection(
                self._url, retries=0, udp_timeout=CLIENT_TIMEOUT
            )
            self.problem = ""
        except (ImportError, OSError, ValueError) as error:  # the first, without pyserial
            self.problem = str(error)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def read(self) -> list[Message]:
        try:
            data = self._waiting() if self._connection else b""
        except OSError as error:
            self.problem = str(error)
            self.close()
            return []
        messages = self._codec.parse_buffer(data) or ()
        return [each for each in messages if each is not SKIPPED and each.get_msgId() in READ]

    def send(self, messages: list[Message], sender: Address) -> None:
        """While the link is down they are dropped, as an old rate is worse than none."""
        self._codec.srcSystem, self._codec.srcComponent = sender
        self._codec.file = self._connection
        for message in messages if self._codec.file else ():
            self._codec.send(message)

    def _waiting(self) -> bytes:
        if self._url.startswith("udp"):
            datagrams: list[bytes] = []
            while len(datagrams) < MOST_DATAGRAMS and (datagram := self._connection.recv()):
                datagrams.append(datagram)
            return b"".join(datagrams)
        if not select.select([self._connection.fd], [], [], 0)[0]:
            return b""
        if (data := self._connection.recv(READ_SIZE)) == b"":
            raise ConnectionError("the other end has closed it")
        return data or b""  # pymavlink gives text for nothing
