"""Our trackers beside OpenCV's, on one thread, taking turns on the same frames.

Usage: python benchmarks/speed.py [CLIPS] [--frames N] [--siamese FOLDER] [--peer-input INPUT]

Without CLIPS it runs on the simulated scene, and adds how the time scales. Times are CPU time for
`update` alone. Ours get both cameras. FOLDER is a `siamese.model`, and adds the rows that use it.
"""

import argparse
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from rgbt_tracking import Box, MultiTracker, State, TrackerSettings
from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.dataset import find_clips
from rgbt_tracking.evaluation.metrics import compare, score
from rgbt_tracking.evaluation.runs import plan_runs
from rgbt_tracking.recordings.clips.layouts import CLIP
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.siamese.network import (
    SEARCH_SIDE,
    TEMPLATE_SIDE,
    load_network,
    template_side,
)
from rgbt_tracking.tracking.siamese.opinion import best_boxes
from rgbt_tracking.tracking.window import warp

ALGORITHMS = ("graph_struck", "compressive_kalman")
TURN = 10  # frames; short turns share out a busy machine's noise


class Ours:
    def __init__(self, algorithm, pair, boxes, siamese=""):
        self.tracker = MultiTracker(
            algorithm, TrackerSettings().updated({"siamese.model": siamese})
        )
        for box in boxes:
            self.tracker.start(pair, box)

    def prepare(self, pair):
        return pair

    def update(self, pair):
        return self.tracker.update(pair)[0].box


class Peer:
    def __init__(self, tracker, source, pair, box):
        self.tracker, self.source, self.box = tracker, source, box
        tracker.init(self.prepare(pair), [round(number) for number in box])

    def prepare(self, pair):
        if pair.thermal is None or (self.source == "color" and pair.color is not None):
            return pair.color
        thermal = pair.thermal if pair.thermal.dtype == np.uint8 else readable(pair.thermal)
        thermal = cv2.cvtColor(thermal, cv2.COLOR_GRAY2BGR)
        if self.source == "thermal" or pair.color is None:
            return thermal
        return cv2.addWeighted(pair.color, 0.5, thermal, 0.5, 0)

    def update(self, image):
        found, box = self.tracker.update(image)
        self.box = box if found else self.box
        return self.box


class NanoTrack:
    """NanoTrack v3 alone, with its authors' numbers, in the manner of an OpenCV tracker."""

    SIZE_RATE = 0.348

    def __init__(self, folder):
        self.network = load_network(folder)

    def init(self, image, box):
        self.box = Box(*box)
        self.template = self.network.features(self.crop(image, TEMPLATE_SIDE))

    def update(self, image):
        log_odds, boxes = self.network.respond(self.template, self.crop(image, SEARCH_SIDE))
        boxes = boxes * template_side(*self.box[2:]) / TEMPLATE_SIDE + (*self.box.center, 0, 0)
        found, odds = best_boxes(log_odds, boxes, self.box)[0]
        size = np.array(self.box[2:], float)
        size += self.SIZE_RATE * expit(odds) * (found[2:] - size)
        center = np.clip(found.center, 0, image.shape[1::-1])
        self.box = Box.around(*center, *size.clip(10, image.shape[1::-1]))
        return True, self.box

    def crop(self, image, pixels):
        step = template_side(*self.box[2:]) / TEMPLATE_SIDE
        x, y = np.subtract(self.box.center, step * pixels / 2)
        return warp(image, (step, 0, x, 0, step, y), (pixels, pixels))


def peers(siamese):
    makers = {"CSRT": cv2.TrackerCSRT_create, "KCF": cv2.TrackerKCF_create}
    return makers | ({"NanoTrack v3": lambda: NanoTrack(siamese)} if siamese else {})


def race(trackers, pairs):
    """Each tracker's milliseconds and box for every pair, by its name."""
    rows = {name: [] for name in trackers}
    while turn := [pair for _, pair in zip(range(TURN), pairs)]:
        for name, tracker in trackers.items():
            for frame in map(tracker.prepare, turn):
                began = time.thread_time()
                box = tracker.update(frame)
                rows[name].append((1000 * (time.thread_time() - began), *box))
    return {name: np.array(each) for name, each in rows.items()}


