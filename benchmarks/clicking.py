"""How often a click on the target grows into a box with IoU above 0.5.

python benchmarks/clicking.py FOLDER_OF_CLIPS...
"""

from __future__ import annotations

import sys
import time
from pathlib import Path

import numpy as np

from rgbt_tracking.acquisition.point_box import box_around
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.rig.registration import Registration, RegistrationSettings

LATER_FRAMES = 10
SLOPPINESS = 0.15  # of the box's sides, from its centre


def click_overlap(pair: Pair, truth: Box, miss: tuple[float, float] = (0.0, 0.0)) -> float:
    registration = Registration(RegistrationSettings())
    registration.observe(pair)
    x, y = np.add(truth.center, np.multiply(miss, truth[2:]))
    try:
        return float(overlap(box_around((x, y), pair, Camera.COLOR, registration), truth))
    except InputError:
        return 0.0


def main(folders: list[Path]) -> None:
    print("| Clips | Centre of the first frame's label | Later frames, off centre | ms |")
    print("|---|---|---|---|")
    for folder in folders:
        random = np.random.default_rng(1)
        first, later, times = [], [], []
        for path in sorted(folder.iterdir()):
            clip = Clip(path)
            labels = clip.labels()[0]
            labelled = np.flatnonzero(labels[:, 2] > 0)
            chosen = labelled[np.linspace(0, len(labelled) - 1, LATER_FRAMES + 1).astype(int)]
            for index, pair in enumerate(clip.pairs()):
                if index in chosen:
                    miss = random.uniform(-SLOPPINESS, SLOPPINESS, 2) * bool(index)
                    began = time.process_time()
                    hit = click_overlap(pair, Box(*labels[index]), miss) > 0.5
                    times.append(time.process_time() - began)
                    (later if index else first).append(hit)
        print(
            f"| {folder.name} | {sum(first)} of {len(first)} | {sum(later)} of {len(later)} "
            f"| {np.median(times) * 1000:.0f} |"
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
