"""Chooses the two cameras and their depth among image topics, live or in a bag."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from rgbt_tracking.errors import InputError
from rgbt_tracking.rig.decoding.transports import TRANSPORTS, base_topic, samples_of, video_codec
from rgbt_tracking.rig.naming.keywords import COLOR, DEPTH, INFRARED, OTHER, THERMAL, words_of
from rgbt_tracking.rig.naming.topics import DEPTH_TOPIC, IMAGE_TOPICS, absolute, listed_topic
from rgbt_tracking.rig.pair import Camera

_STEREO = re.compile(r"stereo|\b(left|right)\b")
_ALIGNED = re.compile(
    r"aligned_depth_to_(color|rgb)|depth_registered|depth_to_rgb|depth_in_(color|visual)"
)
_NAMED, _LIKELY, _POSSIBLE = 3, 2, 1  # how strongly a topic claims to be a camera


def camera_topics(
    counts: Mapping[str, int], first_message: Callable[[str], Any], given: Mapping[Camera, str]
) -> dict[Camera, str]:
    """Choose among image topics by their names, then by their pixels. A doubt is refused.

    `given` has each camera that is wanted, with the topic that the user named or an empty one.
    """
    wanted = sorted(given)
    chosen = {camera: named_topic(given[camera], counts) for camera in wanted if given[camera]}
    if len(set(chosen.values())) < len(chosen):
        raise InputError("the colour and the thermal topic are the same")
    if len(chosen) == len(wanted):
        return chosen

    words = _telling_words(counts)
    taken = {base_topic(topic) for topic in chosen.values()}
    claims = {
        topic: _claims(topic, words, first_message)
        for topic in possible_cameras(counts)
        if base_topic(topic) not in taken
    }
    for strength in (_NAMED, _LIKELY, _POSSIBLE):
        for camera in (each for each in wanted if each not in chosen):
            best = [topic for topic in claims if claims[topic][camera] == strength]
            if len(best) > 1:
                raise _doubt(counts)
            if best:
                chosen[camera] = best[0]
                del claims[best[0]]
    if len(wanted) == len(claims) == 1 and not chosen and max(max(claims.values())) <= _POSSIBLE:
        chosen[wanted[0]] = claims.popitem()[0]  # --camera says what the only stream is
    if not chosen or (claims and len(chosen) < len(wanted) and not any(given.values())):
        raise _doubt(counts)
    return dict(sorted(chosen.items()))


def possible_cameras(counts: Mapping[str, int]) -> list[str]:
    """The best transport of each stream, but for depth, masks and drawings."""
    words = _telling_words(counts)
    return [topic for topic in _streams(counts) if not OTHER.search(words[topic])]


def passed_over(counts: Mapping[str, int], used: Collection[str]) -> list[str]:
    """The streams of which no transport is used."""
    bases = {base_topic(topic) for topic in used}
    return sorted(topic for topic in _streams(counts) if base_topic(topic) not in bases)


def named_topic(name: str, counts: Mapping[str, int]) -> str:
    """The image topic that a user means, with or without its first slash and its transport."""
    packed = (each for each in _streams(counts) if base_topic(each) == absolute(name))
    return listed_topic(name if absolute(name) in counts else next(packed, name), counts, "images")


def depth_topic(color_topic: str, counts: Mapping[str, int]) -> str:
    """Only depth whose name says that it is aligned to this camera: other depth misleads."""
    color = base_topic(color_topic)

    def is_aligned(topic: str) -> bool:
        if topic == color.removesuffix(IMAGE_TOPICS[Camera.COLOR]) + DEPTH_TOPIC:
            return True
        found = _ALIGNED.search(topic)
        words = set(re.split("[/_]", _ALIGNED.sub("", topic))) - {"depth", "image", "raw", "rect"}
        return bool(found) and words <= set(re.split("[/_]", color))

    aligned = [topic for topic in _streams(counts) if is_aligned(base_topic(topic))]
    return aligned[0] if len(aligned) == 1 else ""


def _doubt(counts: Mapping[str, int]) -> InputError:
    listing = ", ".join(f"{topic} ({count} images)" for topic, count in sorted(counts.items()))
    return InputError(
        "can't tell which topics are the cameras; choose with --color-topic and --thermal-topic, "
        f"or only one of them, from {listing}"
    )


def _streams(counts: Mapping[str, int]) -> list[str]:
    """Each stream's best transport. Raw pixels are exact, but a recorder often misses many."""
    best = []
    for base in dict.fromkeys(map(base_topic, counts)):
        offered = [each for each in (base, *(f"{base}/{t}" for t in TRANSPORTS)) if each in counts]
        if not DEPTH.search(words_of(base)):  # on other images, that plugin sends empty messages
            offered = [each for each in offered if each != f"{base}/compressedDepth"] or offered
        most = max(counts[each] for each in offered)
        best.append(next(each for each in offered if counts[each] >= 0.9 * most))
    return best


