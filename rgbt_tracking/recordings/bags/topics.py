"""Which of many topics are the two cameras'."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.compressed import decompress
from rgbt_tracking.rig.pair import Camera

_THERMAL = re.compile(
    r"therm|infrared|lwir|boson|lepton|optris|infiray|topdon|temperature|\b(t?ir|seek)\d*\b"
)
_COLOR = re.compile(r"colou?r|visible|\b(rgb|eo)\d*\b")
_NEITHER = re.compile(r"depth|disparity|debug|\binfra\d\b")
_ALIGNED_DEPTH = re.compile(r"(aligned_depth_to_color|depth_registered)[^/]*(/image\w*)?$")

log = logging.getLogger(__name__)


class _Look(Enum):
    """What a topic's pixels say for its being the colour camera, and the thermal."""

    COLOR = 2, 0
    GREY = 1, 1
    DEEP = 0, 2  # one channel of more than 8 bits


_NAMED = 3


def camera_topics(
    counts: Mapping[str, int], first_message: Callable[[str], Any], selection: Selection
) -> dict[Camera, str]:
    """Choose among image topics by their names, then by their pixels. A doubt is refused."""
    listing = ", ".join(f"{topic} ({count} images)" for topic, count in sorted(counts.items()))
    given = {Camera.COLOR: selection.color_topic, Camera.THERMAL: selection.thermal_topic}
    wanted = [camera for camera in Camera if selection.camera in (None, camera)]
    chosen = {camera: named_topic(given[camera], counts) for camera in wanted if given[camera]}
    if len(set(chosen.values())) < len(chosen):
        raise InputError("the colour and the thermal topic are the same")
    if len(chosen) == len(wanted):
        return chosen

    words = _telling_words(counts)
    taken = {_base(topic) for topic in chosen.values()}
    claims = {
        topic: _claims(words[topic], topic, first_message)
        for topic in counts
        if _base(topic) not in taken
        and not _NEITHER.search(words[topic])
        and _is_best_transport(topic, counts)
    }
    for strength in (_NAMED, 2, 1):
        for camera in (each for each in wanted if each not in chosen):
            best = [topic for topic in claims if claims[topic][camera] == strength]
            if len(best) > 1:
                raise _doubt(listing)
            if best:
                chosen[camera] = best[0]
                del claims[best[0]]
    if not chosen or (claims and len(chosen) < len(wanted) and not any(given.values())):
        raise _doubt(listing)
    return dict(sorted(chosen.items()))


def named_topic(name: str, topics: Collection[str]) -> str:
    """The image topic that a user means, with or without its first slash and `/compressed`."""
    full = "/" + name.strip("/")
    for topic in (full, f"{full}/compressed"):
        if topic in topics:
            return topic
    raise InputError(f"there are no images on {name}; there are on {', '.join(sorted(topics))}")


def info_topics(image_topics: Mapping[Camera, str]) -> dict[Camera, str]:
    """Each camera's CameraInfo, beside its images as image_transport has it.

    Where both image topics sit beside the same one, nothing says whose it is.
    """
    beside = {
        camera: _base(topic).rpartition("/")[0] + "/camera_info"
        for camera, topic in image_topics.items()
    }
    return beside if len(set(beside.values())) == len(beside) else {}


def depth_topic(color_topic: str, topics: Collection[str]) -> str | None:
    """Only depth whose name says that it is aligned: any other would give a wrong range."""
    ours = _base(color_topic).removesuffix("color/image") + "depth/image"
    aligned = [topic for topic in topics if topic == ours or _ALIGNED_DEPTH.search(topic)]
    return aligned[0] if len(aligned) == 1 else None


def fix_topic(named: str, topics: Collection[str]) -> str:
    """The robot's own `NavSatFix` topic; empty if there is none, or no telling which."""
    if named:
        if (topic := "/" + named.strip("/")) not in topics:
            listing = ", ".join(sorted(topics)) or "none"
            raise InputError(f"there are no fixes on {named}; topics with some: {listing}")
        return topic
    robots = [topic for topic in topics if not topic.endswith("/target/fix")]
    usual = [topic for topic in robots if topic.endswith(("/gps/fix", "/global_position/global"))]
    if len(best := usual or robots) > 1:
        log.warning("using no fix; choose with --fix-topic from %s", ", ".join(sorted(robots)))
    return best[0] if len(best) == 1 else ""


def transform_topics(image_topic: str, topics: Collection[str]) -> dict[str, bool]:
    """Whether each is static. A robot among several has its own, in its cameras' namespace."""
    return {
        topic: name == "tf_static"
        for topic in topics
        for namespace, _, name in [topic.rpartition("/")]
        if name in ("tf", "tf_static") and image_topic.startswith(f"{namespace}/")
    }


def _doubt(listing: str) -> InputError:
    return InputError(
        f"can't tell which topics are the cameras; choose with --color-topic and --thermal-topic "
        f"from {listing}"
    )


def _base(topic: str) -> str:
    return topic.removesuffix("/compressed")


def _is_best_transport(topic: str, counts: Mapping[str, int]) -> bool:
    """Raw pixels are exact, but a recorder often misses many of them."""
    raw, compressed = _base(topic), _base(topic) + "/compressed"
    return topic == (raw if counts.get(raw, 0) >= 0.9 * counts.get(compressed, 0) else compressed)


def _telling_words(topics: Collection[str]) -> dict[str, str]:
    """Each name's words, less a namespace such as `/thermal_rig` that every camera is in."""
    shared = 0
    parts = {topic: _base(topic).lower().split("/") for topic in topics}
    while all(len(each) > shared + 2 for each in parts.values()) and (
        len({each[shared] for each in parts.values()}) == 1
    ):
        shared += 1
    return {topic: re.sub("[_-]", " ", " ".join(each[shared:])) for topic, each in parts.items()}


def _claims(words: str, topic: str, first_message: Callable[[str], Any]) -> tuple[int, int]:
    if _THERMAL.search(words):  # a false-colour picture is a weaker claim than the data
        return 0, _NAMED - bool(_COLOR.search(words))
    if _COLOR.search(words):
        return _NAMED, 0
    return _look(first_message(topic)).value


def _look(message: Any) -> _Look:
    if hasattr(message, "encoding"):
        if message.encoding in ("mono8", "8UC1"):
            return _Look.GREY
        return _Look.DEEP if re.fullmatch(r"mono16|\d+[USF]C1", message.encoding) else _Look.COLOR
    try:
        pixels = decompress(message.data if message else b"")
    except InputError:
        return _Look.GREY
    if pixels.ndim == 3:
        return _Look.COLOR
    return _Look.DEEP if pixels.itemsize > 1 or "16" in message.format else _Look.GREY
