"""Feeds a recording to the pipeline, as the node feeds it live topics."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator

from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.report import Report
from rgbt_tracking.recordings.recording import Detected, Event, Info, Located, Transforms
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.rig.timing.clock import LONGEST_DELIVERY_NS
from rgbt_tracking.rig.timing.matching import GRACE_NS


def replay(events: Iterable[Event], pipeline: Pipeline) -> Iterator[tuple[Report, float]]:
    """Every report, with none dropped, and the receive time at which it fell due."""
    received = 0.0
    for event in events:
        received = event.received
        feed(event, pipeline)
        yield from ((report, received) for report in iter(pipeline.step, None))
    pipeline.pairer.flush()
    yield from ((report, received) for report in iter(pipeline.step, None))


def feed(event: Event, pipeline: Pipeline) -> None:
    if isinstance(event, Frame):
        pipeline.add(event)
    elif isinstance(event, Info):
        pipeline.set_camera_info(event.camera, event.message, event.image_topic)
    elif isinstance(event, Detected):
        pipeline.add_candidates(event.rows, event.stamp_ns, event.camera)
    elif isinstance(event, Transforms):
        pipeline.localization.transforms.add(event.transforms, event.is_static)
    elif isinstance(event, Located):
        pipeline.localization.fixes.add(event.fix)
    else:
        pipeline.add_depth(event.image, event.stamp_ns)


def from_first_frame(events: Iterable[Event], camera: Camera) -> Iterator[Event]:
    """Begin at `camera`'s first image, since a box drawn on it fits no earlier moment."""
    events = iter(events)
    waiting: deque[Event] = deque()
    for event in events:
        if isinstance(event, Info | Transforms | Located):
            yield event
            continue
        waiting.append(event)
        while event.received - waiting[0].received > 0.8 * GRACE_NS / 1e9:
            waiting.popleft()
        if isinstance(event, Frame) and event.camera == camera:
            _drop_earlier(waiting, event)
            yield from itertools.chain((waiting.popleft() for _ in range(len(waiting))), events)


def _drop_earlier(waiting: deque[Event], first: Frame) -> None:
    """Keep the other camera's images from the nearest by stamp; on two clocks, only the last."""
    others = [each for each in waiting if isinstance(each, Frame) and each is not first]
    gaps = [min(abs(each.stamp_ns - first.stamp_ns), LONGEST_DELIVERY_NS) for each in others]
    nearest = min(reversed(range(len(others))), key=gaps.__getitem__, default=0)
    for frame in others[:nearest]:
        waiting.remove(frame)
