"""How targets are placed in the world."""

from __future__ import annotations

from dataclasses import dataclass

from rgbt_tracking.errors import InputError
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.world.transforms import TOLERANCE, frame_name


@dataclass(frozen=True)
class WorldSettings(Settings):
    frame: str = setting(
        "odom",
        "The fixed frame, with z up, which is used once TF joins it to the camera. With `gps/fix` "
        "it is east-north-up. Empty leaves TF unused.",
    )
    target_frame: str = setting(
        "target", "The TF frame that is published for the primary. Empty publishes none."
    )
    ground: bool = setting(False, "Targets stand on a level plane, which gives a range.")
    ground_height: float = setting(0.0, "That plane's z.", unit="m", low=-1e5, high=1e5)
    ground_error: float = setting(
        0.02, "The standard deviation of the real ground about it.", unit="m", low=0.0, high=1e3
    )
    position_error: float = setting(
        0.02,
        "The standard deviation of the camera's position in TF, along each axis.",
        unit="m",
        low=0.0,
        high=1e3,
    )
    angle_error: float = setting(
        1.0,
        "The standard deviation of the camera's orientation in TF, about each axis.",
        unit="deg",
        low=0.0,
        high=30.0,
    )
    tolerance: float = setting(
        TOLERANCE,
        "TF is stale when its nearest transform is further than this from an image's stamp.",
        unit="s",
        low=0.0,
        high=5.0,
    )
    check_optical: bool = setting(
        True,
        "Refuse a camera frame that TF shows to be x-forward. Turn it off for a camera that "
        "looks straight up or lies on its side.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frame and frame_name(self.frame) == frame_name(self.target_frame):
            raise InputError(f"world.frame and world.target_frame are both {self.frame!r}")
