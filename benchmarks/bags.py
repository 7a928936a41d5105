"""`rgbt track` on H.264 bags and `rgbt review`, in CPU time, as a bag grows tenfold.

The bags play a stretch of the simulated scene to and fro, beside raw 16-bit thermal images.
"""

import contextlib
import dataclasses
import heapq
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
from harness import RGBT, process_cost, run
from rosbags.highlevel import AnyReader

import recorded
from rgbt_tracking.cli.main import main as rgbt
from rgbt_tracking.cli.track import parse_box
from rgbt_tracking.recordings.bags.own_types import register_own_types
from rgbt_tracking.recordings.bags.parts import Parts
from rgbt_tracking.rig.pair import Pair
from rgbt_tracking.tracking.tracker import MultiTracker

FULL_HD, VGA = (1920, 1080), (640, 480)
GROUP = 30  # frames from one key frame to the next


def stamp_ns(index: int) -> int:
    return recorded.EPOCH_NS + index * 10**9 // recorded.RATE


def scene(size: tuple[int, int]) -> list[Pair]:
    pairs = [recorded.moment(index, size)[0] for index in range(GROUP + 1)]
    small = 640, 640 * size[1] // size[0]
    pairs = [dataclasses.replace(each, thermal=cv2.resize(each.thermal, small)) for each in pairs]
    return pairs + pairs[-2:0:-1]


def messages(pairs: list[Pair], colors: list[Any], label: str, count: int) -> Iterator[Any]:
    kind = recorded.message_types().types["sensor_msgs/msg/CompressedImage"]
    thermals = [recorded.image_message(pair.thermal, 0, None) for pair in pairs]
    header = recorded.header(0)
    for index in range(count):
        seconds, nanoseconds = divmod(stamp_ns(index), 10**9)
        stamp = dataclasses.replace(header.stamp, sec=seconds, nanosec=nanoseconds)
        header, turn = dataclasses.replace(header, stamp=stamp), index % len(pairs)
        yield "/color/image/compressed", stamp_ns(index), kind(header, label, colors[turn])
        yield (
            "/thermal/image",
            stamp_ns(index) + 1,
            dataclasses.replace(thermals[turn], header=header),
        )


def time_h264(folder: Path, count: int) -> None:
    pairs, box = scene(FULL_HD), recorded.first_box(size=FULL_HD)
    options = {"preset": "veryfast", "tune": "zerolatency", "g": str(GROUP), "b": "8M"}
    packets = [data for _, data in recorded.video_packets((p.color for p in pairs), **options)]
    bags = [
        recorded.write_bag(folder / f"h264_{n}", messages(pairs, packets, "h264", n))
        for n in (count, 10 * count)
    ]

    def parts() -> float:
        """rosbags, FFmpeg and the tracker, with nothing of ours between them."""
        began = time.process_time()
        decoder, tracker = av.CodecContext.create("h264", "r"), MultiTracker()
        decoder.thread_count, reformatter = 1, av.video.reformatter.VideoReformatter()
        with AnyReader(bags[:1]) as reader:
            read = (reader.deserialize(data, c.msgtype) for c, _, data in reader.messages())
            for index, (packet, raw) in enumerate(zip(read, read)):
                (frame,) = decoder.decode(av.Packet(packet.data.tobytes()))
                color = reformatter.reformat(frame, format="bgr24").to_ndarray()
                thermal = raw.data.view("uint16").reshape(raw.height, raw.width)
                pair = Pair(color, thermal, index / recorded.RATE)
                tracker.update(pair) if index else tracker.start(pair, parse_box(box))
        return time.process_time() - began

    def whole() -> float:
        began = time.process_time()
        with contextlib.redirect_stderr(io.StringIO()):
            assert rgbt(["track", str(bags[0]), "--box", box, "--out", str(folder / "a.csv")]) == 0
        return time.process_time() - began

    alone, ours = map(min, zip(*((parts(), whole()) for _ in range(3))))
    print(f"1080p H.264, per pair: decoding and tracking {1e3 * alone / count:.1f} ms, ", end="")
    print(f"rgbt track {1e3 * ours / count:.1f} ms, {ours / alone:.2f}x")
    for bag in bags:
        print(
            "rgbt track {}: {:.1f} s, {:.0f} MB".format(
                bag.name, *process_cost(*RGBT, "track", bag, "--box", box)
            )
        )


def time_review(folder: Path, count: int) -> None:
    pairs, types = scene(VGA), recorded.message_types()
    register_own_types(types)
    colors = [cv2.imencode(".jpg", pair.color)[1].ravel() for pair in pairs]
    for frames in (count, 10 * count):
        images, tracks = folder / f"images_{frames}", folder / f"tracks_{frames}.mcap"
        recorded.write_bag(images, messages(pairs, colors, "jpeg", frames))
        process_cost(*RGBT, "track", images, "--box", recorded.first_box(size=VGA), "--bag", tracks)
        output = Parts(tracks, [tracks], ["rgbt_tracking/msg/TrackArray"]).messages(["/tracks"])
        both = heapq.merge(messages(pairs, colors, "jpeg", frames), output, key=lambda m: m[1])
        run = recorded.write_bag(folder / f"run_{frames}", both, types=types)
        seconds, megabytes = process_cost(*RGBT, "review", run, "--out", f"{run}_review")
        pace = frames / recorded.RATE / seconds
        print(f"rgbt review {run.name}: {seconds:.1f} s, {pace:.1f}x real time, {megabytes:.0f} MB")


def h264(frames=300):
    """`rgbt track` on 1080p H.264, against a bare loop of rosbags, FFmpeg and the tracker."""
    with tempfile.TemporaryDirectory() as folder:
        time_h264(Path(folder), frames)


def review(frames=300):
    """`rgbt review` on JPEG colour and raw thermal images."""
    with tempfile.TemporaryDirectory() as folder:
        time_review(Path(folder), frames)


if __name__ == "__main__":
    run(h264, review)
