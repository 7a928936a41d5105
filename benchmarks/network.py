"""Cameras on one machine and the tracker on another, with 5% of packets lost and a 5 s cut.

The machines are two new network namespaces, joined by a relay that drops packets. Needs root,
iproute2 and /dev/net/tun. Fails unless the track holds before the cut and is back after it.
"""

import contextlib
import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import threading
import time

import numpy as np
from harness import run
from harness.live import RATE, LiveNode, box_of

from rgbt_tracking.box import overlap
from rgbt_tracking.installed import DDS_PROFILE, LOSSY_PROFILE, shipped
from rgbt_tracking.msg import Track
from rgbt_tracking.nodes.runtime.session import lone_node
from rgbt_tracking.recordings.simulation import Scene

TUNSETIFF, IFF_TUN_NO_PI = 0x400454CA, 0x1001  # from linux/if_tun.h
PROFILE = str(shipped(f"config/{LOSSY_PROFILE}"))
UNSHARED = "RGBT_UNSHARED"  # set for the copy of this process that has its own namespaces
PHASES = (("before the cut", 4, False), ("cut", 5, True), ("after the cut", 6, False))


def set_up(device, host):
    """The shell commands that make a namespace a machine, with shared memory of its own."""
    return (
        f"until ip link set {device} up 2>/dev/null; do sleep 0.02; done; ip link set lo up && "
        f"ip address add 10.0.0.{host}/24 dev {device} && ip route add default dev {device} && "
        "mount -t tmpfs tmpfs /dev/shm"
    )


class Link(threading.Thread):
    def __init__(self):
        super().__init__(daemon=True)
        self.loss = 0.0
        self._ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        for end, name in zip(self._ends, (b"cameras", b"tracker")):
            fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", name, IFF_TUN_NO_PI))

    def run(self):
        dice = random.Random(0)
        while True:
            for end in select.select(self._ends, [], [])[0]:
                with contextlib.suppress(OSError):  # a machine is not up
                    packet = os.read(end, 2048)
                    if dice.random() >= self.loss:
                        os.write(self._ends[end == self._ends[0]], packet)


def run_phase(live, scene, indices):
    """The frames that came back on the target, and those frames' delays."""
    began, sent = time.monotonic() - indices[0] / RATE, {}
    for index in indices:
        stamp_ns = 10**9 + index * 10**9 // RATE
        sent[stamp_ns] = index, time.monotonic()
        live.publish(scene.pair(index / RATE), stamp_ns)
        live.spin_until(began + (index + 1) / RATE)
    held = {}
    for stamp_ns in sent.keys() & live.tracks.keys():
        (index, at), (heard, message) = sent[stamp_ns], live.tracks[stamp_ns]
        claimed = [box_of(track) for track in message.tracks if track.state == Track.TRACKING]
        if claimed and overlap(claimed[0], scene.box(index / RATE)) > 0.4:
            held[index - indices[0]] = heard - at
    return held


def lossy(loss=0.05, profile=PROFILE):
    """The track through packet loss and a cut. An empty profile leaves Fast DDS's defaults."""
    if not os.environ.pop(UNSHARED, None):
        command = ["unshare", "--net", "--mount", sys.executable, *sys.argv]
        os.execvpe("unshare", command, os.environ | {UNSHARED: "1"})
    os.environ.update({DDS_PROFILE: profile, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"})
    os.environ.pop("ROS_LOCALHOST_ONLY", None)
    link = Link()
    link.start()
    subprocess.run(set_up("cameras", 1), shell=True, check=True)
    other_machine = [
        "unshare",
        "--net",
        "--mount",
        "sh",
        "-c",
        f'{set_up("tracker", 2)} && exec "$@"',
        "sh",
    ]
    scene = Scene(thermal_size=(160, 120), story=False)
    parameters = {"initial_box": scene.box(0), "transport": "compressed"}
    with (
        lone_node("cameras") as node,
        LiveNode(node, parameters, True, prefix=other_machine) as live,
    ):
        live.wait_for(
            lambda: not os.path.samefile(f"/proc/{live.process.pid}/ns/net", "/proc/self/ns/net")
        )
        subprocess.run(["ip", "link", "set", "tracker", "netns", str(live.process.pid)], check=True)
        live.connect()
        first, failed = 0, False
        for title, seconds, cut in PHASES:
            link.loss = 1.0 if cut else loss
            held = run_phase(live, scene, range(first, first + seconds * RATE))
            first += seconds * RATE
            if cut:
                continue
            failed |= max(held, default=0) < (seconds - 2) * RATE
            print(
                f"{title}: {len(held)} of {seconds * RATE} frames on target, "
                f"the first after {min(held, default=np.nan) / RATE:.1f} s, "
                f"median delay {1e3 * np.median([*held.values()] or np.nan):.0f} ms"
            )
    return not failed


if __name__ == "__main__":
    run(lossy)
