"""Asking for the telemetry that does not come often enough."""

from __future__ import annotations

import math
from collections import Counter

from rgbt_tracking.mavlink.dialect import Address, mav
from rgbt_tracking.mavlink.outbox import Outbox

GIMBAL = mav.MAVLINK_MSG_ID_GIMBAL_DEVICE_ATTITUDE_STATUS
RATES = {  # Hz
    GIMBAL: 20,
    mav.MAVLINK_MSG_ID_ATTITUDE: 20,
    mav.MAVLINK_MSG_ID_GLOBAL_POSITION_INT: 5,
    mav.MAVLINK_MSG_ID_GIMBAL_MANAGER_STATUS: 2,
    mav.MAVLINK_MSG_ID_GPS_RAW_INT: 1,
}
WINDOW = 1.0  # s
ENOUGH = 0.6  # of a rate
RETRY = 5.0  # s


class Streams:
    """Requests the telemetry messages that come too rarely.

    Goes by what arrives, since a reboot or a ground station may reset the rates at any time. A
    stream that is fast already is left alone, as others on the link may need it so.
    """

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._counts: Counter[tuple[Address, int]] = Counter()
        self._asked: dict[tuple[Address, int], float] = {}
        self._began: float | None = None

    def count(self, sender: Address, kind: int) -> None:
        self._counts[sender, kind] += 1

    def ask_again(self) -> None:
        """Without the usual wait, as the autopilot has been away."""
        self._asked.clear()

    def tick(self, autopilot: Address, gimbal: Address | None, now: float) -> None:
        if self._began is None:
            self._began = now
        if (span := now - self._began) < WINDOW:
            return
        counts, self._counts, self._began = self._counts, Counter(), now
        if not counts:
            self.ask_again()
            return
        for stream in [*((autopilot, kind) for kind in RATES), (gimbal or autopilot, GIMBAL)]:
            sender, kind = stream
            is_slow = counts[stream] < ENOUGH * RATES[kind] * span
            if is_slow and now - self._asked.get(stream, -math.inf) > RETRY:
                self._asked[stream] = now
                interval = 1e6 / RATES[kind]
                self._outbox.command(sender, mav.MAV_CMD_SET_MESSAGE_INTERVAL, kind, interval)
