"""What the benchmarks share: their command line, and the cost of a whole process."""

import argparse
import inspect
import os
import subprocess
import sys
from pathlib import Path

import cv2

RGBT = "-m", "rgbt_tracking.cli.main"
# A child's peak memory starts from its parent's, so a small parent does the measuring.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""

sys.path.append(str(Path(__file__).parents[2] / "test"))  # for the tests' writers of recordings


def run(*benchmarks):
    """Run the function that the command line names, and exit with 1 if it returns False.

    A parameter with a default is an option of that type, `folders` is several paths, and any
    other is one path.
    """
    if "OPENBLAS_NUM_THREADS" not in os.environ:  # NumPy has read it already
        os.execve(sys.executable, sys.orig_argv, os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    commands = parser.add_subparsers(required=True, dest="benchmark")
    named = {each.__name__.replace("_", "-"): each for each in benchmarks}
    for name, benchmark in named.items():
        about = inspect.getdoc(benchmark)
        command = commands.add_parser(name, help=about.splitlines()[0], description=about)
        for each in inspect.signature(benchmark).parameters.values():
            if each.default is not each.empty:
                command.add_argument(
                    f"--{each.name}", type=type(each.default), default=each.default
                )
            else:
                command.add_argument(
                    each.name, type=Path, nargs="+" if each.name == "folders" else None
                )
    arguments = vars(parser.parse_args())
    cv2.setNumThreads(1)
    sys.exit(named[arguments.pop("benchmark")](**arguments) is False)


def process_cost(*arguments, status=0):
    """A Python process's CPU seconds, with its workers', and its peak memory in MB."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    ended, seconds, megabytes = subprocess.check_output(command).split()
    assert int(ended) == status, arguments
    return float(seconds), float(megabytes)
