"""An autopilot with a gimbal, as MAVLink shows them."""

import contextlib
import math
import select
import socket
import threading
import time
from collections import deque

import numpy as np
from pymavlink.dialects.v20 import common as mav

from rgbt_tracking.box import Box
from rgbt_tracking.mavlink.component import TICK, Component
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.recordings.simulation.gimbal import (
    CAMERA_DELAY,
    SimulatedGimbal,
    angle_between,
    swing,
)
from simulations.pointing import EPOCH, noisy_truth

SYSTEM = 7
AUTOPILOT, GIMBAL, CAMERA, STATION = (SYSTEM, 1), (SYSTEM, 154), (SYSTEM, 100), (255, 190)
HOME = 47.4, 8.5, 400.0  # latitude, longitude and height above the sea
HEIGHT, GEOID = 50.0, 47.0  # m
COURSE = math.pi  # the nose at rest, from north to the right; south is where a yaw wraps
STEERING = ("GIMBAL_MANAGER_SET_ATTITUDE", "GIMBAL_MANAGER_SET_PITCHYAW")
KINDS = ("ArduPilot", "PX4")
STEP = 1 / 120  # s
HOLDING = 3.0  # s along the path, by when the axes' directions have been tried
LATENCY = 0.01  # s each way, and up to as much again


def packed(message, sender):
    return message.pack(mav.MAVLink(None, *sender))


def parsed(data):
    return mav.MAVLink(None).parse_buffer(data) or []


def command(number, *parameters, target=CAMERA, confirmation=0):
    seven = (*parameters, *[0] * (7 - len(parameters)))
    return mav.MAVLink_command_long_message(*target, number, confirmation, *seven)


def is_steering(message):
    return message.get_type() in STEERING or getattr(message, "command", 0) == 1001


