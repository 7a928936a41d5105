"""Keeps a target from being started on a stale frame."""

from __future__ import annotations

from rgbt_tracking.errors import InputError
from rgbt_tracking.tracking.track import Health

LONGEST_PAUSE = 2.0  # s


class Freshness:
    """Judges requests that name no frame, and so mean what the cameras see now.

    A short silence may be a pause, after which the newest frame still shows the scene, or an
    outage. Only the next stamp tells which, so a target that starts meanwhile is on trial.
    """

    def __init__(self) -> None:
        self._on_trial: dict[int, float] = {}  # how long the cameras had been silent at each start

    def check(self, silence: float, health: tuple[Health, Health]) -> None:
        """`silence` is how many seconds both cameras have been silent for; 0 while one is heard."""
        if silence > LONGEST_PAUSE:
            raise InputError(
                f"the newest image is {silence:.1f} s old; wait for the cameras, name its stamp, "
                "or for a paused bag set use_sim_time"
            )
        if Health.FROZEN in health and Health.OK not in health:
            raise InputError("the picture is frozen; restart the camera's driver")

    def note_start(self, track_id: int, silence: float) -> None:
        self._on_trial.pop(track_id, None)
        if silence:
            self._on_trial[track_id] = silence

    def stale_starts(self, gap: float) -> list[int]:
        """The targets to stop, now that a pair has come `gap` seconds of stamps after the last."""
        on_trial, self._on_trial = self._on_trial, {}
        return [track_id for track_id, silence in on_trial.items() if gap > silence / 2]
