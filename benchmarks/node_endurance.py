"""The node at 30 Hz for a long time, with targets started, lost and stopped, and the overlay on.

Fails if its memory grows by 10 MB or its CPU time per frame creeps. Every 24-second round does the
same work, and the first is the warm-up. Each also holds the node up until its queues are full, as a
busy robot would, so that their buffers are not taken for a leak.
"""

import argparse
import math
import signal
import time

import numpy as np
from live_node import RATE, LiveNode, camera_driver

from rgbt_tracking.msg import Box
from rgbt_tracking.recordings.simulation import PERIOD, Scene
from rgbt_tracking.srv import StartTrack, StopTrack

MOST_GROWTH_MB = 10
MOST_CREEP = 1.25
ROUND = round(PERIOD * RATE)
HOLD_UP = {9 * RATE: signal.SIGSTOP, 9 * RATE + 12: signal.SIGCONT}


def run_round(live, scene, first, start, stop):
    """Returns the memory in MB, the CPU time per pair in ms, and the pairs that were tracked."""
    began, cpu = time.monotonic(), live.cpu_seconds()
    for index in range(ROUND):
        seconds = index / RATE
        hidden = 14 < seconds < 16  # the cameras look away
        pair = scene.pair(seconds, (math.pi / 2 if hidden else 0.0, 0.0))
        for output, image in zip(live.cameras.outputs.values(), pair.images):
            output.publish(image, (first + index) * 10**9 // RATE, "optical")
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    rounds = max(2, round(parser.parse_args().minutes * 60 / PERIOD))
    scene, rows = Scene(), []
    parameters = {"field_of_view": 60, "target_height": 1.7}
    with camera_driver() as node, LiveNode(node, parameters, overlay=True) as live:
        clients = (
            node.create_client(StartTrack, "start_track"),
            node.create_client(StopTrack, "stop_track"),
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
    raise SystemExit(int(growth >= MOST_GROWTH_MB or crept or not tracked.all()))


if __name__ == "__main__":
    main()
