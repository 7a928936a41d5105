"""Output files that are whole or absent, and never take an input's place."""

from __future__ import annotations

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.pair import Image


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, outputs that can't be written or that would change an input.

    An input that is a folder protects everything in it.
    """
    sources = [source for source in inputs if source.exists()]
    taken = set()
    for output in filter(None, outputs):
        real = output.resolve()
        places = [place for place in (real, *real.parents) if place.exists()]
        for source in sources:
            if any(place.samefile(source) for place in places):
                clash = "would lie inside" if source.is_dir() else "would write over"
                raise InputError(f"{output} {clash} the input {source}; name another place")
        if real in taken:
            raise InputError(f"{output} is named for two outputs")
        if not real.parent.is_dir():
            raise InputError(f"{output}: the folder {output.parent} does not exist")
        if real.is_dir():
            raise InputError(f"{output} is a folder; name a file")
        taken.add(real)


def check_suffix(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise InputError(f"{path} is written as {suffix[1:].upper()}, so end its name in {suffix}")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft to write, which becomes `path` if the block ends well. Otherwise nothing changes."""
    check_outputs([path], ())
    if path.exists() and not path.is_file():  # a pipe or a device can't be replaced
        yield path
        return
    real = path.resolve()
    try:
        folder = tempfile.TemporaryDirectory(prefix=".partial-", dir=real.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    with folder:
        draft = Path(folder.name, path.name)
        with named_write_errors(path):
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())  # some file systems tell of a full disk only now
            draft.replace(real)


def write_png(path: Path, picture: Image) -> None:
    check_suffix(path, ".png")
    with whole_file(path) as draft:
        draft.write_bytes(cv2.imencode(".png", picture)[1].tobytes())


@contextmanager
def named_write_errors(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was; say it."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
