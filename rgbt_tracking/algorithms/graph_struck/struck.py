"""Hare et al.'s own online solver, with a linear kernel. It keeps old frames and revisits them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rgbt_tracking.algorithms.interface import Numbers
from rgbt_tracking.algorithms.sampling import first_best

REVISITS = 10  # old frames searched for a new support vector, in each update
REFINEMENTS = 10  # steps among the existing support vectors, after each of those
LEAST_GAP = 1e-5  # between two gradients, for a step to be worth taking
LEAST_COEFFICIENT = 1e-8


@dataclass(eq=False)
class Pattern:
    """One frame's training boxes. Row 0 is the target, and only its coefficient is positive."""

    samples: Numbers
    losses: Numbers
    coefficients: Numbers  # beta; they sum to 0


class Struck:
    def __init__(self, length: int, budget: int, slack: float) -> None:
        self.normal = np.zeros(length)  # h
        self.patterns: list[Pattern] = []
        self._budget, self._slack = budget, slack
        self._random = np.random.RandomState(0)

    def likeness(self, descriptor: Numbers) -> float:
        """The mean dot product with the positive support vectors."""
        products = [float(pattern.samples[0] @ descriptor) for pattern in self.patterns]
        return sum(products) / max(len(products), 1)

    def learn(self, samples: Numbers, losses: Numbers) -> None:
        self.patterns.append(Pattern(samples, losses, np.zeros_like(losses)))
        self._step(self.patterns[-1], is_new=True)
        self._keep_budget()
        for _ in range(REVISITS):
            for step in range(1 + REFINEMENTS):
                if self.patterns:
                    chosen = self.patterns[self._random.randint(len(self.patterns))]
                    self._step(chosen, only_support=step > 0)
            self._keep_budget()

    def _step(self, pattern: Pattern, is_new: bool = False, only_support: bool = False) -> None:
        """SMO: move weight from the box with the lowest gradient to that with the highest."""
        coefficients = pattern.coefficients
        boxes = np.flatnonzero(coefficients) if only_support else np.arange(len(coefficients))
        samples = pattern.samples[boxes] if only_support else pattern.samples
        gradients = -pattern.losses[boxes] - samples @ self.normal
        room = self._slack * (boxes == 0) - coefficients[boxes]
        may_rise = (coefficients[boxes] != 0) & (room > LEAST_COEFFICIENT)
        up = 0 if is_new else first_best(np.where(may_rise, gradients, -np.inf))
        down = first_best(-gradients)
        if (gap := gradients[up] - gradients[down]) >= LEAST_GAP:
            difference = samples[up] - samples[down]
            amount = min(gap / max(difference @ difference, 1e-12), room[up])
            self._transfer(pattern, boxes[up], boxes[down], amount)
        elif is_new:
            self.patterns.remove(pattern)

    def _keep_budget(self) -> None:
        """Drop the negative support vectors whose removal changes the normal least."""
        while sum(np.count_nonzero(each.coefficients) for each in self.patterns) > self._budget:
            negatives = [
                (pattern, int(box))
                for pattern in self.patterns
                for box in np.flatnonzero(pattern.coefficients < 0)
            ]
            changes = [
                abs(each.coefficients[box]) * np.linalg.norm(each.samples[box] - each.samples[0])
                for each, box in negatives
            ]
            pattern, box = negatives[first_best(np.negative(changes))]
            self._transfer(pattern, box, 0, -pattern.coefficients[box])

    def _transfer(self, pattern: Pattern, up: int, down: int, amount: float) -> None:
        coefficients = pattern.coefficients
        coefficients[up] += amount
        coefficients[down] -= amount
        coefficients[np.abs(coefficients) < LEAST_COEFFICIENT] = 0
        self.normal = self.normal + amount * (pattern.samples[up] - pattern.samples[down])
        if not (coefficients < 0).any():
            self.patterns.remove(pattern)