def _telling_words(topics: Collection[str]) -> dict[str, str]:
    """Each name's words, less a namespace such as `/thermal_rig` that every camera is in."""
    shared = 0
    parts = {topic: base_topic(topic).split("/") for topic in topics}
    while all(len(each) > shared + 2 for each in parts.values()) and (
        len({each[shared] for each in parts.values()}) == 1
    ):
        shared += 1
    is_alone = len({*map(base_topic, topics)}) == 1
    found = {}
    for topic, each in parts.items():
        words = words_of(" ".join(each[shared:]))
        if is_alone and not COLOR.search(words):
            words = words_of(base_topic(topic))
        found[topic] = words + " depth" * _is_lone_depth(topic, topics)
    return found


def _is_lone_depth(topic: str, topics: Collection[str]) -> bool:
    return topic.endswith("/compressedDepth") and base_topic(topic) not in topics


def _claims(
    topic: str, words: Mapping[str, str], first_message: Callable[[str], Any]
) -> tuple[int, int]:
    """How strongly the topic claims to be the colour camera, and the thermal."""
    name = words[topic]
    if THERMAL.search(name) or ("flir" in topic.lower() and INFRARED.search(name)):
        # A false-colour picture is a weaker claim than the data.
        return 0, _LIKELY if COLOR.search(name) else _NAMED
    if INFRARED.search(name):
        return 0, 0 if _STEREO.search(name) or _is_in_depth_camera(topic, words) else _LIKELY
    if COLOR.search(name):
        return _NAMED, 0
    encoding = _encoding(first_message(topic))
    if not re.fullmatch(r"mono\d+|\d+[USF]C1", encoding):
        return _LIKELY, 0
    if encoding in ("mono8", "8UC1"):  # as from any monochrome camera
        return _POSSIBLE, _LIKELY * ("flir" in name)
    if "flir" in name:  # which makes colour cameras too
        return 0, _NAMED
    could_be_depth = encoding in ("16UC1", "32FC1") and len({*map(base_topic, words)}) > 1
    return 0, 0 if could_be_depth or _STEREO.search(name) else _LIKELY


def _is_in_depth_camera(topic: str, topics: Collection[str]) -> bool:
    """Their drivers put `ir` beside `depth` and `color`, in the camera's namespace."""
    namespace = re.split(r"/[^/]*(?:infrared|(?<![a-z])ir(?![a-z]))", topic.lower())[0]
    kinds = "depth|color|rgb" if namespace else "depth"
    return any(re.match(f"{re.escape(namespace)}/({kinds})", each.lower()) for each in topics)


def _encoding(message: Any) -> str:
    """The message's encoding, as far as it tells grey from colour, and 8 bits from more."""
    label = getattr(message, "format", getattr(message, "encoding", ""))
    if hasattr(message, "step"):
        return str(label)
    if not hasattr(message, "format") or video_codec(label, message.data):
        return next(iter(re.findall(r"mono\d+", label)), "bgr8" if message else "mono8")
    try:
        pixels, encoding = samples_of(message)
    except InputError:
        return "mono8"
    declared = label.partition(";")[0]
    if encoding or re.fullmatch(r"mono16|\d+[USF]C1", declared):
        return str(encoding or declared)
    return "bgr8" if pixels.ndim == 3 else "mono16" if pixels.itemsize > 1 else "mono8"
