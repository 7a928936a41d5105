"""SIGINT and SIGTERM for commands that have files to finish."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = signal.SIGINT, signal.SIGTERM

# One list for each open `interrupts_deferred` block, of the signal that it is holding.
_held: list[list[int]] = []


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.signal = number


@contextmanager
def interruptible() -> Iterator[None]:
    """The first signal raises `Interrupted`. Later ones are ignored, so that clean-up finishes."""
    before = [signal.signal(number, _interrupt) for number in _SIGNALS]
    try:
        yield
    finally:
        for number, previous in zip(_SIGNALS, before, strict=True):
            if signal.getsignal(number) is _interrupt:
                signal.signal(number, previous)


@contextmanager
def interrupts_deferred() -> Iterator[list[int]]:
    """Within `interruptible`, put off `Interrupted` until this block has ended.

    The block can watch the list, to stop at a good moment.
    """
    _held.append([])
    try:
        yield _held[-1]
    finally:
        received = _held.pop()
    if received:
        _interrupt(received[0], None)


def _interrupt(number: int, _: object) -> None:
    for each in _SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    if not _held:
        raise Interrupted(number)
    _held[-1].append(number)
