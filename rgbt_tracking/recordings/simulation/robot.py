"""A wheeled robot in the crowd: its cameras, detector and TF, and a driver in Nav2's place."""

from __future__ import annotations

import cmath
import math

import numpy as np

from rgbt_tracking.box import Box
from rgbt_tracking.guidance.following import Goal
from rgbt_tracking.recordings.simulation.art import SLIMNESS
from rgbt_tracking.recordings.simulation.crowd import Person, crowd
from rgbt_tracking.recordings.simulation.street import Scene
from rgbt_tracking.rig.pair import Pair, Size
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.quaternions import OPTICAL, about_z

RATE = 15  # frames a second
DETECT_EVERY = 2  # frames
EPOCH_NS = 1000 * 10**9
FRAME_ID = "camera_optical_frame"
CAMERA_HEIGHT = 0.9  # m
NEAREST = 0.4  # m; whoever is closer has passed the camera
DISTANCE = 3.0  # m that the driver keeps
TOP_SPEED, TOP_TURN = 1.4, 1.2  # m/s and rad/s
LAG = 0.2  # s in which the wheels answer
LEAST_VISIBLE, MISSED, BOX_NOISE = 0.5, 0.05, 0.02  # the detector's ways

MOUNT = Transform("base_link", FRAME_ID, 0, (0.0, 0.0, CAMERA_HEIGHT), OPTICAL)


class Robot:
    """A simulated robot with two cameras, a detector and odometry.

    Begins at the origin of `odom`, facing along x. `place` is x + iy.
    """

    def __init__(self, seed: int, size: Size = (320, 240)) -> None:
        self.people = crowd(seed)
        self.scene = Scene(size, story=False)
        self.frame = 0
        self.place, self.heading = 0j, 0.0
        self._speed = self._turn = 0.0
        self._random = np.random.default_rng(seed)

    @property
    def seconds(self) -> float:
        return self.frame / RATE

    @property
    def stamp_ns(self) -> int:
        return EPOCH_NS + self.frame * 10**9 // RATE

    def odometry(self) -> Transform:
        place = self.place.real, self.place.imag, 0.0
        return Transform("odom", "base_link", self.stamp_ns, place, about_z(self.heading))

    def pair(self) -> Pair:
        walkers = [(box, person.jacket, person.trousers) for box, person in self._in_view()]
        return self.scene.paint(self.seconds, (self.heading, 0.0), walkers)

    def detections(self) -> list[tuple[float, ...]] | None:
        """Noisy boxes of those who are at least half visible; None if the detector did not run."""
        if self.frame % DETECT_EVERY:
            return None
        (width, height), rows = self.scene.size, []
        free = np.ones(width, bool)
        for box, _ in reversed(self._in_view()):
            columns = slice(max(round(box.x), 0), max(round(box.x + box.width), 0))
            visible = free[columns].sum() / box.width
            free[columns] = False
            if visible >= LEAST_VISIBLE and self._random.random() > MISSED:
                corners = np.array([box[:2], np.add(box[:2], box[2:])])
                corners += self._random.normal(0, BOX_NOISE, (2, 2)) * box[2:]
                near, far = corners.clip(0, (width, height))
                rows.append((*near, *(far - near), 0.4 + 0.5 * min(visible, 1)))
        return rows

    def drive(self, goal: Goal | None) -> None:
        """On to the next frame: turn to the goal and close up to it, or with none, stop."""
        speed = turn = 0.0
        if goal:
            distance, aside = cmath.polar(self._relative(complex(*goal.point[:2])))
            speed = min(max(2 * (distance - DISTANCE), 0), TOP_SPEED) * max(math.cos(aside), 0)
            turn = min(max(2 * aside, -TOP_TURN), TOP_TURN)
        share = 1 - math.exp(-1 / (RATE * LAG))
        self._speed += share * (speed - self._speed)
        self._turn += share * (turn - self._turn)
        self.heading += self._turn / RATE
        self.place += cmath.rect(self._speed / RATE, self.heading)
        self.frame += 1

    def _relative(self, place: complex) -> complex:
        """Ahead + i left."""
        return (place - self.place) * cmath.rect(1, -self.heading)

    def _in_view(self) -> list[tuple[Box, Person]]:
        """The furthest first."""
        seen = []
        for person in self.people:
            place = self._relative(person.at(self.seconds))
            if place.real > max(NEAREST, abs(place.imag) / 2):
                middle = -place.imag, CAMERA_HEIGHT - person.height / 2, place.real
                x, y = self.scene.camera.pixels(middle)[0]
                tall = self.scene.camera.focal[1] * person.height / place.real
                seen.append((place.real, Box.around(x, y, SLIMNESS * tall, tall), person))
        return [(box, person) for _, box, person in sorted(seen, key=lambda each: -each[0])]
