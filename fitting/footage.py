"""The labelled videos, in two halves, and their episodes played on every core."""

import multiprocessing
import os
import re
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from samples import play
from variations import variations

from rgbt_tracking import TrackerSettings
from rgbt_tracking.box import overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.episode import Episode, Outcome
from rgbt_tracking.evaluation.metrics import ON_TARGET
from rgbt_tracking.evaluation.protocol import episodes_of
from rgbt_tracking.recordings.clips.detections_file import DETECTIONS_FILE
from rgbt_tracking.recordings.clips.labels import labelled

SETS = "paired", "single", "single_extra", "crowd"
ALGORITHMS = "graph_struck", "compressive_kalman"
SAME_SCENE = re.compile("smoke|stairs|otb_jogging|uav123_group1|mot15_pets")
PEOPLE = "smoke_", "stairs_"  # the paired clips that get identity trials, as the crowds do
DETECTION_RATE = 10


class Video(NamedTuple):
    folder: Path
    half: int

    @property
    def has_detections(self):
        return (self.folder / DETECTIONS_FILE).exists()


class Job(NamedTuple):
    video: Video
    settings: TrackerSettings
    with_detections: bool = False
    seed: int | None = None  # draws variations in place of the fixed episodes
    mixes_algorithms: bool = False


class Result(NamedTuple):
    job: Job
    episode: Episode
    outcome: Outcome
    confidence: np.ndarray
    samples: dict  # a table for each question

    def on_target(self):
        """For each frame: whether it is labelled, and whether the box is on the target."""
        truths = self.episode.truths
        overlaps = np.nan_to_num(overlap(self.outcome.boxes, truths)).max(axis=0)
        return labelled(truths[0]), overlaps > ON_TARGET


def videos_in(footage):
    """Scenes go to the two halves in turn, so the clips of one scene stay together."""
    videos, halves = [], {}
    for folder in (each for name in SETS for each in sorted((footage / name).glob("*/"))):
        scene = shared.group() if (shared := SAME_SCENE.match(folder.name)) else folder
        videos.append(Video(folder, halves.setdefault(scene, len(halves) % 2)))
    if not videos:
        raise SystemExit(f"{footage} has no clips in any of {', '.join(SETS)}")
    return videos


def held_out(settings, folder, video):
    """With the weights that were fitted on the other half."""
    path = weights_path(folder, settings, f"half_{1 - video.half}")
    return settings.updated({"tracking.weights": str(path)})


def weights_path(folder, settings, videos):
    return folder / f"{videos}{'_siamese' if settings.siamese.model else ''}.json"


def play_all(jobs):
    """The crowds take longest, so they go first."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    jobs = sorted(jobs, key=lambda job: not job.video.has_detections)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        return [result for results in pool.map(_play_video, jobs) for result in results]


def _play_video(job):
    cv2.setNumThreads(1)
    folder, results = job.video.folder, []
    random = np.random.default_rng(
        [job.seed or 0, job.with_detections, zlib.crc32(folder.name.encode())]
    )
    has_trials = folder.parent.name == "crowd" or folder.name.startswith(PEOPLE)
    episodes = episodes_of(folder, DETECTION_RATE if job.with_detections else None, has_trials)
    if job.seed is not None:
        sources = {each.source.name: each.source for each in episodes}.values()
        episodes = [each for source in sources for each in variations(source, random)]
    for episode in episodes:
        settings = job.settings
        if job.mixes_algorithms:
            settings = settings.updated({"algorithm": ALGORITHMS[int(random.random() < 0.4)]})
        try:
            played = play(episode, settings)
        except InputError:
            if job.seed is None:
                raise
            continue  # a variation's first box was too small
        plain = {field.name: getattr(episode, field.name) for field in fields(Episode)}
        results.append(Result(job, Episode(**plain), *played))
    return results
