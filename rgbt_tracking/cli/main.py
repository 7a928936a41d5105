"""The `rgbt` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import importlib
import logging
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from rgbt_tracking import __version__
from rgbt_tracking.errors import InputError
from rgbt_tracking.interrupts import Interrupted, interruptible

COMMANDS = {
    "demo": "run simulated cameras and the tracker node, and write a video",
    "track": "follow a target through a bag, a video or a folder of frames",
    "record": "record what `review` needs of a live run",
    "review": "show what the tracker did in a recorded run",
    "play": "publish a recording as camera topics",
    "eval": "score the tracker against a data set's labels",
    "calibrate": "find the registration between the two cameras",
    "doctor": "say what is wrong with live topics or a bag, and how to fix it",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: what its `run` returns, or 0."""
    argv = (sys.argv[1:] if argv is None else argv) or ["--help"]
    # Read when NumPy and OpenCV load. Our matrices are too small for threads, and a failure
    # should be told once, by us.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    log = logging.getLogger("rgbt_tracking")
    log.handlers = [logging.StreamHandler()]
    log.handlers[0].setFormatter(logging.Formatter("rgbt: %(message)s"))
    try:
        with interruptible():
            args = _parser(argv[0]).parse_args(argv)
            import cv2  # only now, as --help does without it

            cv2.setNumThreads(1)
            return int(args.run(args) or 0)
    except Interrupted as interrupt:
        return 128 + interrupt.signal
    except BrokenPipeError:  # as in `rgbt track ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename is not None
        message = f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[union-attr]
        print("rgbt:", *message.splitlines(), file=sys.stderr)
        return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen command is imported, which keeps the others' libraries off its start-up."""
    parser = _Parser(prog="rgbt", description="Follow a target with a colour and a thermal camera.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = importlib.import_module(f"rgbt_tracking.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            # Before Python 3.13, argparse takes the value in `--box -5,3,40,40` for an option.
            command._negative_number_matcher = re.compile(r"-\.?\d")
    return parser


if __name__ == "__main__":
    sys.exit(main())
