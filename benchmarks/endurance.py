"""Long runs, in which targets start, get lost, return and stop. They fail if memory grows."""

import math
import resource
import signal
import time
from collections import Counter

import numpy as np
from harness import run
from harness.live import RATE, LiveNode, camera_driver

from rgbt_tracking import MultiTracker, Pair
from rgbt_tracking.msg import Box
from rgbt_tracking.recordings.simulation import PERIOD, Scene
from rgbt_tracking.srv import StartTrack, StopTrack

LOOP = 240  # frames; the target is away for the third quarter
MOST_GROWTH_MB = 10
MOST_CREEP = 1.25
ROUND = round(PERIOD * RATE)
HOLD_UP = {9 * RATE: signal.SIGSTOP, 9 * RATE + 12: signal.SIGCONT}


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def is_bounded(algorithm, frames, pictures, boxes):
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
    return memory[-1] - memory[0] < MOST_GROWTH_MB


def tracker(frames=200_000):
    """Each algorithm for half of the frames. The first tenth of each half is its warm-up."""
    scene = Scene((320, 240), story=False)
    empty = Scene((320, 240), path=lambda seconds: (1.2, 0.0), story=False)
    pictures = [(empty if step * 4 // LOOP == 2 else scene).pair(step / 30) for step in range(LOOP)]
    boxes = [scene.box(step / 30) for step in range(LOOP)]
    bounded = [
        is_bounded(algorithm, frames // 2, pictures, boxes)
        for algorithm in ("compressive_kalman", "graph_struck")
    ]
    return all(bounded)


def run_round(live, scene, first, start, stop):
    """Returns the memory in MB, the CPU time per pair in ms, and the pairs that were tracked."""
    began, cpu = time.monotonic(), live.cpu_seconds()
    for index in range(ROUND):
        seconds = index / RATE
        hidden = 14 < seconds < 16  # the cameras look away
        pair = scene.pair(seconds, (math.pi / 2 if hidden else 0.0, 0.0))
        live.publish(pair, (first + index) * 10**9 // RATE)
        if index % (6 * RATE) == 3:
            stop.call_async(StopTrack.Request(all=True))
        if index % (6 * RATE) in (6, 2 * RATE):
            start.call_async(StartTrack.Request(box=Box(**scene.box(seconds)._asdict())))
        if index in HOLD_UP:
            live.process.send_signal(HOLD_UP[index])
        live.spin_until(began + (index + 1) / RATE)
    tracked = len(live.tracks)
    live.tracks.clear()
    # Not the libraries' pages: the kernel may drop those at any time, which would hide a leak.
    memory = live.status("RssAnon") + live.status("RssShmem") + live.status("VmSwap")
    return memory / 1e3, 1e3 * (live.cpu_seconds() - cpu) / max(tracked, 1), tracked


def node(minutes=20.0):
    """tracker_node at 30 Hz with the overlay on. It also fails if the CPU time per frame creeps.

    Every 24-second round does the same work, and the first is the warm-up. Each also holds the node
    up until its queues are full, as a busy robot would, so that they are not taken for a leak.
    """
    rounds = max(2, round(minutes * 60 / PERIOD))
    scene, rows = Scene(), []
    parameters = {"field_of_view": 60, "target_height": 1.7}
    with camera_driver() as driver, LiveNode(driver, parameters, overlay=True) as live:
        clients = (
            driver.create_client(StartTrack, "start_track"),
            driver.create_client(StopTrack, "stop_track"),
        )
        live.connect()
        for number in range(rounds):
            rows.append(run_round(live, scene, number * ROUND, *clients))
            print(
                "{:5.1f} min {:7.1f} MB {:5.1f} ms {:4} pairs".format(
                    (number + 1) * PERIOD / 60, *rows[-1]
                ),
                flush=True,
            )
    memory, cost, tracked = np.transpose(rows)
    span = max(rounds // 4, 1)
    growth, creep = memory[-1] - memory[0], np.median(cost[-span:]) / np.median(cost[:span])
    print(f"memory grew {growth:.1f} MB; the last quarter's frames took {creep:.2f}x the first's")
    # A short run has too few rounds to tell a creep from a busy machine.
    crept = rounds >= 8 and creep > MOST_CREEP
    return bool(growth < MOST_GROWTH_MB and not crept and tracked.all())


if __name__ == "__main__":
    run(tracker, node)
