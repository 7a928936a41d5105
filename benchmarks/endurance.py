"""Memory and frame time over a long run, in which targets start, get lost, return and stop.

Usage: python benchmarks/endurance.py [--frames 200000]

The algorithms take half of the frames each. It fails if memory grows by 10 MB after the first
tenth of either half.
"""

import argparse
import resource
import sys
import time
from collections import Counter

import cv2
import numpy as np

from rgbt_tracking import MultiTracker, Pair
from rgbt_tracking.recordings.simulation import Scene

LOOP = 240  # frames; the target is away for the third quarter
MOST_GROWTH = 10  # MB


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(algorithm, frames, pictures, boxes):
    tracker, states, tenths = MultiTracker(algorithm), Counter(), []
    tenth = max(frames // 10 // LOOP, 1) * LOOP
    began = time.thread_time()
    for frame in range(frames):
        step = frame % LOOP
        pair = Pair(*pictures[step].images, frame / 30)
        states.update(track.state.name for track in tracker.update(pair))
        if step == 10:
            if len(tracker.tracks) == 2:
                tracker.stop(tracker.tracks[0].id)
            tracker.start(pair, boxes[step])
        if (frame + 1) % tenth == 0:
            tenths.append((1000 * (time.thread_time() - began) / tenth, peak_megabytes()))
            began = time.thread_time()
    times, memory = np.transpose(tenths[1:])
    print(f"{algorithm}: {dict(states)}")
    print(f"  memory grew {memory[-1] - memory[0]:.1f} MB; ms a frame: {times.round(2)}")
    return memory[-1] - memory[0] < MOST_GROWTH


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, default=200_000)
    frames = parser.parse_args().frames
    cv2.setNumThreads(1)
    scene = Scene((320, 240), story=False)
    empty = Scene((320, 240), path=lambda seconds: (1.2, 0.0), story=False)
    pictures = [(empty if step * 4 // LOOP == 2 else scene).pair(step / 30) for step in range(LOOP)]
    boxes = [scene.box(step / 30) for step in range(LOOP)]
    bounded = [
        run(algorithm, frames // 2, pictures, boxes)
        for algorithm in ("compressive_kalman", "graph_struck")
    ]
    sys.exit(not all(bounded))


if __name__ == "__main__":
    main()
