"""What the name of a topic, a folder or a file says of the camera behind it."""

from __future__ import annotations

import re

THERMAL = re.compile(
    r"therm|[lm]wir|boson|lepton|optris|infiray|topdon|temperature|\b(tir|seek|tau)\b"
)
INFRARED = re.compile(r"infrared|\bir\b")  # thermal, or a depth camera's near infrared
COLOR = re.compile(r"colou?r|visible|\b(rgb|eo|vis)\b")
DEPTH = re.compile(r"depth(?! ?(ai|cam|sensor))")
OTHER = re.compile(
    DEPTH.pattern + "|disparity|debug|annotated|overlay|segment|semantic|panoptic|confidence"
    r"|\b(detections?|infra|nir|near ?(ir|infrared)|masks?|seg|labels?|dbg|flow|normals?)\b"
)


def words_of(name: str) -> str:
    """In lower case, with a space for whatever lies between: digits, dashes or a capital."""
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))
