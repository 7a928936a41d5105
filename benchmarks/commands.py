"""The CPU time and memory of the offline commands, as their input grows tenfold."""

import contextlib
import importlib
import io
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np
from harness import RGBT, process_cost, run

import recorded
from rgbt_tracking.cli.main import main as rgbt
from rgbt_tracking.display.overlay import draw_overlay
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.outputs.video import video_writer
from rgbt_tracking.recordings.recording import Recording
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.rig.pixels import readable
from rgbt_tracking.tracking.tracker import MultiTracker

SIZE = 640, 480
BOX = recorded.first_box(size=SIZE)
RATE, THERMAL_SIZE = 30, (320, 240)
READ = (
    "import sys; from rgbt_tracking.recordings.open import open_recording\n"
    "for _ in open_recording(sys.argv[1]).frames(): pass"
)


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
        print("{:32} {:6.2f} s {:5.0f} MB".format(name, *process_cost(*RGBT, *arguments)))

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


def track(frames=300):
    """`rgbt track` against its reading and tracking alone; the overlay; and `rgbt eval`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = {"videos": write_clip(folder / "videos", frames)}
        for storage in ("MCAP", "SQLITE3"):
            messages = recorded.camera_messages(range(frames), None, size=SIZE)
            inputs[f"raw {storage.lower()}"] = recorded.write_bag(
                folder / storage, messages, storage
            )
        importlib.import_module("rgbt_tracking.cli.track")  # start-up is timed below, by itself
        print("per pair: reading and tracking alone, then `rgbt track`")
        for kind, path in inputs.items():
            for algorithm in ("graph_struck", "compressive_kalman"):
                time_track(kind, path, algorithm, frames)
        time_overlay()
        time_commands(folder, frames)


def record(sound, flipped, size, seconds):
    scene = Scene(size, THERMAL_SIZE, story=False)
    sound.mkdir(), flipped.mkdir()
    with (
        video_writer(sound / "color.mp4", RATE, size) as color,
        video_writer(sound / "thermal.mp4", RATE, THERMAL_SIZE) as thermal,
        video_writer(flipped / "thermal.mp4", RATE, THERMAL_SIZE) as turned,
    ):
        for moment in np.arange(0, seconds, 1 / RATE):
            pair = scene.pair(moment)
            heat = cv2.cvtColor(readable(pair.thermal), cv2.COLOR_GRAY2BGR)
            color(pair.color), thermal(heat), turned(cv2.resize(cv2.transpose(heat), THERMAL_SIZE))
    os.link(sound / "color.mp4", flipped / "color.mp4")


def rig(seconds=10):
    """`rgbt calibrate` and `rgbt doctor`, on videos of the simulated street.

    "refusing" is `calibrate` with the thermal video on its side, which makes it read to the end.
    "reading" only decodes the videos.
    """
    print("length", *(f"{name:>16}" for name in ("reading", "calibrate", "refusing", "doctor")))
    for length in (seconds, 10 * seconds):
        with tempfile.TemporaryDirectory() as folder:
            sound, flipped, out = (Path(folder, name) for name in ("sound", "flipped", "rig.yaml"))
            record(sound, flipped, SIZE, length)
            costs = [
                process_cost("-c", READ, sound),
                process_cost(*RGBT, "calibrate", sound, "--out", out),
                process_cost(*RGBT, "calibrate", flipped, "--out", out, status=1),
                process_cost(*RGBT, "doctor", sound),
            ]
            print(f"{length:4} s", *("{:6.1f} s {:4.0f} MB".format(*each) for each in costs))


if __name__ == "__main__":
    run(track, rig)
