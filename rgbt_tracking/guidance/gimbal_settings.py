"""The control law's settings, and all those of `gimbal_node` and its watchdog."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.errors import InputError
from rgbt_tracking.settings import Settings, setting

LONGEST_LAG = 0.5  # s


def agility_setting(default: float) -> float:
    return setting(
        default,
        "How quickly the feed-forward follows the target's turns. Lower is smoother.",
        unit="rad/s",
        low=1.0,
        high=50.0,
    )


@dataclass(frozen=True)
class AxisLimits(Settings):
    min_angle: float = setting(
        -3.0, "The limit to the right (pan) or downward (tilt).", unit="rad", low=-1e6, high=1e6
    )
    max_angle: float = setting(
        3.0, "The limit to the left (pan) or upward (tilt).", unit="rad", low=-1e6, high=1e6
    )
    max_rate: float = setting(1.5, "The fastest command.", unit="rad/s", low=0.0, high=20.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_angle > self.max_angle:
            raise InputError(f"min_angle {self.min_angle:g} is above max_angle {self.max_angle:g}")


@dataclass(frozen=True)
class AxisSettings(AxisLimits):
    joint: str = setting(
        "", "The joint's name. Empty finds a plain one, like `pan` or `gimbal_pitch_joint`."
    )
    reversed: bool = setting(
        False, "The joint counts to the right (pan) or downward (tilt), as do its commands."
    )


@dataclass(frozen=True)
class ControlSettings(Settings):
    gain: float = setting(
        7.0, "Commanded rate for each radian of pointing error.", unit="1/s", low=0.1, high=50.0
    )
    agility: float = agility_setting(15.0)
    lag: float = setting(
        0.05,
        "How long the gimbal takes to reach a commanded rate.",
        unit="s",
        low=0.0,
        high=LONGEST_LAG,
    )
    use_stamps: bool = setting(
        True, "The images and the gimbal's angles are stamped by one clock. False goes by arrival."
    )
    camera_delay: float = setting(
        0.0,
        "How long before its stamp (or its track's arrival) an image is taken. Up to 0.3 s more "
        "is found unaided.",
        unit="s",
        low=-1.0,
        high=1.0,
    )
    timeout: float = setting(
        0.3,
        "Stop once the target has gone unseen, or the gimbal's angles unheard, for this long.",
        unit="s",
        low=0.02,
        high=10.0,
    )


@dataclass(frozen=True)
class GimbalSettings(ControlSettings):
    fixed_frame: str = setting(
        "odom", "The TF frame against which the base's rotation is taken out. Empty leaves it in."
    )
    mount_frame: str = setting(
        "",
        "The frame that the pan joint is fixed to, with z up its axis and x ahead at a pan of 0. "
        "Empty finds it, where TF shows the camera to ride on the two joints.",
    )
    pan: AxisSettings = AxisSettings()
    tilt: AxisSettings = AxisSettings(min_angle=-1.4, max_angle=1.4)


@dataclass(frozen=True)
class WatchdogSettings(Settings):
    timeout: float = setting(
        0.3, "Command zero once a rate has stood for this long.", unit="s", low=0.05, high=10.0
    )
