"""Pairing by message_filters, for rigs that rely on its behaviour."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.frame import Frame

QUEUE_SIZE = 10


class Synchronizer:
    """Pairs frames with message_filters.

    `policy` is `exact` or `approximate`. `on_pair` gets the colour and the thermal frame.
    """

    def __init__(self, policy: str, slop: float, on_pair: Callable[[Frame, Frame], None]) -> None:
        try:
            import message_filters
        except ImportError as error:
            raise InputError(
                f"sync: {policy} needs message_filters, which only a ROS 2 install has; "
                "use sync: nearest"
            ) from error
        self.unpaired = 0  # frames since the last pair
        self._on_pair = on_pair
        self._inputs = [message_filters.SimpleFilter(), message_filters.SimpleFilter()]
        self._newest_ns = [0, 0]
        self._filter = (
            message_filters.TimeSynchronizer(self._inputs, QUEUE_SIZE)
            if policy == "exact"
            else message_filters.ApproximateTimeSynchronizer(self._inputs, QUEUE_SIZE, slop)
        )
        self._filter.registerCallback(self._paired)

    def add(self, frame: Frame, header: Any) -> None:
        # The filter evicts its smallest stamps, so after a jump back it would keep only stale ones.
        if frame.stamp_ns < self._newest_ns[frame.camera]:
            self._filter.queues[frame.camera].clear()
        self._newest_ns[frame.camera] = frame.stamp_ns
        self.unpaired += 1
        self._inputs[frame.camera].signalMessage(SimpleNamespace(header=header, frame=frame))

    def _paired(self, color: SimpleNamespace, thermal: SimpleNamespace) -> None:
        self.unpaired = 0
        self._on_pair(color.frame, thermal.frame)
