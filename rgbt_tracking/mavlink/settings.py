"""Every setting of `mavlink_node`."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, fields

from rgbt_tracking.errors import InputError
from rgbt_tracking.guidance.gimbal_settings import (
    LONGEST_LAG,
    AxisLimits,
    AxisSettings,
    ControlSettings,
    GimbalSettings,
    agility_setting,
)
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.world.settings import WorldSettings
from rgbt_tracking.world.transforms import frame_name

VIDEO_SCHEMES = ("rtsp", "udp", "tcp", "mpegts")  # in the order of VIDEO_STREAM_TYPE
LONGEST_VIDEO_URL = 159  # bytes
LINK_LAG = 0.045  # s that the link and the autopilot's loop add to the gimbal's own lag
# The gimbal manager keeps its own limits, so these lie beyond any angle that it reports.
UNLIMITED = AxisLimits(min_angle=-10.0, max_angle=10.0)
# pymavlink would also replay a log, or run a program, that is named in place of a link.
_URL = re.compile(
    r"(udp|udpin|udpout|udpbcast|tcp|tcpin):[\w.-]+:(?P<port>\d+)|/dev/[^,:]+(,\d+)?", re.ASCII
)


@dataclass(frozen=True)
class VideoSettings(Settings):
    url: str = setting(
        "",
        "A stream of the colour camera's whole picture, which another program serves, for the "
        "ground station to open. Empty names none.",
    )
    encoding: str = setting("h264", "That stream's codec.", choices=("h264", "h265"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.url and not self.url.startswith(tuple(f"{each}://" for each in VIDEO_SCHEMES)):
            raise InputError(f"video.url begins with {'://, '.join(VIDEO_SCHEMES)}://")
        if len(self.url.encode()) > LONGEST_VIDEO_URL:
            raise InputError(f"video.url has room for {LONGEST_VIDEO_URL} bytes")


@dataclass(frozen=True)
class FixedFrame(Settings):
    frame: str = setting(
        WorldSettings.frame,
        "The tracker's fixed frame, which is published east-north-up. Empty publishes no TF.",
    )


@dataclass(frozen=True)
class MavlinkSettings(ControlSettings):
    # Targets are far and so turn slowly, and the link's delay magnifies the boxes' noise.
    agility: float = agility_setting(9.0)
    url: str = setting(
        "udpin:127.0.0.1:14551",
        "The link, as pymavlink spells it: `udpin:`, `udpout:` or `tcp:` and HOST:PORT, or "
        "`/dev/ttyAMA0,921600`. Read at the start.",
    )
    system_id: int = setting(
        0,
        "The vehicle's MAVLink id. 0 takes that of the first autopilot heard. Read at the start.",
        low=0,
        high=255,
    )
    component_id: int = setting(100, "This camera's id. Read at the start.", low=100, high=105)
    click_delay: float = setting(
        0.2, "How late a ground station's command is taken to be.", unit="s", low=0.0, high=30.0
    )
    steer: bool = setting(True, "Whether to steer the gimbal at the primary.")
    gimbal_id: int = setting(
        0,
        "The camera's gimbal: 1 to 6 for a mount of the autopilot's, or a gimbal's own component "
        "id. 0 takes the first.",
        low=0,
        high=255,
    )
    gimbal_offset: tuple[float, ...] = setting(
        (), "How far the camera lies ahead of, left of and above the autopilot.", unit="m", length=3
    )
    vehicle_frame: str = setting("base_link", "The vehicle's TF frame, with x ahead and z up.")
    gimbal_frame: str = setting("gimbal_link", "The TF frame that turns with the camera, likewise.")
    attach_camera: bool = setting(
        True,
        "Publish the tracks' optical frame as a child of `gimbal_frame`. Turn it off if a driver "
        "or a URDF gives that frame a parent.",
    )
    pan: AxisLimits = UNLIMITED
    tilt: AxisLimits = UNLIMITED
    video: VideoSettings = VideoSettings()
    world: FixedFrame = FixedFrame()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (url := _URL.fullmatch(self.url)) or not 0 < int(url["port"] or 1) < 2**16:
            raise InputError(
                f"url is like udpin:127.0.0.1:14551 or /dev/ttyAMA0,921600, not {self.url!r}"
            )
        _, *ours = self.frames
        if not all(ours) or len(set(self.frames)) < 3:
            raise InputError("world.frame, vehicle_frame and gimbal_frame need a name each")

    @property
    def frames(self) -> list[str]:
        """From the world to the gimbal."""
        return [*map(frame_name, (self.world.frame, self.vehicle_frame, self.gimbal_frame))]

    @property
    def control(self) -> GimbalSettings:
        law = {field.name: getattr(self, field.name) for field in fields(ControlSettings)}
        law["lag"] = min(self.lag + LINK_LAG, LONGEST_LAG)
        pan, tilt = (AxisSettings(**asdict(axis)) for axis in (self.pan, self.tilt))
        return GimbalSettings(**law, pan=pan, tilt=tilt)
