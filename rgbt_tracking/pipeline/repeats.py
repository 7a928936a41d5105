"""Noticing a driver that sends an old picture again under a fresh stamp."""

from __future__ import annotations

from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.checks import checked_pair
from rgbt_tracking.tracking.scene.camera_health import SAME_TIME, CameraWatch
from rgbt_tracking.tracking.track import Health


class Repeats:
    """The tracker waits a few frames before it says FROZEN. Steering can't wait even for one."""

    def __init__(self) -> None:
        self._watches = [CameraWatch(camera) for camera in Camera]

    def is_repeat(self, pair: Pair, health: tuple[Health, Health]) -> bool:
        """Whether no working camera shows anything new. Without noise, the scene may be still."""
        repeating, showing = False, False
        for watch, image, lag, state in zip(
            self._watches, checked_pair(pair).images, pair.lags, health
        ):
            if image is not None:
                view = watch.look(image, pair.stamp - lag)
                repeats = view.has_noise and abs(pair.stamp - lag - view.taken) > SAME_TIME
                repeating |= repeats
                showing |= not repeats and state == Health.OK
        return repeating and not showing
