"""The gimbal's controller, between the telemetry and the gimbal manager."""

from __future__ import annotations

from rgbt_tracking.guidance.direction import Fault
from rgbt_tracking.guidance.gimbal import GimbalController, Wording
from rgbt_tracking.mavlink.gimbal_manager import GimbalManager
from rgbt_tracking.mavlink.outbox import Outbox
from rgbt_tracking.mavlink.picture import Picture
from rgbt_tracking.mavlink.telemetry import Reading, Telemetry
from rgbt_tracking.problems import heading
from rgbt_tracking.tracking.track import State

WORDING = Wording(
    "gimbal's angles",
    "the gimbal reports no attitude: check the link and gimbal_id, or set steer to false",
    {
        Fault.REVERSED: "a {axis} made the error grow; is the picture upside down or mirrored?",
        Fault.DISOBEYS: "the gimbal's {axis} moved as it was not commanded to",
        Fault.NO_EFFECT: "a {axis} did not move the picture; is the camera on this gimbal?",
    },
)


class Steering:
    """Runs the gimbal controller on MAVLink telemetry.

    The controller runs on the node's clock, and so the images' stamps are put on it.
    """

    def __init__(self, telemetry: Telemetry, outbox: Outbox) -> None:
        self.controller = GimbalController(telemetry.settings.control, telemetry.vehicle, WORDING)
        self.manager: GimbalManager | None = None  # until an autopilot is heard
        self.idle_because = self.controller.idle_because
        self._telemetry, self._outbox = telemetry, outbox
        self._told: tuple[int, set[str]] = 0, set()  # what the pilot has heard of this target

    def observe_angles(self, reading: Reading) -> None:
        for time, angles in reading.angles:
            self.controller.observe_joints(time, angles, time)

    def see(self, picture: Picture, now: float) -> None:
        controller, target_id = self.controller, picture.primary_id
        stamp = picture.stamp_ns and self._telemetry.time_of(picture.stamp_ns)
        # While others move the gimbal, the controller must learn nothing from its moves.
        state = State.LOST if self._hindrance(target_id) else picture.state
        controller.observe_cameras(picture.frame_id, picture.is_healthy)
        controller.observe_target(stamp, target_id, state, picture.bearing, now, picture.distance)
        if picture.state == State.TRACKING and self._telemetry.settings.steer:
            self._tell_pilot(target_id, self._hindrance(target_id) or controller.problem)

    def tick(self, now: float) -> None:
        controller = self.controller
        rates = controller.command(now)
        self.idle_because = self._hindrance(controller.target_id) or controller.idle_because
        if not self.manager:
            return
        if self._telemetry.gimbal.is_retracted:
            self.manager.drop("the gimbal was retracted")
        if self.idle_because:
            self.manager.rest(now)
        else:
            self.manager.device_id = self._telemetry.gimbal.device_id
            self.manager.steer(controller.target_id, rates, now)

    def _hindrance(self, target_id: int) -> str:
        if not self._telemetry.settings.steer:
            return "steer is false"
        if not self.manager:
            return "no autopilot has been heard"
        if self._telemetry.gimbal.is_retracted:
            return "the gimbal is retracted"
        return self.manager.rival_for(target_id)

    def _tell_pilot(self, target_id: int, problem: str) -> None:
        if self._told[0] != target_id:
            self._told = target_id, set()
        if problem and (kind := heading(problem)) not in self._told[1]:
            self._told[1].add(kind)
            self._outbox.warn_pilot(f"Not steering: {problem}")
