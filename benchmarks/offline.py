"""Times the offline commands on the simulated scene, in CPU seconds.

python benchmarks/offline.py [--frames N] [--quick]
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "test"))

import cv2
import numpy as np

import recorded
from rgbt_tracking.cli.main import main as rgbt
from rgbt_tracking.display.overlay import draw_overlay
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Recording
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.tracker import MultiTracker

SIZE = 640, 480
BOX = recorded.first_box(size=SIZE)


def command_cost(*arguments: object) -> tuple[float, float]:
    """A whole `rgbt` process's CPU seconds, with its workers', and its peak memory in MB."""
    # A child's peak starts from its parent's, so a small parent does the measuring.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    command = [sys.executable, "-m", "rgbt_tracking.cli.main", *map(str, arguments)]
    seconds, megabytes = subprocess.check_output([sys.executable, "-c", measure, *command]).split()
    return float(seconds), float(megabytes)


def write_clip(folder: Path, count: int) -> Path:
    for camera in Camera:
        images = (recorded.moment(index, SIZE)[0].images[camera] for index in range(count))
        if camera == Camera.THERMAL:
            grey = (cv2.convertScaleAbs(image, alpha=1 / 9, beta=-28_700 / 9) for image in images)
            images = (cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image in grey)
        recorded.write_video(folder / f"{camera.name.lower()}.mp4", images)
    boxes = [recorded.scene(SIZE).box(5 + index / recorded.RATE) for index in range(count)]
    np.savetxt(folder / "groundtruth.txt", boxes, "%.1f", ",")
    return folder


def time_track(name: str, path: Path, algorithm: str, count: int) -> None:
    """Both figures come from one run, so a busy machine slows them alike.

    They are the main thread's: FFmpeg's own threads would count as reading, and flatter the ratio.
    """
    essential = 0.0

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object, **options: object) -> Any:
            nonlocal essential
            began = time.thread_time()
            result = function(*arguments, **options)
            essential += time.thread_time() - began
            return result

        return call

    def opened(*arguments: Any) -> Recording:
        recording = timed(open_recording)(*arguments)
        events, read = recording.events(), timed(next)
        recording.events = lambda: iter(lambda: read(events, None), None)
        return recording

    arguments = ["track", str(path), "--box", BOX, "--algorithm", algorithm, "--out", f"{path}.csv"]
    with (
        contextlib.redirect_stderr(io.StringIO()),
        mock.patch("rgbt_tracking.cli.options.open_recording", opened),
        mock.patch.object(MultiTracker, "start", timed(MultiTracker.start)),
        mock.patch.object(MultiTracker, "update", timed(MultiTracker.update)),
    ):
        began = time.thread_time()
        assert rgbt(arguments) == 0
        whole = time.thread_time() - began
    figures = f"{1000 * essential / count:6.2f} ms {1000 * whole / count:6.2f} ms"
    print(f"{name:12} {algorithm:19} {figures} {whole / essential:5.2f}x")


def time_overlay() -> None:
    for size in (SIZE, (1920, 1080)):
        (pair, box), tracker = recorded.moment(0, size), MultiTracker()
        pair = Pair(pair.color, recorded.moment(0, SIZE)[0].thermal, 0.0)
        track = tracker.start(pair, box)
        weights, targets = tracker.patch_weights(track.id), (LocatedTrack(track),)
        report = Report(0, "", pair, size, track.id, tracker.health, targets)
        began = time.process_time()
        for _ in range(100):
            draw_overlay(report, tracker.registration, weights)
        print(f"overlay, {size[0]}x{size[1]}: {(time.process_time() - began) * 10:.2f} ms")


def time_commands(folder: Path, count: int) -> None:
    def report(name: str, *arguments: object) -> None:
        print("{:32} {:6.2f} s {:5.0f} MB".format(name, *command_cost(*arguments)))

    report("--help", "--help")
    report("track --help", "track", "--help")
    for times in (1, 10):
        messages = recorded.camera_messages(range(count * times), ".jpg", size=SIZE)
        bag = recorded.write_bag(folder / f"bag{times}", messages)
        report(f"track, bag of {count * times} pairs", "track", bag, "--box", BOX)
    for clips in (2, 20):
        dataset, out = folder / f"set{clips}", folder / f"out{clips}"
        for index in range(clips):
            (dataset / str(index)).mkdir(parents=True)
            for file in (folder / "videos").iterdir():
                os.link(file, dataset / str(index) / file.name)
        report(f"eval, {clips} clips of {count}", "eval", dataset, "--out", out)
        results = "--no-run", "--compare", out / "graph_struck"
        report(f"eval --no-run, {clips} clips", "eval", dataset, "--out", out, *results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=300, help="pairs in a usual recording")
    parser.add_argument("--quick", action="store_true", help="leave out the whole commands")
    args = parser.parse_args()
    count = args.frames
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {"videos": write_clip(folder / "videos", count)}
        for storage in ("MCAP", "SQLITE3"):
            messages = recorded.camera_messages(range(count), None, size=SIZE)
            inputs[f"raw {storage.lower()}"] = recorded.write_bag(
                folder / storage, messages, storage
            )
        importlib.import_module("rgbt_tracking.cli.track")  # start-up is timed below, by itself
        print("per pair: reading and tracking alone, then `rgbt track`")
        for kind, path in inputs.items():
            for algorithm in ("graph_struck", "compressive_kalman"):
                time_track(kind, path, algorithm, count)
        time_overlay()
        if not args.quick:
            time_commands(folder, count)


if __name__ == "__main__":
    main()
