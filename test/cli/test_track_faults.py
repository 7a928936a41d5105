"""Signals, full disks and outputs that collide with inputs."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import cv2
import pytest

from recorded import camera_messages, first_box, read_csv, write_bag, write_folders

RGBT = [sys.executable, "-m", "rgbt_tracking.cli.main"]
LONG = 5000


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    clip = write_folders(tmp_path_factory.mktemp("set") / "clip", 1, ("color", None))
    for index in range(2, LONG + 1):
        os.link(clip / "color" / "00001.png", clip / "color" / f"{index:05d}.png")
    (clip / "groundtruth.txt").write_text(f"{first_box()}\n" * LONG)
    return clip


def signalled(arguments, busy, signals):
    """Signals the whole process group, as a terminal does, once `busy(pid)` holds."""
    with subprocess.Popen(
        [*RGBT, *map(str, arguments)], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            deadline = time.monotonic() + 120
            while not busy(process.pid):
                assert process.poll() is None, process.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.02)
            for number in signals:
                os.killpg(process.pid, number)
                time.sleep(0.002)
            err = process.communicate(timeout=60)[1]  # ends when the workers have gone too
        finally:
            process.kill()
    assert process.returncode == 128 + signals[0]
    assert "Traceback" not in err
    return err


@pytest.mark.slow
@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGTERM], [signal.SIGINT] * 2])
def test_an_interrupt_leaves_whole_files(long_clip, tmp_path, signals):
    highlevel = pytest.importorskip("rosbags.highlevel")
    out, video, bag = (tmp_path / name for name in ("a.csv", "a.mp4", "b.mcap"))
    err = signalled(
        ["track", long_clip, "--box", first_box(), "--out", out, "--video", video, "--bag", bag],
        lambda _: any(draft.stat().st_size for draft in tmp_path.glob(".*/a.csv")),
        signals,
    )
    rows = read_csv(out)
    assert 0 < len(rows) < LONG
    assert rows[-1]["thermal_health"] == "ABSENT"
    assert f"interrupted after {len(rows)} frames" in err
    assert sum(1 for _ in iter(cv2.VideoCapture(str(video)).grab, False)) == len(rows)
    with highlevel.AnyReader([bag]) as reader:
        assert sum(1 for _ in reader.messages()) == len(rows)
    assert sorted(tmp_path.iterdir()) == [out, video, bag]


@pytest.mark.slow
def test_an_interrupt_stops_evals_workers_and_keeps_finished_results(long_clip, tmp_path):
    short = write_folders(tmp_path / "short", 3)
    result = tmp_path / "graph_struck" / "short.txt"
    arguments = ["eval", long_clip, short, "--jobs", 2, "--out", tmp_path]
    assert signalled(arguments, lambda _: result.exists(), [signal.SIGINT]) == ""
    assert list(result.parent.iterdir()) == [result]


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--out=a.csv", "--video=a.mp4", "--bag=a.mcap"])
def test_a_full_disk_is_told_and_keeps_the_old_file(tmp_path, option):
    if "bag" in option:
        pytest.importorskip("rosbags")
    clip, old = write_folders(tmp_path / "clip"), tmp_path / option.partition("=")[2]
    old.write_text("kept")
    run = subprocess.run(
        [*RGBT, "track", clip, "--box", first_box(), option.replace("=", f"={tmp_path}/")],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    (ours,) = (line for line in run.stderr.splitlines() if line[0] != "[")  # old FFmpeg adds one
    assert ours.startswith(f"rgbt: {old}: ")
    assert old.read_text() == "kept"
    assert sorted(tmp_path.iterdir()) == [old, clip]


def test_a_device_is_written_and_not_replaced(rgbt, tmp_path):
    clip, pipe = write_folders(tmp_path / "clip", 3), tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert rgbt("track", clip, "--box", first_box(), "--out", pipe).status == 0
        assert len(read_csv(reader.read())) == 3


def test_an_input_is_never_overwritten(rgbt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folders(tmp_path / "clip", 3)
    write_bag(tmp_path / "bag", camera_messages(range(3)))
    (tmp_path / "a.yaml").write_text("target_height: 1")
    os.symlink("clip/groundtruth.txt", "link.csv")
    shutil.copy("bag/bag.mcap", "lone.mcap")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    for arguments in [
        "clip --out clip/groundtruth.txt",
        "clip --out link.csv",
        "clip --out clip/color/../color/00001.png",
        "clip --config a.yaml --out a.yaml",
        "clip --out same.mp4 --video same.mp4",
        "lone.mcap --bag lone.mcap",
        "bag --out bag/metadata.yaml",
        "bag --bag bag/bag.mcap",
    ]:
        run = rgbt("track", "--box", first_box(), *arguments.split())
        assert (run.status, run.err.count("\n")) == (1, 1), arguments
        assert contents() == before


def test_frames_from_before_the_target_starts_are_left_out(rgbt, tmp_path, monkeypatch):
    monkeypatch.setattr("rgbt_tracking.cli.track.from_first_frame", lambda events, _: events)
    clip = write_folders(tmp_path / "clip", 24)
    for early in sorted((clip / "thermal").iterdir())[:20]:
        early.write_bytes(b"")
    options = "--box-camera", "thermal", "--video", tmp_path / "a.mp4"
    result = rgbt("track", clip, "--box", "40,30,20,20", *options)
    assert result.status == 0
    assert 0 < len(read_csv(result.out)) <= 4


def test_a_calibration_leaves_a_thermal_only_run_in_thermal_pixels(rgbt, tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("registration:\n homography: [4,0,0,0,4,0,0,0,1]\n image_sizes: [64,48,16,12]")
    options = "--camera", "thermal", "--config", rig
    result = rgbt("track", write_folders(tmp_path / "clip"), "--box", "40,30,20,20", *options)
    assert float(read_csv(result.out)[0]["x"]) == 40
