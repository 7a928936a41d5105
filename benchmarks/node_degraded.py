"""degraded.py's comparison, through a real tracker_node over DDS, in real time."""

import argparse
import time
from pathlib import Path

import numpy as np
from degraded import degraded, success
from live_node import LiveNode, box_of, camera_driver

from rgbt_tracking.recordings.clips.clip import Clip


def through_node(node, clip, frames, algorithm, speed):
    parameters = {"algorithm": algorithm, "initial_box": clip.labels()[0, 0].tolist()}
    with LiveNode(node, parameters) as live:
        live.connect()
        began = time.monotonic()
        for frame in frames:
            live.spin_until(began + frame.received / speed)
            live.cameras.publish(frame)
        live.spin_until(time.monotonic() + 0.3)
    return success(clip, [(ns, box_of(m.tracks[0])) for ns, (_, m) in live.tracks.items()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of labelled paired clips")
    parser.add_argument("--algorithm", default="graph_struck")
    parser.add_argument("--offset", type=float, default=0.6, help="of the thermal clock, in s")
    parser.add_argument("--speed", type=float, default=1.0, help="1 is as recorded")
    args = parser.parse_args()
    rows = []
    print(f"{'clip':12} whole  degraded")
    with camera_driver() as node:
        for path in sorted(args.clips.iterdir()):
            clip = Clip(path)
            frames = list(clip.frames())
            runs = (list(degraded(frames, offset)) for offset in (None, args.offset))
            rows.append([through_node(node, clip, r, args.algorithm, args.speed) for r in runs])
            print("{:12} {:.3f}  {:.3f}".format(path.name, *rows[-1]), flush=True)
    whole, cheap = np.mean(rows, axis=0)
    print(f"{'mean':12} {whole:.3f}  {cheap:.3f}  (loses {whole - cheap:.3f})")


if __name__ == "__main__":
    main()
