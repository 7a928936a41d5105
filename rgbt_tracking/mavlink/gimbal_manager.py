"""The gimbal manager's protocol: take control, send rates, and let go."""

from __future__ import annotations

import math

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.guidance.gimbal import STILL
from rgbt_tracking.mavlink.dialect import Address, Message, mav
from rgbt_tracking.mavlink.gimbal_attitude import MOUNTS
from rgbt_tracking.mavlink.outbox import Outbox

CONFIGURE = mav.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE
UNCHANGED, RELEASE = -1, -3
FLAGS = mav.GIMBAL_MANAGER_FLAGS_ROLL_LOCK | mav.GIMBAL_MANAGER_FLAGS_PITCH_LOCK
STOPPING = 0.3  # s of zeros, so that one gets through a lossy link
RETRY = 0.5  # s; also how long a status may predate our last command
RELEASES = 5  # attempts


class GimbalManager:
    """Takes control of the gimbal from the autopilot, sends it rates, and gives control back.

    Silent while it does not steer: on ArduPilot even a zero rate takes the mount from the pilot.
    Whoever takes control from us keeps it, for as long as the target is the same.
    """

    def __init__(self, outbox: Outbox, us: Address, autopilot: Address) -> None:
        self.device_id = 0
        self._outbox, self._us, self._autopilot = outbox, us, autopilot
        self._target_id = 0  # what control was last taken for
        self._rival = ""
        self._is_holding = self._is_granted = False
        self._steered = self._asked = -math.inf
        self._releases_left = 0

    def rival_for(self, target_id: int) -> str:
        """Why this target may not be steered at; empty if it may."""
        if target_id != self._target_id:
            self._target_id, self._rival = 0, ""
        return self._rival

    def steer(self, target_id: int, rates: Angles, now: float) -> None:
        if not self._is_holding:
            self._is_holding, self._releases_left = True, 0
            self.claim_again()
        self._target_id, self._steered = target_id, now
        if not self._is_granted and now - self._asked > RETRY:
            self._configure(self._us, now)  # PX4 reads the "myself" of -2 as itself
        self._send(rates)

    def rest(self, now: float, stopping: float = STOPPING) -> None:
        if self._is_holding:
            self._send(STILL)
            if now - self._steered >= stopping:
                self._is_holding, self._releases_left, self._asked = False, RELEASES, -math.inf
        if self._releases_left and now - self._asked > RETRY:
            self._releases_left -= 1
            self._configure((RELEASE, RELEASE), now)

    def drop(self, reason: str) -> None:
        """Let go of this target for good, without the zero rates that would take the mount back."""
        if self._is_holding:
            self._rival, self._is_holding = reason, False
            self._releases_left, self._asked = RELEASES, -math.inf

    def claim_again(self) -> None:
        self._is_granted, self._asked = False, -math.inf

    def receive(self, message: Message, now: float) -> None:
        """Take a message of the autopilot's."""
        kind = message.get_msgId()
        if kind == mav.MAVLINK_MSG_ID_COMMAND_ACK and message.command == CONFIGURE:
            if (message.target_system, message.target_component) in (self._us, (0, 0)):
                self._on_answer(message.result)
        elif kind == mav.MAVLINK_MSG_ID_GIMBAL_MANAGER_STATUS and now - self._asked > RETRY:
            is_other_mount = message.gimbal_device_id in MOUNTS and message.gimbal_device_id != (
                self.device_id if self.device_id in MOUNTS else 1
            )
            if not is_other_mount:
                self._on_owner((message.primary_control_sysid, message.primary_control_compid))

    def _on_answer(self, result: int) -> None:
        if not self._is_holding:
            self._releases_left = 0
        elif result == mav.MAV_RESULT_DENIED:
            self._give_way("the gimbal manager denied control")
        elif result in (mav.MAV_RESULT_ACCEPTED, mav.MAV_RESULT_UNSUPPORTED):
            self._is_granted = True

    def _on_owner(self, owner: Address) -> None:
        if owner == self._us:
            self._is_granted = True
            if not (self._is_holding or self._releases_left):  # after a crash, or a dead link
                self._releases_left = 1
        elif not owner[0]:
            if self._is_holding:
                self.claim_again()
        elif self._is_granted and self._target_id and not self._rival:
            self._give_way(f"component {owner[1]} of system {owner[0]} took the gimbal")

    def _give_way(self, reason: str) -> None:
        if self._is_holding:
            self._send(STILL)  # or ArduPilot would keep the last rate up
        self._rival, self._is_holding, self._releases_left = reason, False, 0

    def _configure(self, primary: Address, now: float) -> None:
        self._asked = now
        self._outbox.command(
            self._autopilot, CONFIGURE, *primary, UNCHANGED, UNCHANGED, 0, 0, self.device_id
        )

    def _send(self, rates: Angles) -> None:
        """SET_ATTITUDE, because PX4 has no handler for SET_PITCHYAW."""
        pan, tilt = rates
        self._outbox.send(
            mav.MAVLink_gimbal_manager_set_attitude_message(
                *self._autopilot, FLAGS, self.device_id, [math.nan] * 4, 0.0, tilt, 0.0 - pan
            )
        )
