"""What is wrong with the cameras over a stretch of time, for `rgbt doctor`."""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.pipeline.findings import CALIBRATE, Finding, Level, findings
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.rig.calibration.automatic import calibrate_from_samples
from rgbt_tracking.rig.calibration.samples import Sampler
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame

LOOK_EVERY = 0.1  # s
SETTLING = 2.0  # s in which cameras start and estimates settle
BRIEF = 0.3  # s
SAMPLED_SECONDS = 20.0
MISALIGNED = 0.015  # of the colour image's diagonal


@dataclass
class _Episode:
    finding: Finding
    began: float
    ended: float
    seconds: float = 0.0


class Examination:
    """Runs frames through the tracker's own pipeline, with no target, and notes each finding."""

    def __init__(self, settings: PipelineSettings) -> None:
        self.pipeline = Pipeline(settings.updated({"initial_box": ()}))
        self._sampler = Sampler()
        self._episodes: dict[object, _Episode] = {}
        self._start: float | None = None
        self._looked = self._now = 0.0

    def add(self, frame: Frame, decoders: Sequence[Decoder]) -> None:
        if self._start is None:
            self._start = self._looked = frame.received
        self._now = frame.received
        if self._now - self._looked >= LOOK_EVERY:  # before the frame ends any silence
            self._look(decoders)
        self.pipeline.add(frame)
        while self.pipeline.step():
            pass
        if self._now - self._start < SAMPLED_SECONDS:
            self._sampler.add(frame)

    def verdict(self, decoders: Sequence[Decoder], now: float | None = None) -> list[Finding]:
        """Everything found, the worst first. What came and went says when."""
        self.pipeline.pairer.flush()
        while self.pipeline.step():
            pass
        self._now = self._now if now is None else now
        lasting = self._look(decoders)
        keys, start = {finding.key for finding in lasting}, self._start or 0.0
        passed = [
            _dated(episode, start)
            for key, episode in self._episodes.items()
            if key not in keys and episode.ended - start > SETTLING and episode.seconds > BRIEF
        ]
        found = lasting + passed
        if alignment := self._alignment():
            found = [finding for finding in found if finding.fix != CALIBRATE] + [alignment]
        elif self._sampler.samples:
            problem = "the cameras share too few outlines here for their alignment to be checked"
            found.append(Finding(Level.OK, None, problem))
        found += [Finding(Level.WARN, None, text) for text in self.pipeline.geometry_problems]
        if jumps := self.pipeline.pairer.jumps:
            problem = f"the stamps jumped back {jumps} time{'s' * (jumps > 1)}"
            fix = "right for a looped bag; otherwise set the clock before the drivers start"
            found.append(Finding(Level.WARN, None, problem, fix))
        return sorted(found, key=lambda finding: -finding.level)

    def _look(self, decoders: Sequence[Decoder]) -> list[Finding]:
        tracker = self.pipeline.tracker
        found = findings(
            self.pipeline.pairer, decoders, tracker.health, tracker.registration, self._now
        )
        for finding in found:
            episode = self._episodes.setdefault(
                finding.key, _Episode(finding, self._looked, self._now)
            )
            episode.finding, episode.ended = finding, self._now
            episode.seconds += self._now - self._looked
        self._looked = self._now
        return found

    def _alignment(self) -> Finding | None:
        """With no target to compare, the scene's outlines show whether the registration holds."""
        registration = self.pipeline.tracker.registration
        with contextlib.suppress(InputError):
            found = calibrate_from_samples(self._sampler)
            if found.color_size == registration.color_size:
                mapped = [registration.from_thermal(x, y) for x, y in found.fit.thermal_points]
                apart = np.linalg.norm(mapped - found.fit.color_points, axis=1).mean()
                if apart > MISALIGNED * math.hypot(*found.color_size):
                    problem = f"the cameras show things {apart:.0f} colour px apart"
                    if way := found.fit.orientation:
                        problem += f", and the thermal picture is {way}"
                    return Finding(Level.WARN, None, problem, CALIBRATE)
                return Finding(Level.OK, None, f"the cameras are aligned to {apart:.0f} colour px")
        return None


def _dated(episode: _Episode, start: float) -> Finding:
    finding = episode.finding
    when = f"between {episode.began - start:.1f} s and {episode.ended - start:.1f} s"
    level = min(finding.level, Level.WARN)
    return dataclasses.replace(finding, level=level, problem=f"{when}, {finding.problem}")
