"""Where the shipped files are, and what differs between installs."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rgbt_tracking.errors import InputError

# Fast DDS 3, from Kilted on, has new names for the variable and within the file.
_HAS_FAST_DDS_2 = os.environ.get("ROS_DISTRO", "jazzy") in ("humble", "iron", "jazzy")
DDS_PROFILE = f"{'FASTRTPS' if _HAS_FAST_DDS_2 else 'FASTDDS'}_DEFAULT_PROFILES_FILE"
LOSSY_PROFILE = "lossy_network.xml" if _HAS_FAST_DDS_2 else "lossy_network_fastdds3.xml"
PIP_ONLY = {
    "av": "av>=15,<20",
    "onnx": "onnx>=1.14,<2",
    "onnxruntime": "onnxruntime>=1.15,<2",
    "pymavlink": "pymavlink>=2.4.50,<3",
    "rosbags": "rosbags>=0.11.7,<0.12",
}
_DEEPEST = 5  # folders from a prefix down to its packages: local/lib/python3.10/dist-packages


def shipped(name: str) -> Path:
    """The path of a file such as `config/paper.yaml` in a checkout, a venv or a colcon install."""
    above = Path(__file__).absolute().parent.parents[:_DEEPEST]
    checkout = [above[0]] if (above[0] / "package.xml").exists() else []
    for folder in (*checkout, *(prefix / "share" / "rgbt_tracking" for prefix in above)):
        if (folder / name).exists():
            return folder / name
    raise FileNotFoundError(f"{name} is missing from this install of rgbt_tracking")


@contextmanager
def from_pip(package: str, purpose: str) -> Iterator[None]:
    """Around the import of a package that apt does not have. It may be missing, or too old."""
    try:
        yield
    except ImportError:
        wanted = shlex.join([PIP_ONLY[package], *_numpy_pin()])
        # Ubuntu 24.04's pip refuses to install without the variable.
        command = f"PIP_BREAK_SYSTEM_PACKAGES=1 pip install {wanted}"
        raise InputError(f"{purpose} needs {package}, which comes from pip: {command}") from None


def _numpy_pin() -> list[str]:
    """Keeps pip from bringing a NumPy that apt's OpenCV and SciPy were not built for."""
    import numpy  # not at the top, as a node limits BLAS's threads first

    release = tuple(map(int, numpy.__version__.split(".")[:2]))
    if release < (1, 25):  # Humble's SciPy 1.8 stops there
        return ["numpy<1.25"]
    return ["numpy<2"] if release < (2, 0) else []
