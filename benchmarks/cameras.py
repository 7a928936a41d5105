"""Calibration, a poor thermal camera and clicks, on real labelled clips."""

import dataclasses
import time

import cv2
import numpy as np
from harness import run

from rgbt_tracking.acquisition.point_box import clearest_box
from rgbt_tracking.box import Box, overlap
from rgbt_tracking.errors import InputError
from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import compare, score
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.clips.labels import present
from rgbt_tracking.recordings.replay import replay
from rgbt_tracking.rig.calibration.automatic import calibrate
from rgbt_tracking.rig.calibration.fit import misses
from rgbt_tracking.rig.calibration.points import calibrate_from_points, first_moment
from rgbt_tracking.rig.geometry.mapping import grid_over, shifting, transformed, warped
from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.pair import Camera, Pair, size_of

SCALES = (0.25, 0.5, 1.0, 0.35)
TYPED_PAIRS = 8
RATE, SIZE = 9, (160, 120)
EPOCH_NS = 1_700_000_000 * 10**9
LATER_FRAMES = 10
SLOPPINESS = 0.15  # of the box's sides, from its centre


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


def calibration(footage, seed=0):
    """How well `rgbt calibrate` recovers known warps. FOOTAGE holds paired/ and unregistered/.

    Each paired clip's thermal video is shrunk (0.25 to 1), turned (up to 3 degrees), shifted and
    cropped, and a fifth of the frames are cut out. The error is the mean distance, over the thermal
    image, between where the calibration and the known warp put a pixel. It includes the clip's own
    misalignment; `own` is that misalignment, as found by calibrating the clip unwarped, and `rest`
    is the error that remains without it.
    """
    score_paired(footage / "paired", seed)
    for each in sorted((footage / "unregistered").iterdir()):
        score_unregistered(each)


def degraded(frames, offset):
    """A clip's frames, with the thermal clock `offset` seconds ahead. None leaves them whole."""
    tick = -1
    for frame in frames:
        image, stamp_ns = frame.image, EPOCH_NS + frame.stamp_ns
        if frame.camera == Camera.THERMAL and offset is not None:
            if tick == (tick := int(frame.received * RATE + 1e-6)):
                continue
            small = cv2.resize(image.astype(np.float32), SIZE, interpolation=cv2.INTER_AREA)
            image = (29_315 + small * 5.5).round().astype(np.uint16)
            stamp_ns += round(offset * 1e9)
        yield dataclasses.replace(frame, image=image, stamp_ns=stamp_ns)


def success(clip, boxes_by_stamp_ns):
    """A frame with no box of its own keeps the last one."""
    labels = clip.labels()
    by_index = {round((ns - EPOCH_NS) / 1e9 * clip.pair_rate): box for ns, box in boxes_by_stamp_ns}
    boxes = [labels[0, 0]]
    for index in range(1, len(clip)):
        boxes.append(by_index.get(index, boxes[-1]))
    convention = CONVENTIONS[clip.layout]
    return score([compare(np.array(boxes), labels, convention)], convention).success


def through_pipeline(clip, frames, settings, offset):
    """The success, and when the offset was found."""
    pipeline = Pipeline(settings.updated({"initial_box": clip.labels()[0, 0]}))
    boxes, found = [], np.nan
    for report, received in replay(degraded(frames, offset), pipeline):
        boxes.append((report.stamp_ns, report.tracks[0].box))
        if np.isnan(found) and offset and abs(pipeline.pairer.clock.offset - offset) < 0.1:
            found = received
    return success(clip, boxes), found


def poor_thermal(clips, algorithm="graph_struck", offset=0.6):
    """What a thermal camera of 9 Hz, 160x120 and 16 bits costs in success, if its clock is off.

    `found` is when the offset was first known to 0.1 s.
    """
    offsets = offset, -offset
    settings, rows = PipelineSettings(algorithm=algorithm), []
    print(f"{'clip':12} whole" + "".join(f"  {each:+.1f} s (found)" for each in offsets))
    for path in sorted(clips.iterdir()):
        clip = Clip(path)
        frames = list(clip.frames())
        row = [through_pipeline(clip, frames, settings, each) for each in (None, *offsets)]
        cells = "".join(f"   {value:.3f} ({found:3.1f} s)" for value, found in row[1:])
        print(f"{path.name:12} {row[0][0]:.3f}{cells}", flush=True)
        rows.append([value for value, _ in row])
    whole, *others = np.mean(rows, axis=0)
    print(f"{'mean':12} {whole:.3f}" + "".join(f"   {each:.3f}{'':8}" for each in others))
    print(f"{'loss':18}" + "".join(f"   {whole - each:.3f}{'':8}" for each in others))


def click_overlap(pair: Pair, truth: Box, miss: tuple[float, float] = (0.0, 0.0)) -> float:
    registration = Registration(RegistrationSettings())
    registration.observe(pair)
    x, y = np.add(truth.center, np.multiply(miss, truth[2:]))
    try:
        _, box = clearest_box((x, y), [pair], Camera.COLOR, registration)
        return float(overlap(box, truth))
    except InputError:
        return 0.0


def clicks(folders):
    """How often a click on the target grows into a box with an IoU above 0.5."""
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
    run(calibration, poor_thermal, clicks)
