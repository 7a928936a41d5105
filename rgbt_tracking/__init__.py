"""Follows a target with a colour and a thermal camera."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rgbt_tracking.box import Box as Box
    from rgbt_tracking.config_file import load_settings as load_settings
    from rgbt_tracking.rig.pair import Camera as Camera
    from rgbt_tracking.rig.pair import Pair as Pair
    from rgbt_tracking.tracking.settings import TrackerSettings as TrackerSettings
    from rgbt_tracking.tracking.track import State as State
    from rgbt_tracking.tracking.track import Track as Track
    from rgbt_tracking.tracking.tracker import MultiTracker as MultiTracker
    from rgbt_tracking.tracking.tracker import Tracker as Tracker

# The generated msg/ and srv/ may live in an install space, away from this source folder.
__path__ = extend_path(__path__, __name__)
__version__ = "0.2.0"

# Loaded on first use, so that a node can limit BLAS's threads before NumPy starts them.
_MODULES = {
    "Box": "box",
    "Camera": "rig.pair",
    "MultiTracker": "tracking.tracker",
    "Pair": "rig.pair",
    "State": "tracking.track",
    "Track": "tracking.track",
    "Tracker": "tracking.tracker",
    "TrackerSettings": "tracking.settings",
    "load_settings": "config_file",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
