"""FLIR's own formats, which hold temperatures in a form that takes other tools to unpack."""

from __future__ import annotations

import re
import shlex
from pathlib import Path

_HEAD = 2**18  # bytes; a JPEG's FLIR segment follows its EXIF, of at most 64 kB
_RADIOMETRIC = re.compile(rb"\xff\xe1..FLIR\0", re.DOTALL)


def flir_advice(path: Path) -> str:
    """What this file is and how to convert it; empty if it is none of FLIR's."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    name = shlex.quote(str(path))
    if head.startswith(b"\xff\xd8") and _RADIOMETRIC.search(head):
        return (
            f"{path} is a FLIR radiometric JPEG; its 16-bit data comes out with "
            f"`exiftool -b -RawThermalImage {name}` (swap the bytes if that gives a PNG)"
        )
    if not head.startswith((b"FFF\0", b"AFF\0")):
        return ""
    if path.suffix.lower() == ".csq":
        return (
            f"{path} is a FLIR CSQ recording; convert it with `exiftool -ee -b -RawThermalImage "
            f"{name} | ffmpeg -f jpegls_pipe -i - -c:v ffv1 thermal.mkv`"
        )
    return (
        f"{path} is a FLIR SEQ recording; convert it to 16-bit TIFFs with flirpy's "
        f"`split_seqs -i {name} -o frames`"
    )
