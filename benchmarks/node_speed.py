"""The node's latency, dropped frames, memory and start-up time, with cameras at 30 Hz.

Latency runs from just before the two images are published until the tracks are heard. CPU is the
whole process's, per pair. Run it on an otherwise idle machine.
"""

import argparse
import itertools
import time

import numpy as np
from live_node import RATE, LiveNode, camera_driver

from rgbt_tracking.nodes.topics.image_output import image_message
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.recordings.simulation import Scene

DISTINCT_FRAMES = 40  # made beforehand, and played back and forth
SIZES = {"640x480": ((640, 480), (640, 480)), "1080p": ((1920, 1080), (640, 360))}


def prepared(scene, jpeg):
    """With `jpeg`, the 16-bit thermal image is PNG."""
    pairs = (scene.pair(5 + index / RATE) for index in range(DISTINCT_FRAMES))
    messages = [[image_message(i, header(0, ""), jpeg) for i in pair.images] for pair in pairs]
    return itertools.cycle(messages + messages[-2:0:-1])


def send(live, messages, index):
    stamp_ns = 10**9 + index * 10**9 // RATE
    for message in messages:
        message.header = header(stamp_ns, "optical")
    sent = time.monotonic()
    for output, message in zip(live.cameras.outputs.values(), messages):
        output.publisher.publish(message)
    return stamp_ns, sent


def stream(live, source, count):
    live.connect()
    began, cpu, sent = time.monotonic(), live.cpu_seconds(), {}
    for index in range(count):
        sent.update([send(live, next(source), index)])
        live.spin_until(began + (index + 1) / RATE)
    cpu = live.cpu_seconds() - cpu
    live.spin_until(time.monotonic() + 0.3)
    delays = [live.tracks[stamp][0] - at for stamp, at in sent.items() if stamp in live.tracks]
    median, tail = 1e3 * np.percentile(delays, (50, 95))
    return (
        f"{median:8.1f}{tail:8.1f}{count - len(delays):9}{1e3 * cpu / count:8.1f}"
        f"{live.status('VmHWM') / 1e3:9.0f}"
    )


def start_up(live, source):
    """The cameras are already running when the process starts."""
    for index in itertools.count():
        send(live, next(source), index)
        live.spin_until(time.monotonic() + 1 / RATE)
        if live.tracks or live.process.poll() is not None:
            return min(heard for heard, _ in live.tracks.values()) - live.started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithm", default="graph_struck")
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()
    print(f"{'':22}  p50 ms  p95 ms  dropped  CPU ms  peak MB")
    with camera_driver() as node:
        for name in args.sizes:
            scene = Scene(*SIZES[name], story=False)
            parameters = {"algorithm": args.algorithm, "initial_box": scene.box(5)}
            for jpeg, overlay in itertools.product((False, True), repeat=2):
                source = prepared(scene, jpeg)
                with LiveNode(node, parameters, jpeg, overlay) as live:
                    title = f"{name} {'JPEG' if jpeg else 'raw'}{' + overlay' * overlay}"
                    print(f"{title:22}{stream(live, source, args.frames)}", flush=True)
            times, source = [], prepared(scene, False)
            for _ in range(3):
                with LiveNode(node, parameters) as live:
                    times.append(start_up(live, source))
            print(f"{name}: start to first track {np.median(times):.2f} s (median of 3)")


if __name__ == "__main__":
    main()