class Autopilot:
    """Hovers, leans, and swings its nose by `yawing` radians.

    ArduPilot obeys any sender for 3 s, and reports its mount from the nose. PX4 obeys only the one
    in control, for 2 s, and its gimbal reports from north, by a clock of its own.
    """

    def __init__(self, kind, yawing=0.0, tilt=0.0, lag=0.05, fastest=math.inf):
        self.is_px4, self._yawing, self._fastest = kind == "PX4", yawing, fastest
        self.gimbal = SimulatedGimbal(lag, timeout=2.0 if self.is_px4 else 3.0)
        self.gimbal.angles = 0.0, tilt
        self.heard = []  # time and message
        self.reboot(-60.0)

    def reboot(self, now):
        self._booted, self._replies, self.owner = now, [], (0, 0)
        self.gimbal.command((0.0, 0.0), max(now, 0.0))
        reporter = GIMBAL if self.is_px4 else AUTOPILOT
        self._intervals = {
            (AUTOPILOT, 0): 1.0,
            (AUTOPILOT, 24): 0.5,
            (AUTOPILOT, 30): 0.25,
            (AUTOPILOT, 33): 0.5,
            (AUTOPILOT, 281): 5.0,
            (reporter, 285): 0.2,
        }
        self._due = dict.fromkeys(self._intervals, now)

    def turn(self, now):
        """Of the nose, to the left."""
        return self._yawing * math.sin(1.3 * now)

    def view(self, now):
        pan, tilt = self.gimbal.advance(now)
        return pan + self.turn(now), tilt

    def receive(self, message, now):
        self.heard.append((now, message))
        kind, sender = message.get_type(), (message.get_srcSystem(), message.get_srcComponent())
        target = getattr(message, "target_system", 0), getattr(message, "target_component", 0)
        if kind == "COMMAND_LONG" and target in (AUTOPILOT, GIMBAL):
            result = self._obey(message, sender, target)
            answer = mav.MAVLink_command_ack_message(message.command, result, 0, 0, *sender)
            self._replies.append(packed(answer, target))
        elif kind == "GIMBAL_MANAGER_SET_ATTITUDE" and target == AUTOPILOT:
            assert all(map(math.isnan, message.q)) and message.flags == 12
            if sender == self.owner or not self.is_px4:
                self.gimbal.command((-message.angular_velocity_z, message.angular_velocity_y), now)

    def packets(self, now):
        packets, self._replies = self._replies, []
        for stream, interval in self._intervals.items():
            if now >= self._due[stream]:
                self._due[stream] = max(self._due[stream] + interval, now)
                packets.append(packed(self._report(*stream, now), stream[0]))
        return packets

    def _obey(self, message, sender, target):
        first, second = message.param1, message.param2
        if message.command == 511 and (target, first) in self._intervals:
            self._intervals[target, first] = max(second / 1e6, (first == 285) / self._fastest)
            self._due[target, first] = -math.inf
        elif message.command == 1001 and target == AUTOPILOT:
            myself = AUTOPILOT if self.is_px4 else sender
            released = (0, 0) if self.owner == sender else self.owner
            self.owner = {-1: self.owner, -2: myself, -3: released}.get(first) or (
                int(first),
                int(second),
            )
        else:
            return mav.MAV_RESULT_UNSUPPORTED
        return mav.MAV_RESULT_ACCEPTED

    def _report(self, sender, kind, now):
        boot_ms = round((now - self._booted + (500 if sender == GIMBAL else 1)) * 1e3)
        yaw = math.remainder(COURSE - self.turn(now), math.tau)
        place = round(HOME[0] * 1e7), round(HOME[1] * 1e7), round((HOME[2] + HEIGHT) * 1e3)
        if kind == 0:
            return mav.MAVLink_heartbeat_message(2, 12 if self.is_px4 else 3, 0, 0, 4, 3)
        if kind == 24:
            above = place[2] + round(GEOID * 1e3)
            return mav.MAVLink_gps_raw_int_message(0, 3, *place, 0, 0, 0, 0, 12, above, 1500, 3000)
        if kind == 30:
            lean = 0.2 * math.sin(2 * now), 0.15 * math.cos(3 * now)
            return mav.MAVLink_attitude_message(boot_ms, *lean, yaw, 0, 0, 0)
        if kind == 33:
            height = round(HEIGHT * 1e3)
            return mav.MAVLink_global_position_int_message(boot_ms, *place, height, 0, 0, 0, 0)
        device = 0 if self.is_px4 else 1
        if kind == 281:
            return mav.MAVLink_gimbal_manager_status_message(boot_ms, 12, device, *self.owner, 0, 0)
        pan, tilt = self.gimbal.advance(now)
        flags, yaw = (12 + 64, yaw - pan) if self.is_px4 else (12 + 32, -pan)
        c, s, k, z = math.cos(tilt / 2), math.sin(tilt / 2), math.cos(yaw / 2), math.sin(yaw / 2)
        return mav.MAVLink_gimbal_device_attitude_status_message(
            0, 0, boot_ms, flags, [k * c, -z * s, k * s, z * c], 0, 0, 0, 0, 0, 0, device
        )


