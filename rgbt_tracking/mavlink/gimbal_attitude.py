"""Reading GIMBAL_DEVICE_ATTITUDE_STATUS."""

from __future__ import annotations

import math

from rgbt_tracking.guidance.angles import Angles
from rgbt_tracking.mavlink.dialect import Address, Message, mav, sender_of
from rgbt_tracking.world.quaternions import Quaternion, about_z, product

SILENT = 1.0  # s after which another sender is listened to
MOUNTS = range(1, 7)  # the ids of gimbals that have no MAVLink component of their own
UNIT_SLACK = 0.1


class GimbalSource:
    """Chooses the sender whose gimbal attitude is used.

    One sender only: a gimbal and its autopilot tell the same story by different clocks.
    """

    def __init__(self) -> None:
        self.sender: Address | None = None
        self.device_id = 0
        self.is_retracted = False
        self.heard = -math.inf

    def takes(self, message: Message, wanted_id: int, is_autopilot: bool, now: float) -> bool:
        sender, device_id = sender_of(message), message.gimbal_device_id
        # A message that names no gimbal is of its sender, or of the autopilot's first mount.
        named = device_id or sender[1]
        is_ours = named == wanted_id if wanted_id else named not in MOUNTS[1:]
        # The autopilot's word goes first, since it sends as often as it is asked to.
        may_speak = is_autopilot or sender == self.sender or now - self.heard > SILENT
        if not (is_ours and may_speak and abs(math.hypot(*message.q) - 1) < UNIT_SLACK):
            return False
        self.sender, self.device_id, self.heard = sender, wanted_id or device_id, now
        self.is_retracted = bool(message.flags & mav.GIMBAL_DEVICE_FLAGS_RETRACT)
        return True


def from_nose(message: Message, heading: float | None) -> Quaternion | None:
    """The camera in a level frame with x along the nose and z up. None if that needs a heading."""
    w, x, y, z = (part / math.hypot(*message.q) for part in message.q)
    rotation, flags = (x, -y, -z, w), message.flags
    is_from_north = flags & mav.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME or (
        flags & mav.GIMBAL_DEVICE_FLAGS_YAW_LOCK
        and not flags & mav.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME
    )
    if not is_from_north:
        return rotation
    return None if heading is None else product(about_z(math.pi / 2 - heading), rotation)


def pan_and_tilt(rotation: Quaternion) -> Angles:
    """The pan is that of the tilt axis, which stays level also when the camera looks down."""
    x, y, z, w = rotation
    pan = math.atan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z))
    return pan, math.atan2(2 * (x * z - w * y), 1 - 2 * (x * x + y * y))
