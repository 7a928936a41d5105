"""Setting up and starting the processes that nodes run in."""

from __future__ import annotations

import ctypes
import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import DDS_PROFILE, shipped

# A profile's own transports would override each of these.
_DDS_VARIABLES = (
    *("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"),
    *("FASTDDS_BUILTIN_TRANSPORTS", "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE"),
)
_DDS_FILES = "DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
TRIM_THRESHOLD, MMAP_THRESHOLD = 256 << 20, 32 << 20


def tune_process() -> None:
    """Call before NumPy is imported: one thread for the maths, and reuse of image-sized blocks."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    # By default glibc maps every image afresh, and faulting its pages in outweighs the tracking.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD)
    libc.mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD)


def use_shared_memory() -> None:
    """Give this process and its children the shipped DDS profile, unless the user set DDS up."""
    is_set_up = (
        os.environ.get("ROS_LOCALHOST_ONLY") == "1"
        or any(name in os.environ for name in _DDS_VARIABLES)
        or any(map(os.path.exists, _DDS_FILES))
    )
    if not is_set_up:
        os.environ[DDS_PROFILE] = str(shipped("config/shared_memory.xml"))


def shrink_shared_memory() -> None:
    """The shipped profile is sized for camera drivers; our nodes publish far less."""
    with suppress(OSError):  # no profile, or one for Fast DDS to complain of
        given = Path(os.environ.get(DDS_PROFILE, "")).read_bytes()
        if given == shipped("config/shared_memory.xml").read_bytes():
            os.environ[DDS_PROFILE] = str(shipped("config/shared_memory_small.xml"))


def isolate() -> None:
    """Keep this process and its children away from any robot: own domain, this machine only."""
    os.environ["ROS_DOMAIN_ID"] = str(_claim_domain(int(os.environ.get("ROS_DOMAIN_ID") or 0)))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)


def _claim_domain(users: int) -> int:
    """One that no other demo or test has. The kernel frees the claim when this process ends."""
    claim = socket.socket(socket.AF_UNIX)
    for domain in range(50, 100):
        if domain != users:
            with suppress(OSError):
                claim.bind(f"\0rgbt_tracking_domain_{domain}")
                claim.detach()
                return domain
    raise InputError("every spare ROS domain is taken by another demo")


def node_command(
    name: str, parameters: Mapping[str, Any] | None = None, ros_args: Sequence[str] = ()
) -> list[str]:
    """The command line that runs a node of this package."""
    command = [sys.executable, "-m", "rgbt_tracking.nodes.main", name, "--ros-args", *ros_args]
    for key, value in (parameters or {}).items():
        command += ["-p", f"{key}:={json.dumps(value)}"]
    return command


@contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """A child process that is stopped on the way out. `options` are Popen's."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