class Flight:
    """The component and an autopilot in simulated time, with bearings in place of a tracker."""

    def __init__(self, autopilot, path=swing, **settings):
        self.autopilot, self.path, self.sense = autopilot, path, noisy_truth(path)
        self.component = Component(MavlinkSettings().updated(settings), tracker=None)
        self.target_id, self.is_linked = 0, True
        self.now = self._began = 0.0
        self.errors = []  # seconds along the path, and degrees
        self._steps, self._random = 0, np.random.default_rng(0)
        self._up, self._down, self._exposed = deque(), deque(), deque()

    def pick(self):
        """The path begins now."""
        self.target_id, self._began = self.target_id + 1, self.now
        return self

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self._steps += 1
            self.now = now = self._steps * STEP
            self._carry(self.autopilot.packets(now), self._up, self.component)
            view, seconds = self.autopilot.view(now), now - self._began
            if self._steps % 4 == 0:
                self._exposed.append((now + CAMERA_DELAY, self._picture(seconds, view)))
            outgoing = self._tick() if self._steps % round(TICK / STEP) == 0 else []
            self._carry(outgoing, self._down, self.autopilot)
            if self.target_id:
                self.errors.append((seconds, angle_between(view, self.path(seconds))))
        return self

    def steering_since(self, since):
        return [each for at, each in self.autopilot.heard if at > since and is_steering(each)]

    def _picture(self, seconds, view):
        picture = Picture(round((EPOCH + self.now) * 1e9), "optical", (640, 480), True)
        if not self.target_id:
            return picture
        state, bearing = self.sense(seconds, view)
        box = Box(300, 200, 40, 80)
        return picture._replace(primary_id=self.target_id, state=state, box=box, bearing=bearing)

    def _tick(self):
        component, picture = self.component, None
        while self._exposed and self._exposed[0][0] <= self.now:
            picture = self._exposed.popleft()[1]
        component.telemetry.set_clock(round((EPOCH + self.now) * 1e9), self.now)
        component.tick(picture, self.now)
        return [packed(message, component.address) for message in component.outbox.take()]

    def _carry(self, packets, wire, receiver):
        if self.is_linked:
            wire.extend((self.now + LATENCY * self._random.uniform(1, 2), p) for p in packets)
        while wire and wire[0][0] <= self.now:
            for message in parsed(wire.popleft()[1]):
                receiver.receive(message, self.now)


class Router(contextlib.ExitStack):
    """Runs an autopilot in real time on a loopback port, and passes messages between its peers.

    Those are whoever writes to it, and whoever listens on one of the loopback `ports`.
    """

    def __init__(self, autopilot, chatter=(), ports=()):
        super().__init__()
        self.autopilot, self.lock, self._chatter = autopilot, threading.Lock(), chatter
        self._socket = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self._socket.bind(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._socket.getsockname())
        self._peers = {("127.0.0.1", port) for port in ports}
        self._began, self._done = time.monotonic(), threading.Event()
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        self.callback(thread.join)
        self.callback(self._done.set)

    @property
    def now(self):
        return time.monotonic() - self._began

    def send(self, data, but=None):
        for peer in self._peers - {but}:
            self._socket.sendto(data, peer)

    def heard(self, kind, since=0.0):
        rows = self.autopilot.heard[:]
        return [(at, each) for at, each in rows if at >= since and each.get_type() == kind]

    def _run(self):
        chattered = 0.0
        while not self._done.is_set():
            is_readable = select.select([self._socket], [], [], STEP)[0]
            with self.lock:
                if is_readable:
                    data, peer = self._socket.recvfrom(4096)
                    self._peers = self._peers | {peer}
                    self.send(data, but=peer)
                    for message in parsed(data):
                        self.autopilot.receive(message, self.now)
                packets = self.autopilot.packets(self.now)
            if self.now > chattered + 0.02:
                chattered = max(chattered + 0.02, self.now - 0.1)
                packets += self._chatter
            for packet in packets:
                self.send(packet)


def rms(errors):
    return float(np.sqrt(np.mean([error**2 for seconds, error in errors if seconds > HOLDING])))


YAWING = math.radians(20)


def below(degrees):
    return lambda seconds: (swing(seconds)[0], swing(seconds)[1] - math.radians(degrees))


TRIALS = {
    "Hovering": ({}, swing),
    "The nose swings by 20 degrees": ({"yawing": YAWING}, swing),
    "Likewise, looking 85 degrees down": ({"yawing": YAWING, "tilt": -1.4}, below(85)),
    "The nose swings, and the gimbal lags by 120 ms": ({"yawing": YAWING, "lag": 0.12}, swing),
    "The nose swings, and the gimbal reports at only 5 Hz": (
        {"yawing": YAWING, "fastest": 5},
        swing,
    ),
}
