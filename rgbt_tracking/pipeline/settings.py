"""Every setting of `tracker_node` and of the offline commands."""

from __future__ import annotations

from dataclasses import dataclass, field

from rgbt_tracking.pipeline.history import HistorySettings
from rgbt_tracking.pipeline.lenses import ProjectionSettings
from rgbt_tracking.rig.pixels import ThermalSettings
from rgbt_tracking.rig.timing.clock import ClockSettings
from rgbt_tracking.settings import Settings, setting
from rgbt_tracking.tracking.settings import TrackerSettings
from rgbt_tracking.world.settings import WorldSettings


@dataclass(frozen=True)
class DebugSettings(Settings):
    rate: float = setting(
        0.0,
        "The most that `debug/image` is sent. 0 is every frame.",
        unit="Hz",
        low=0.0,
        high=1000.0,
    )
    width: int = setting(
        1280, "The width of `debug/image`. Its shape stays.", unit="px", low=160, high=1280
    )
    jpeg_quality: int = setting(95, "The quality of `debug/image/compressed`.", low=1, high=100)


@dataclass(frozen=True)
class PipelineSettings(TrackerSettings):
    initial_box: tuple[float, ...] = setting(
        (), "A target to start on the first pair: x, y, width, height.", unit="px", length=4
    )
    initial_camera: str = setting(
        "color", "Whose pixels `initial_box` is in.", choices=("color", "thermal")
    )
    target_height: float = setting(
        0.0,
        "The target's real height, for a range where no depth image gives one. 0 is unknown.",
        unit="m",
        low=0.0,
        high=1000.0,
    )
    target_speed: float = setting(
        5.0,
        "The fastest that a target and the camera close or part, and that a target strays from "
        "its course in the world. What is faster is not valid. Half the range each second is "
        "always allowed.",
        unit="m/s",
        low=0.1,
        high=1000.0,
    )
    click_delay: float = setting(
        0.2, "How late a click on `debug/image` is taken to be.", unit="s", low=0.0, high=30.0
    )
    field_of_view: float = setting(
        0.0,
        "The horizontal field of view, for bearings where no CameraInfo gives them. 0 is unknown.",
        unit="deg",
        low=0.0,
        high=179.0,
    )
    frame_id: str = setting(
        "",
        "The optical frame to report in, in place of the images' own. Empty takes theirs, or "
        "`camera_optical_frame` if they name none.",
    )
    sync: str = setting(
        "nearest",
        "How live frames are paired: by nearest stamp, or by one of message_filters' policies.",
        choices=("nearest", "exact", "approximate"),
    )
    sync_slop: float = setting(
        0.05, "The widest stamp gap that `sync: approximate` pairs.", unit="s", low=0.0, high=10.0
    )
    transport: str = setting(
        "auto",
        "Which image topics the node reads. `auto` takes raw where a camera offers both.",
        choices=("auto", "raw", "compressed"),
    )
    autostart: bool = setting(True, "Whether the node configures and activates itself.")
    clock: ClockSettings = field(default_factory=ClockSettings)
    debug: DebugSettings = field(default_factory=DebugSettings)
    projection: ProjectionSettings = field(default_factory=ProjectionSettings)
    thermal: ThermalSettings = field(default_factory=ThermalSettings)
    world: WorldSettings = field(default_factory=WorldSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
