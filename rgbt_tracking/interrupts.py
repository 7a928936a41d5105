"""SIGINT and SIGTERM for commands that have files to finish."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.signal = number


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises `Interrupted`. Later ones are ignored, so that clean-up finishes."""

    def interrupt(number: int, _: Any) -> None:
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise Interrupted(number)

    with _handled_by(interrupt):
        yield


@contextmanager
def interrupts_deferred() -> Iterator[list[int]]:
    """Hold signals until the block ends. It can watch the list to stop at a good moment."""
    received: list[int] = []
    with _handled_by(lambda number, _: received.append(number)):
        yield received
    if received:
        signal.raise_signal(received[0])


_SIGNALS = signal.SIGINT, signal.SIGTERM


@contextmanager
def _handled_by(handler: Callable[[int, Any], None]) -> Iterator[None]:
    before = [signal.signal(number, handler) for number in _SIGNALS]
    try:
        yield
    finally:
        for number, previous in zip(_SIGNALS, before, strict=True):
            if signal.getsignal(number) is handler:
                signal.signal(number, previous)
