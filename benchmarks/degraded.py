"""What a cheap, badly stamped thermal camera costs in accuracy.

Usage: python benchmarks/degraded.py CLIPS [--algorithm A] [--offsets 0.6 -0.6]

Each paired clip runs through the node's pipeline as it is, and again with its thermal video at
9 Hz, 160x120 and 16 bits, stamped by a clock that is off. `found` is when the offset was first
known to 0.1 s.
"""

import argparse
import dataclasses
from pathlib import Path

import cv2
import numpy as np

from rgbt_tracking.evaluation.conventions import CONVENTIONS
from rgbt_tracking.evaluation.metrics import compare, score
from rgbt_tracking.pipeline.pipeline import Pipeline
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.clips.clip import Clip
from rgbt_tracking.recordings.replay import replay
from rgbt_tracking.rig.pair import Camera

RATE, SIZE = 9, (160, 120)
EPOCH_NS = 1_700_000_000 * 10**9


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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", type=Path, help="a folder of labelled paired clips")
    parser.add_argument("--algorithm", default=PipelineSettings().algorithm)
    parser.add_argument("--offsets", type=float, nargs="+", default=[0.6, -0.6])
    args = parser.parse_args()
    cv2.setNumThreads(1)
    settings, rows = PipelineSettings(algorithm=args.algorithm), []
    print(f"{'clip':12} whole" + "".join(f"  {each:+.1f} s (found)" for each in args.offsets))
    for path in sorted(args.clips.iterdir()):
        clip = Clip(path)
        frames = list(clip.frames())
        row = [through_pipeline(clip, frames, settings, each) for each in (None, *args.offsets)]
        cells = "".join(f"   {value:.3f} ({found:3.1f} s)" for value, found in row[1:])
        print(f"{path.name:12} {row[0][0]:.3f}{cells}", flush=True)
        rows.append([value for value, _ in row])
    whole, *others = np.mean(rows, axis=0)
    print(f"{'mean':12} {whole:.3f}" + "".join(f"   {each:.3f}{'':8}" for each in others))
    print(f"{'loss':18}" + "".join(f"   {whole - each:.3f}{'':8}" for each in others))


if __name__ == "__main__":
    main()
