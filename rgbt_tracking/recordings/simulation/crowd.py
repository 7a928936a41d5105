"""People on a square. One walks off; others cross, keep them company, and stop to hide them."""

from __future__ import annotations

import cmath
import itertools
import math
from dataclasses import dataclass

import numpy as np

from rgbt_tracking.recordings.simulation.art import Color

SECONDS = 22.0
HALT, HIDDEN, ONWARD = 10.0, 11.5, 15.0  # s: the person stops, is hidden, and walks on
CROSSERS = 5
STRIDE = 1.3  # m/s, of those who cross
JACKETS = (40, 50, 215), (70, 160, 60), (190, 110, 40), (40, 190, 225), (150, 60, 140), (50, 50, 55)
TROUSERS = (110, 60, 30), (45, 45, 45), (130, 165, 185)


@dataclass(frozen=True)
class Person:
    """Walks straight from each place to the next. Places are x + iy on the ground, in metres."""

    times: tuple[float, ...]
    places: tuple[complex, ...]
    height: float
    jacket: Color
    trousers: Color

    def at(self, seconds: float) -> complex:
        return complex(np.interp(seconds, self.times, self.places))


def crowd(seed: int) -> list[Person]:
    """The first stands 3 m along x at first. Others may share their jacket or their trousers."""
    random = np.random.default_rng(seed)
    outfits = list(itertools.product(JACKETS, TROUSERS))
    wardrobe = (outfits[index] for index in random.permutation(len(outfits)))

    def person(*stops: tuple[float, complex]) -> Person:
        times, places = zip(*stops)
        return Person(times, places, random.uniform(1.6, 1.85), *next(wardrobe))

    def sign() -> int:
        return int(random.choice((-1, 1)))

    speed = random.uniform(0.8, 1.1)
    turns = random.uniform(-0.3, 0.3), *(sign() * random.uniform(0.4, 0.8) for _ in range(2))
    first, second, third = (cmath.rect(1, heading) for heading in itertools.accumulate(turns))
    corner = 3 + 3 * speed * first
    halt = corner + (HALT - 4) * speed * second
    aside = halt + 1j * second * random.uniform(-0.3, 0.3)
    end = aside + (SECONDS - ONWARD) * speed * third
    target = person(
        (1, 3), (4, corner), (HALT, halt), (HIDDEN + 0.5, halt), (ONWARD, aside), (SECONDS, end)
    )

    across, stay = 1j * second * sign(), random.uniform(1.8, 2.6)
    people = [target]
    for offset in (-0.27, 0.27):
        spot = halt - (1.1 + offset / 4) * second + offset * across
        way = 12 * STRIDE * across
        leaves = HIDDEN + stay
        people.append(
            person(
                (HIDDEN - 12, spot - way), (HIDDEN, spot), (leaves, spot), (leaves + 12, spot + way)
            )
        )
    beside = 1j * second * sign() * random.uniform(0.9, 1.4)
    company = [(t, target.at(t) + beside) for t in (5.0, 9.0)]
    people.append(person((0, company[0][1] + 4 * beside), *company, (20, halt + 9 * beside)))
    for index, moment in enumerate(np.linspace(3.0, SECONDS - 3, CROSSERS)):
        moment += random.uniform(-0.5, 0.5)
        ahead = first if moment < 4 else second if moment < ONWARD else third
        beyond = random.uniform(1.0, 4.0) if index % 2 == 0 else -random.uniform(0.8, 1.3)
        spot = target.at(moment) + beyond * ahead
        way = 12 * STRIDE * ahead * cmath.rect(1, sign() * math.pi / 2 + random.uniform(-0.4, 0.4))
        people.append(person((moment - 12, spot - way), (moment + 12, spot + way)))
    return people
