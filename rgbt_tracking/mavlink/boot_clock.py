"""A sender's `time_boot_ms` on our clock."""

from __future__ import annotations

from collections import deque

REMEMBERED = 100  # messages; counted, not timed, so that a stalled link's backlog stays old
REBOOT_MS = 1000  # a stamp that steps back by less is only out of order


class BootClock:
    """Maps a sender's time since boot onto our clock.

    Takes the quickest of the recent messages to have come at once.
    """

    def __init__(self) -> None:
        self.reboots = 0
        self._newest_ms = 0
        self._offsets: deque[float] = deque(maxlen=REMEMBERED)

    def time_of(self, boot_ms: int, arrival: float) -> float:
        if not boot_ms:  # some gimbals keep no time
            return arrival
        if boot_ms < self._newest_ms - REBOOT_MS:
            self.reboots, self._newest_ms = self.reboots + 1, 0
            self._offsets.clear()
        self._newest_ms = max(self._newest_ms, boot_ms)
        self._offsets.append(arrival - boot_ms / 1e3)
        return boot_ms / 1e3 + min(self._offsets)
