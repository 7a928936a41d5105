"""More episodes from the same footage: other starts and rates, and staged hazards."""

from dataclasses import dataclass, fields, replace

import numpy as np

from rgbt_tracking.evaluation.episode import Episode
from rgbt_tracking.evaluation.trials import interpolated, plan_trials
from rgbt_tracking.recordings.clips.labels import present


@dataclass(frozen=True, eq=False)
class Painted(Episode):
    """`paint(image, index)` changes a copy of each image, which it gets with a channel axis."""

    paint: object = None

    def pairs(self):
        for index, pair in enumerate(super().pairs()):
            images = [None if each is None else each.copy() for each in pair.images]
            for image in images:
                if image is not None:
                    self.paint(np.atleast_3d(image), index)
            yield replace(pair, color=images[0], thermal=images[1])


def variations(source, random):
    """A fresh draw of episodes. Painting would contradict a detector's boxes, so those get none."""
    runs = [short_run(source, random, 6)]
    if not source.playback.detections:
        hazards = vanishing, displaced, accompanied, accompanied
        runs += [
            hazard(short_run(source, random, 3.5), random)
            for hazard in hazards
            if random.random() < 0.6
        ]
    trials = plan_trials(source)
    runs += [trials[index] for index in random.permutation(len(trials))[:2]]
    return [each for each in runs if len(each.frames) > 5]


def dense_truths(episode):
    """With the gaps between sparse labels filled."""
    return np.array([interpolated(each, episode.rate / 2) for each in episode.truths])


def short_run(source, random, seconds):
    """From any labelled frame, either way, maybe at a lower rate, on a box drawn a little off."""
    rate, span = source.clip.pair_rate, source.span
    first = int(random.choice(np.flatnonzero(present(source.start_labels))))
    step = int(random.choice([1, 1, 2, 3])) if rate > 15 else 1
    step *= 1 if random.uniform(span.start, span.stop) > first else -1
    frames = range(first, span.stop if step > 0 else span.start - 1, step)
    frames = frames[: round(seconds * max(rate, 15) / abs(step) ** 0.5)]
    box = source.start_labels[first]
    box = box + random.normal(0, 0.03, 4) * np.tile(box[2:], 2)
    stamps = np.abs(np.subtract(frames, first)) / rate
    return Episode(source, "run", frames, stamps, source.labels[:, frames], box)


def vanishing(run, random, start=None):
    """For a while, scenery from elsewhere in the picture covers the target."""
    truths, start = dense_truths(run), start or random.uniform(0.5, 1.8)
    boxes = truths[0].copy()
    hidden = (run.stamps > start) & (run.stamps < start + random.uniform(0.3, 2.5)) & present(boxes)
    truths[:, hidden] = 0
    offset = random.uniform(0.25, 0.75, 2) * [1, 0.3]

    def paint(image, index):
        if hidden[index]:
            rows, columns, cover = _patch(image, boxes[index], 0.95, 3)
            there = np.ix_(
                *(
                    (i + int(k * n)) % n
                    for i, k, n in zip((rows, columns), offset[::-1], image.shape)
                )
            )
            _blend(image, rows, columns, cover, image[there])

    return _painted(run, paint, truths)


def displaced(run, random):
    """A jolt blanks a frame, and leaves the target in another part of the picture."""
    jolt, truths = int(np.searchsorted(run.stamps, random.uniform(0.5, 1.8))), dense_truths(run)
    size = np.array(max(run.source.playback.sizes))
    shift = (random.uniform(-0.4, 0.4, 2) * size).astype(int)
    later = truths[:, jolt:]
    later[..., :2] = np.where(
        present(later)[..., None], (later[..., :2] + shift) % size, later[..., :2]
    )
    later[(later[..., :2] + later[..., 2:] > size).any(axis=-1)] = np.nan

    def paint(image, index):
        if index >= jolt:
            image[:] = np.roll(image, shift[::-1], axis=(0, 1)) if index > jolt else image.mean()

    return _painted(run, paint, truths)


def accompanied(run, random):
    """A copy of the target, mostly in other colours, passes it. The target may vanish then."""
    boxes, meeting = dense_truths(run)[0], random.uniform(1, 2.2)
    heading = np.exp(1j * (random.normal(0, 0.5) + np.pi * random.integers(2)))
    speed, miss = random.uniform(1.2, 4), random.choice([0, 0, 0.8]) + random.normal(0, 0.15)
    path = heading * (speed * (run.stamps - meeting) + 1j * miss)
    is_twin = random.random() < 0.3
    tint = random.normal(0, 45, 3) * (not is_twin)
    gain = 1 if is_twin or random.random() < 0.6 else random.uniform(0.3, 0.7)
    base = (
        vanishing(run, random, meeting + random.uniform(-0.6, 0.6))
        if random.random() < 0.6
        else None
    )

    def paint(image, index):
        if not present(boxes[index]):
            return
        rows, columns, cover = _patch(image, boxes[index], 0.58, 7)
        figure = image[np.ix_(rows, columns)].astype(np.float32)
        if base:
            base.paint(image, index)
        if figure.size:
            figure = (
                figure.mean()
                + gain * (figure - figure.mean())
                + (tint if image.shape[2] == 3 else 0)
            )
            x, y = np.rint(boxes[index, 2:] * (path[index].real, path[index].imag)).astype(int)
            down, across = (
                (each >= 0) & (each < n) for each, n in zip((rows + y, columns + x), image.shape)
            )
            kept = np.ix_(down, across)
            _blend(
                image, rows[down] + y, columns[across] + x, cover[kept], figure[kept].clip(0, 255)
            )

    return _painted(run, paint, base.truths if base else run.truths)


def _patch(image, box, reach, hardness):
    """The rows and columns within `reach` boxes of a box's centre, and a soft mask over them."""
    center = box[:2] + box[2:] / 2
    down, across = (
        abs(np.arange(n) + 0.5 - c) / s for n, c, s in zip(image.shape, center[::-1], box[:1:-1])
    )
    rows, columns = np.flatnonzero(down < reach), np.flatnonzero(across < reach)
    distance = (down[rows, None] ** 4 + across[columns] ** 4) ** 0.25
    return rows, columns, ((reach - distance) * hardness).clip(0, 1)[..., None]


def _blend(image, rows, columns, cover, pixels):
    here = np.ix_(rows, columns)
    image[here] = cover * pixels + (1 - cover) * image[here]


def _painted(episode, paint, truths):
    values = {field.name: getattr(episode, field.name) for field in fields(Episode)}
    return Painted(**values | {"truths": truths}, paint=paint)
