"""A real tracker_node over DDS, in real time. Run these on an otherwise idle machine."""

import itertools
import time

import numpy as np
from cameras import degraded, success
from harness import run
from harness.live import RATE, LiveNode, box_of, camera_driver
from nav_msgs.msg import Odometry

from rgbt_tracking.nodes.topics.image_output import image_message
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.robot import FRAME_ID, MOUNT
from rgbt_tracking.world.link import Transform

DISTINCT_FRAMES = 40  # made beforehand, and played back and forth
SIZES = {"640x480": ((640, 480), (640, 480)), "1080p": ((1920, 1080), (640, 360))}
SECONDS, TICKS = 8, 600  # a multiple of both rates
LINKS = ("odom", "base_link"), ("base_link", "left_wheel"), ("base_link", "right_wheel")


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


def speed(algorithm="graph_struck", frames=300):
    """Latency, dropped frames, CPU, memory and start-up time, with cameras at 30 Hz.

    Latency runs from just before the two images are published until the tracks are heard. CPU is
    the whole process's, per pair.
    """
    print(f"{'':22}  p50 ms  p95 ms  dropped  CPU ms  peak MB")
    with camera_driver() as node:
        for name in SIZES:
            scene = Scene(*SIZES[name], story=False)
            parameters = {"algorithm": algorithm, "initial_box": scene.box(5)}
            for jpeg, overlay in itertools.product((False, True), repeat=2):
                source = prepared(scene, jpeg)
                with LiveNode(node, parameters, jpeg, overlay) as live:
                    title = f"{name} {'JPEG' if jpeg else 'raw'}{' + overlay' * overlay}"
                    print(f"{title:22}{stream(live, source, frames)}", flush=True)
            times, source = [], prepared(scene, False)
            for _ in range(3):
                with LiveNode(node, parameters) as live:
                    times.append(start_up(live, source))
            print(f"{name}: start to first track {np.median(times):.2f} s (median of 3)")


def share_of_a_core(node, transforms, tf_rate):
    scene = Scene((320, 240), story=False)
    settings = {"initial_box": scene.box(0), "field_of_view": FIELD_OF_VIEW, "target_height": 1.7}
    with LiveNode(node, settings) as live:
        places = []
        live.listen(Odometry, "target/odometry", places.append, raw=True)
        live.connect()
        began, used = time.monotonic(), live.cpu_seconds()
        for tick in range(SECONDS * TICKS):
            stamp_ns = 10**12 + tick * 10**9 // TICKS
            if tf_rate and tick % (TICKS // tf_rate) == 0:
                pose = (tick / 1e4, 0, 0), (0, 0, 0, 1)
                transforms.publish([Transform(*link, stamp_ns, *pose) for link in LINKS])
            if tick % (TICKS // RATE) == 0:
                live.spin_until(0)
                # An image comes after the TF of its moment, and between two of them.
                live.publish(scene.pair(tick / TICKS), stamp_ns - 12 * 10**6, FRAME_ID)
            time.sleep(max(began + tick / TICKS - time.monotonic(), 0))
        used = live.cpu_seconds() - used
        live.wait_for(lambda: places or not tf_rate)
        return used / SECONDS


def tf():
    """What TF at 200 Hz adds to the CPU time, while a target is tracked and placed."""
    with camera_driver() as node:
        transforms = TransformOutput(node)
        transforms.publish([MOUNT], is_static=True)
        without, loaded = (share_of_a_core(node, transforms, rate) for rate in (0, 200))
    print(f"{without:.1%} of a core without TF, and {loaded:.1%} with: {loaded - without:.1%} more")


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


def poor_thermal(clips, algorithm="graph_struck", offset=0.6, speed=1.0):
    """The comparison of `cameras.py poor-thermal`, through the node. Speed 1 is as recorded."""
    rows = []
    print(f"{'clip':12} whole  degraded")
    with camera_driver() as node:
        for path in sorted(clips.iterdir()):
            clip = Clip(path)
            frames = list(clip.frames())
            runs = (list(degraded(frames, each)) for each in (None, offset))
            rows.append([through_node(node, clip, r, algorithm, speed) for r in runs])
            print("{:12} {:.3f}  {:.3f}".format(path.name, *rows[-1]), flush=True)
    whole, cheap = np.mean(rows, axis=0)
    print(f"{'mean':12} {whole:.3f}  {cheap:.3f}  (loses {whole - cheap:.3f})")


if __name__ == "__main__":
    run(speed, tf, poor_thermal)