def against_peers(clips, args):
    """`clips` gives each clip's pairs and labels."""
    times, comparisons = {}, {}
    for pairs, labels in clips:
        first, box = next(pairs), labels[0, 0]
        trackers = {name: Ours(name, first, [box]) for name in ALGORITHMS}
        if args.siamese:
            trackers["with siamese.model"] = Ours(ALGORITHMS[0], first, [box], args.siamese)
        for name, make in peers(args.siamese).items():
            trackers[name] = Peer(make(), args.peer_input, first, box)
        for name, rows in race(trackers, pairs).items():
            times.setdefault(name, []).append(rows[:, 0])
            boxes = np.vstack([box, rows[:, 1:]])
            comparisons.setdefault(name, []).append(compare(boxes, labels, CONVENTIONS[CLIP]))
    means = {name: np.mean([clip.mean() for clip in each]) for name, each in times.items()}
    print(f"{'':20}{'ms':>7}{'x CSRT':>8}{'p99 ms':>8}{'p99/p50':>9}{'success':>9}")
    for name, mean in means.items():
        success = score(comparisons[name], CONVENTIONS[CLIP]).success
        median, slowest = np.percentile(np.concatenate(times[name]), [50, 99])
        speed = f"{mean:7.2f}{means['CSRT'] / mean:8.1f}{slowest:8.2f}{slowest / median:9.1f}"
        print(f"{name:20}{speed}{success:9.3f}")


def simulated(scene, frames):
    return (scene.pair(frame / 30) for frame in range(frames))


def detected(pair, scene, count):
    """With the target's box, and others of its size that stand all over the picture."""
    box = scene.box(pair.stamp)
    corners = np.random.default_rng(0).uniform(0, np.subtract(scene.size, box[2:]), (count - 1, 2))
    return replace(pair, detections=[(*box, 0.9), *((*at, *box[2:], 0.9) for at in corners)])


def cost(algorithm, size=(640, 480), height=96, targets=1, vanishes=False, detections=0):
    """Milliseconds for each frame of a simulated scene."""
    scene = Scene(size, (640, 480), height=height / size[1], story=False)
    tracker = Ours(algorithm, scene.pair(0), [scene.box(0)] * targets)
    if vanishes:
        scene = Scene(size, path=lambda seconds: (1.2, 0.0), story=False)
    pairs = simulated(scene, 300)
    if detections:
        pairs = (detected(pair, scene, detections) for pair in pairs)
    next(pairs)
    times = race({algorithm: tracker}, pairs)[algorithm][:, 0]
    assert (tracker.tracker.tracks[0].state is State.LOST) == vanishes
    return times


def scaling():
    heads = "1080p/480p", "400/40 px", "8 targets/1", "lost p99/p50", "20 detections/0"
    print(f"\n{'':20}" + "".join(f"{head:>17}" for head in heads))
    for name in ALGORITHMS:
        usual, full_hd = cost(name), (1920, 1080)
        ratios = (
            cost(name, full_hd, 216).mean() / usual.mean(),
            cost(name, full_hd, 400).mean() / cost(name, full_hd, 40).mean(),
            cost(name, targets=8).mean() / usual.mean(),
            np.percentile(cost(name, vanishes=True), 99) / np.median(usual),
            cost(name, detections=20).mean() / usual.mean(),
        )
        print(f"{name:20}" + "".join(f"{ratio:17.2f}" for ratio in ratios))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path, nargs="?")
    parser.add_argument("--frames", type=int, help="the most of each run")
    parser.add_argument("--siamese")
    parser.add_argument("--peer-input", choices=["color", "thermal", "blend"], default="color")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    if args.clips:
        runs = [run for clip in find_clips([args.clips]) for run in plan_runs(clip)]
        first = slice(args.frames)
        against_peers(
            [(islice(run.pairs(), args.frames), run.truths[:, first]) for run in runs], args
        )
    else:
        scene, frames = Scene(story=False), 360  # in the dark, the peers lose it and idle
        labels = np.array([[scene.box(frame / 30) for frame in range(frames)]])
        against_peers([(simulated(scene, frames), labels)], args)
        scaling()


if __name__ == "__main__":
    main()
