"""Where the shipped files are."""

from pathlib import Path


def shipped(name: str) -> Path:
    """The path of a file such as `config/paper.yaml` in a checkout, a venv or a colcon install."""
    for folder in Path(__file__).absolute().parents:
        for path in (folder / name, folder / "share" / "rgbt_tracking" / name):
            if path.exists():
                return path
    raise FileNotFoundError(f"{name} is missing from this install of rgbt_tracking")
