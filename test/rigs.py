"""A small moving scene, and the frames that two imperfect cameras deliver of it."""

import functools
import math

import cv2
import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera

SIZE = (320, 240)
EPOCH = 1_700_000_000


def swinging(seconds):
    return Box.around(160 + 100 * math.sin(seconds), 120 + 50 * math.sin(1.7 * seconds), 36, 48)


def gliding(seconds):
    return Box.around(40 + 40 * seconds, 120, 36, 48)


def resting(seconds):
    return swinging(0)


@functools.cache
def _backdrop(camera):
    random = np.random.default_rng(int(camera))
    texture = cv2.resize(random.integers(40, 120, (24, 32, 3), np.uint8), SIZE)
    return texture, random.integers(0, 4, (SIZE[1] + 97, SIZE[0], 3), np.uint8)


def picture(camera, box, seconds=0.0):
    """BGR colour, or 16-bit thermal at half the size. The noise differs from moment to moment."""
    texture, noise = _backdrop(camera)
    image = texture.copy()
    x, y, width, height = np.round(box).astype(int).tolist()
    cv2.rectangle(image, (x, y), (x + width - 1, y + height - 1), (30, 200, 240), -1)
    cv2.rectangle(image, (x + 8, y + 8), (x + width - 9, y + height // 2), (200, 150, 20), -1)
    image += noise[round(seconds * 1009) % 97 :][: SIZE[1]]
    if camera == Camera.COLOR:
        return image
    small = cv2.resize(image[..., 1], (160, 120), interpolation=cv2.INTER_AREA)
    return small.astype(np.uint16) * 6 + 29_000


def camera_frames(
    camera, rate=30, seconds=3, start=0.0, clock=EPOCH, delay=0.0, path=None, shift=0
):
    """Stamped `clock` + the true time, and received `delay` after it. No `path`, no scene."""
    frames = []
    for index in range(round(seconds * rate)):
        time = start + index / rate
        if path:
            box = path(time)
            image = picture(camera, box._replace(x=box.x + shift), time)
        else:
            image = np.zeros((4, 4), np.uint8)
        stamp_ns = round(clock * 1000) * 10**6 + round(time * 1e9)
        frames.append(Frame(camera, image, stamp_ns, time + delay))
    return frames


color_frames = functools.partial(camera_frames, Camera.COLOR)
thermal_frames = functools.partial(camera_frames, Camera.THERMAL)


def arriving(*streams):
    return sorted((frame for stream in streams for frame in stream), key=lambda f: f.received)


def drained(add, take, frames):
    """All that `take` gives out as the frames are added one by one."""
    results = []
    for frame in frames:
        add(frame)
        results += iter(take, None)
    return results


def paired(pairer, frames):
    return drained(pairer.add, pairer.next, frames)
