"""How well `rgbt calibrate` recovers known warps of real thermal video.

Usage: python benchmarks/calibration.py FOOTAGE [--seed N]

Each paired clip's thermal video is shrunk (0.25 to 1), turned (up to 3 degrees), shifted and
cropped, and a fifth of the frames are cut out. The error is the mean distance, over the thermal
image, between where the calibration and the known warp put a pixel. It includes the clip's own
misalignment; `own` is that misalignment, as found by calibrating the clip unwarped, and `rest` is
the error that remains without it.
"""

import argparse
import dataclasses
import time
from pathlib import Path

import cv2
import numpy as np

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.labels import present
from rgbt_tracking.rig.calibration.automatic import calibrate
from rgbt_tracking.rig.calibration.fit import misses
from rgbt_tracking.rig.calibration.points import calibrate_from_points, first_moment
from rgbt_tracking.rig.mapping import grid_over, shifting, transformed, warped
from rgbt_tracking.rig.pair import Camera, size_of

SCALES = (0.25, 0.5, 1.0, 0.35)
TYPED_PAIRS = 8


def known_warp(size, scale, random):
    """From the clip's thermal pixels to the new camera's, and that camera's size."""
    centre = np.divide(size, 2)
    new_size = np.round(np.multiply(size, scale * random.uniform(0.7, 1))).astype(int)
    turn = cv2.getRotationMatrix2D(tuple(centre), random.uniform(-3, 3), scale)
    shift = new_size * (0.5 + random.uniform(-0.06, 0.06, 2)) - centre
    return shifting(*shift) @ np.vstack([turn, (0, 0, 1)]), tuple(new_size.tolist())


def warped_frames(clip, warp, size):
    for frame in clip.frames():
        if round(frame.received * clip.rate) % 50 >= 40:
            continue
        if frame.camera == Camera.THERMAL:
            blurred = cv2.GaussianBlur(frame.image, (0, 0), 0.35 / np.hypot(*warp[0, :2]))
            frame = dataclasses.replace(frame, image=warped(blurred, warp, size))
        yield frame


def attempt(frames):
    try:
        return calibrate(frames)
    except InputError:
        return None


def score_paired(folder, seed):
    random, errors = np.random.default_rng(seed), []
    print(f"{'clip':12} scale  error  own  rest  (colour px)")
    for index, path in enumerate(sorted(folder.iterdir())):
        clip, scale = Clip(path), SCALES[(index + seed) % len(SCALES)]
        warp, size = known_warp(size_of(next(clip.pairs()).thermal), scale, random)
        print(f"{path.name:12} {scale:5.2f}", end="")
        if not (found := attempt(warped_frames(clip, warp, size))):
            print("  refused")
            continue
        grid = grid_over(size, 16)
        truth = transformed(np.linalg.inv(warp), grid)
        errors.append(misses(found.fit.matrix, grid, truth).mean())
        print(f"{errors[-1]:7.1f}", end="")
        if errors[-1] > 4 and (own := attempt(clip.frames())):
            rest = misses(found.fit.matrix, grid, transformed(own.fit.matrix, truth)).mean()
            print(f"{misses(own.fit.matrix, truth, truth).mean():5.1f}{rest:6.1f}", end="")
        print(f"  {found.evidence}", flush=True)
    within = sum(error <= 5 for error in errors)
    print(f"{len(errors)} fitted, {within} within 5 px, mean error {np.mean(errors):.1f} px")


def score_unregistered(path):
    clip = Clip(path)
    labels = clip.labels()
    color, thermal = labels[:, present(labels).all(axis=0)]
    centres = np.hstack([boxes[:, :2] + boxes[:, 2:] / 2 for boxes in (color, thermal)])
    typed = centres[np.linspace(0, len(centres) - 1, TYPED_PAIRS).astype(int)]
    began = time.process_time()
    results = {"automatic": attempt(clip.frames())}
    print(f"{path.name}: the automatic attempt took {time.process_time() - began:.1f} s of CPU")
    results[f"{TYPED_PAIRS} point pairs"] = calibrate_from_points(
        typed, first_moment(clip.frames())
    )
    for way, found in results.items():
        if found:
            apart = np.abs(transformed(found.fit.matrix, centres[:, 2:]) - centres[:, :2])
            share = (apart <= color[:, 2:] / 2).all(axis=1).mean()
            print(f"{way}: {share:.0%} of thermal centres in the colour labels; {found.evidence}")
        else:
            print(f"{way}: refused")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("footage", type=Path, help="holds paired/ and unregistered/")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    score_paired(args.footage / "paired", args.seed)
    for each in sorted((args.footage / "unregistered").iterdir()):
        score_unregistered(each)
