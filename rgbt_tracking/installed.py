"""Where the shipped files are."""

from pathlib import Path

_DEEPEST = 5  # folders from a prefix down to its packages: local/lib/python3.10/dist-packages


def shipped(name: str) -> Path:
    """The path of a file such as `config/paper.yaml` in a checkout, a venv or a colcon install."""
    above = Path(__file__).absolute().parent.parents[:_DEEPEST]
    checkout = [above[0]] if (above[0] / "package.xml").exists() else []
    for folder in (*checkout, *(prefix / "share" / "rgbt_tracking" for prefix in above)):
        if (folder / name).exists():
            return folder / name
    raise FileNotFoundError(f"{name} is missing from this install of rgbt_tracking")
