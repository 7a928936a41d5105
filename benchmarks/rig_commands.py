"""The CPU time and memory of `rgbt calibrate` and `rgbt doctor`, as a recording grows tenfold.

Usage: python benchmarks/rig_commands.py [--size 640 480] [--seconds 10]

The recordings are videos of the simulated street. "refusing" is `calibrate` with the thermal
video on its side, which makes it read to the end. "reading" only decodes the videos.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.pixels import readable

RATE, THERMAL_SIZE = 30, (320, 240)
RGBT = ["-m", "rgbt_tracking.cli.main"]
READ = (
    "import sys; from rgbt_tracking.recordings.open import open_recording\n"
    "for _ in open_recording(sys.argv[1]).frames(): pass"
)


def record(sound, flipped, size, seconds):
    scene = Scene(size, THERMAL_SIZE, story=False)
    sound.mkdir(), flipped.mkdir()
    with (
        video_writer(sound / "color.mp4", RATE, size) as color,
        video_writer(sound / "thermal.mp4", RATE, THERMAL_SIZE) as thermal,
        video_writer(flipped / "thermal.mp4", RATE, THERMAL_SIZE) as turned,
    ):
        for time in np.arange(0, seconds, 1 / RATE):
            pair = scene.pair(time)
            heat = cv2.cvtColor(readable(pair.thermal), cv2.COLOR_GRAY2BGR)
            color(pair.color), thermal(heat), turned(cv2.resize(cv2.transpose(heat), THERMAL_SIZE))
    os.link(sound / "color.mp4", flipped / "color.mp4")


def cost(arguments, expected_status=0):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *arguments], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == expected_status, arguments
    return f"{usage.ru_utime + usage.ru_stime:6.1f} s {usage.ru_maxrss / 1024:4.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), help="of the colour")
    parser.add_argument("--seconds", type=int, default=10)
    args = parser.parse_args()
    print("length", *(f"{name:>16}" for name in ("reading", "calibrate", "refusing", "doctor")))
    for seconds in (args.seconds, 10 * args.seconds):
        with tempfile.TemporaryDirectory() as folder:
            sound, flipped, out = (Path(folder, name) for name in ("sound", "flipped", "rig.yaml"))
            record(sound, flipped, tuple(args.size), seconds)
            costs = [
                cost(["-c", READ, sound]),
                cost([*RGBT, "calibrate", sound, "--out", out]),
                cost([*RGBT, "calibrate", flipped, "--out", out], expected_status=1),
                cost([*RGBT, "doctor", sound]),
            ]
            print(f"{seconds:4} s", *costs, flush=True)


if __name__ == "__main__":
    main()
