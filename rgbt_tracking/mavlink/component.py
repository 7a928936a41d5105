"""The whole MAVLink component: who it is, and which part each message is for."""

from __future__ import annotations

import math
from collections.abc import Callable

from rgbt_tracking.errors import InputError
from rgbt_tracking.mavlink.camera import Camera
from rgbt_tracking.mavlink.command import Command
from rgbt_tracking.mavlink.dialect import Address, Message, mav, sender_of
from rgbt_tracking.mavlink.gimbal_manager import GimbalManager
from rgbt_tracking.mavlink.outbox import Outbox
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.mavlink.steering import Steering
from rgbt_tracking.mavlink.streams import RATES, Streams
from rgbt_tracking.mavlink.telemetry import Reading, Telemetry
from rgbt_tracking.mavlink.track_commands import Tracker
from rgbt_tracking.mavlink.track_reports import Located

TICK = 0.05  # s
HEARTBEAT = 1.0  # s
SILENT = 3.0  # s
COMMANDS = {mav.MAVLINK_MSG_ID_COMMAND_LONG, mav.MAVLINK_MSG_ID_COMMAND_INT}
READ = {mav.MAVLINK_MSG_ID_HEARTBEAT, mav.MAVLINK_MSG_ID_COMMAND_ACK, *COMMANDS, *RATES}


class Component:
    """Routes each MAVLink message to the camera, the telemetry or the steering.

    `now` is seconds on a clock that never steps. What it has to say waits in `outbox`. `locate`
    gives the primary's newest place, with its altitude above the ellipsoid.
    """

    def __init__(
        self,
        settings: MavlinkSettings,
        tracker: Tracker,
        locate: Callable[[], Located | None] = lambda: None,
    ) -> None:
        self.address: Address = settings.system_id, settings.component_id
        self.autopilot: Address | None = None
        self.outbox, self.telemetry = Outbox(), Telemetry(settings)
        self.steering = Steering(self.telemetry, self.outbox)
        self._camera = Camera(settings, self.outbox, tracker, self._above_the_sea)
        self._streams = Streams(self.outbox)
        self._locate = locate
        self._beat = self._heard = -math.inf
        self._reboots = 0
        self._clash = ""

    def configure(self, settings: MavlinkSettings) -> None:
        for name in ("url", "system_id", "component_id"):
            if getattr(settings, name) != getattr(self.telemetry.settings, name):
                raise InputError(f"{name} is read at the start; restart the node to change it")
        self.telemetry.settings = self._camera.settings = settings
        self.steering.controller.configure(settings.control)

    def take_problem(self, now: float) -> str:
        """What is wrong on the link; empty if nothing is."""
        clash, self._clash = self._clash, ""
        if now - self._heard < SILENT:
            return clash
        return "the autopilot is silent" if self.autopilot else "no autopilot has been heard"

    def receive(self, message: Message, now: float) -> None:
        kind, sender = message.get_msgId(), sender_of(message)
        if kind == mav.MAVLINK_MSG_ID_HEARTBEAT:
            self._on_heartbeat(message, sender)
        if not self.address[0] or sender == self.address:
            return
        if kind in COMMANDS:
            target = message.target_system, message.target_component
            if all(each in (0, ours) for each, ours in zip(target, self.address)):
                self._camera.obey(Command.from_message(message), now)
        elif sender[0] == self.address[0]:
            self._streams.count(sender, kind)
            self.telemetry.receive(message, sender == self.autopilot, now)
            if sender == self.autopilot and (manager := self.steering.manager):
                self._heard = now
                manager.receive(message, now)
                if self._reboots != (reboots := self.telemetry.clocks[sender].reboots):
                    self._reboots = reboots
                    manager.claim_again()
                    self._streams.ask_again()

    def tick(self, picture: Picture | None, now: float) -> Reading:
        """Call every TICK, with the newest tracks if any have come since."""
        if now - self._beat >= HEARTBEAT - TICK / 2:
            self._beat = now
            self._send_heartbeat()
        if self.autopilot:
            self._streams.tick(self.autopilot, self.telemetry.gimbal.sender, now)
        reading = self.telemetry.read(now)
        self.steering.observe_angles(reading)
        if picture:
            self._camera.see(picture, now)
            self.steering.see(picture, now)
        self.steering.tick(now)
        self._camera.tick(now)
        return reading

    def close(self, now: float) -> None:
        if self.steering.manager:
            self.steering.manager.rest(now, stopping=0.0)
        self._camera.close(now)

    def _on_heartbeat(self, message: Message, sender: Address) -> None:
        is_autopilot = (
            message.autopilot != mav.MAV_AUTOPILOT_INVALID
            and message.type != mav.MAV_TYPE_GCS
            and sender[0]
            and sender[1] == mav.MAV_COMP_ID_AUTOPILOT1
        )
        if not is_autopilot or sender == self.autopilot:
            return
        if not self.autopilot and self.address[0] in (0, sender[0]):
            self.autopilot, self.address = sender, (sender[0], self.address[1])
            self.steering.manager = GimbalManager(self.outbox, self.address, sender)
            self._beat = -math.inf
        elif not self.telemetry.settings.system_id:
            self._clash = f"vehicles {self.address[0]} and {sender[0]} share it; set system_id"

    def _send_heartbeat(self) -> None:
        """Also as system 0, which names no vehicle: a UDP server must hear us before it sends."""
        self.outbox.send(
            mav.MAVLink_heartbeat_message(
                mav.MAV_TYPE_CAMERA, mav.MAV_AUTOPILOT_INVALID, 0, 0, mav.MAV_STATE_ACTIVE, 3
            )
        )

    def _above_the_sea(self) -> Located | None:
        if not (located := self._locate()):
            return None
        altitude = located.fix.altitude - self.telemetry.gps.geoid_height
        return located._replace(fix=located.fix._replace(altitude=altitude))
