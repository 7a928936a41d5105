"""The second opinion's settings."""

from dataclasses import dataclass

from rgbt_tracking.settings import Settings, setting


@dataclass(frozen=True)
class SiameseSettings(Settings):
    model: str = setting("", "A folder with NanoTrack v3's two ONNX files. Empty is off.")
    interval: int = setting(6, "Frames between runs of the network.", low=1, high=100)
