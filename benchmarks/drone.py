"""`mavlink_node` against simulated autopilots: pointing error, answer times and CPU."""

import contextlib
import itertools
import math
import time
from collections import deque

import numpy as np
from harness import run
from harness.live import RATE, LiveNode, camera_driver, cpu_seconds
from pymavlink.dialects.v20 import common as mav
from simulations import drone as sim

from rgbt_tracking.nodes.runtime.process import node_command, running
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.gimbal import angle_between, swing

SECONDS, ROUNDS = 12, 8
CHATTER = [sim.packed(mav.MAVLink_vfr_hud_message(1, 1, 1, 1, 1, 1), sim.AUTOPILOT)] * 6  # at 50 Hz


def messages():
    """The pointing error on messages alone, in simulated time."""
    print("| Trial | ArduPilot | PX4 |\n|---|---|---|")
    for name, (options, path) in sim.TRIALS.items():
        flights = (sim.Flight(sim.Autopilot(kind, **options), path) for kind in sim.KINDS)
        errors = (sim.rms(flight.run(2).pick().run(18).errors) for flight in flights)
        print(f"| {name} | {' | '.join(f'{error:.2f}' for error in errors)} |")


class LiveFlight:
    """Both real nodes, with images that are drawn from where the gimbal looks."""

    def __init__(self, live, router):
        self.live, self.router, self.began = live, router, math.inf
        self.scene = Scene(path=self.path, story=False)
        self.errors, self.boxes = [], deque(maxlen=round(0.2 * RATE) + 1)

    def path(self, now):
        return swing(now - self.began)

    def film(self, seconds):
        for due in itertools.islice(
            itertools.count(time.monotonic(), 1 / RATE), round(seconds * RATE)
        ):
            self.live.spin_until(due)
            with self.router.lock:
                now, stamp_ns = self.router.now, time.time_ns()
                view = self.router.autopilot.view(now)
            self.live.publish(self.scene.pair(now, view), stamp_ns)
            self.boxes.append(self.scene.box(now, view))
            if now > self.began:
                self.errors.append((now - self.began, angle_between(view, self.path(now))))

    def command(self, name):
        """Milliseconds to the first acknowledgement, and to the last. The pilot's video is late."""
        x, y, width, height = np.divide(self.boxes[0], self.scene.size * 2)
        message = {
            "information": sim.command(512, 259),
            "rectangle": sim.command(2005, x, y, x + width, y + height),
            "point": sim.command(2004, x + width / 2, y + height / 2, 0.05),
            "stop": sim.command(2010),
        }[name]
        sent = self.router.now
        self.router.send(sim.packed(message, sim.STATION))
        for _ in range(20):  # a busy machine takes more than one turn
            self.film(0.5)
            answers = self.router.heard("COMMAND_ACK", sent)
            if answers and answers[-1][1].result != mav.MAV_RESULT_IN_PROGRESS:
                break
        assert answers[-1][1].result == mav.MAV_RESULT_ACCEPTED, (name, answers[-1][1].result)
        return [1e3 * (at - sent) for at, _ in (answers[0], answers[-1])]

    def share_of_a_core(self, process, seconds):
        began, used = time.monotonic(), cpu_seconds(process)
        self.film(seconds)
        return (cpu_seconds(process) - used) / (time.monotonic() - began)


def fly(node, kind):
    settings = {"field_of_view": FIELD_OF_VIEW, "target_height": 1.7}
    with sim.Router(sim.Autopilot(kind), CHATTER) as router, LiveNode(node, settings) as tracker:
        link = {"url": f"udpout:{router.address}"}
        with running(node_command("mavlink_node", link, ["--log-level", "warn"])) as process:
            tracker.connect()
            tracker.wait_for(lambda: router.heard("COMMAND_LONG"))
            flight = LiveFlight(tracker, router)
            flight.film(2)
            idle = flight.share_of_a_core(process, SECONDS / 2)
            unasked = sum(sim.is_steering(message) for _, message in router.autopilot.heard)
            names = ("information", "rectangle", "point", "stop")
            times = np.array([[flight.command(name) for name in names] for _ in range(ROUNDS)])
            flight.command("rectangle")
            flight.began = router.now
            steering = flight.share_of_a_core(process, SECONDS)
    print(f"\n{kind}: {sim.rms(flight.errors):.2f} degrees RMS; {unasked} steering messages idle")
    print(f"{max(error for _, error in flight.errors):.1f} degrees at worst, in the first move")
    print(f"{idle:.1%} of a core idle, and {steering:.1%} steering")
    for name, (first, last) in zip(names, times.transpose(1, 2, 0)):
        print(
            f"{name}: acknowledged in {np.median(first):.0f} ms (at worst {first.max():.0f}), "
            f"and done in {np.median(last):.0f} ({last.max():.0f})"
        )


def live():
    """Both real nodes in real time, on simulated images."""
    with camera_driver() as node:
        for kind in sim.KINDS:
            fly(node, kind)


def autopilot(kind="ArduPilot", camera=14551, station=14550):
    """A hovering drone with a gimbal, until Ctrl-C. It prints the target's place each second.

    It routes between `mavlink_node` and a ground station, which listen on these local UDP ports.
    """
    if kind not in sim.KINDS:
        raise SystemExit(f"--kind is {' or '.join(sim.KINDS)}")
    router = sim.Router(sim.Autopilot(kind), ports=(camera, station))
    with router, contextlib.suppress(KeyboardInterrupt):
        while True:
            time.sleep(1)
            with router.lock:
                pan, tilt = np.degrees(router.autopilot.view(router.now))
                places = router.heard("CAMERA_TRACKING_GEO_STATUS")
                router.autopilot.heard.clear()
            target = "no target on the map"
            if places and (place := places[-1][1]).tracking_status == 1:
                target = f"target at {place.lat / 1e7:.5f}, {place.lon / 1e7:.5f}"
            print(f"pan {pan:5.1f}, tilt {tilt:5.1f}; {target}", flush=True)


if __name__ == "__main__":
    run(messages, live, autopilot)
