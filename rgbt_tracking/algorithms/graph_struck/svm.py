"""A linear structured SVM that learns online, within a budget (Hare et al., Struck)."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

TOLERANCE = 0.01


class StructuredSvm:
    """A support vector is the target's descriptor less that of another box in the same frame.

    The dual is max a.loss - |a.vectors|^2 / 2 over a >= 0, where one frame's a sum to `slack` at
    most. SMO climbs it, the longest step first.
    """

    def __init__(self, length: int, budget: int, slack: float) -> None:
        self.normal = np.zeros(length, np.float32)  # h
        self.vectors = np.zeros((budget, length), np.float32)
        self.losses = np.zeros(budget, np.float32)
        self.coefficients = np.zeros(budget, np.float32)
        self.frames = np.full(budget, -1)
        self._gram = np.zeros((budget, budget), np.float32)
        self._slack = slack

    def add(self, frame: int, vectors: Floats, losses: Floats) -> None:
        """Add constraints in place of those whose removal changes the normal least."""
        worth = self.coefficients**2 * self._gram.diagonal()
        slots = np.lexsort((self.frames, worth))[: len(vectors)]
        self.vectors[slots], self.losses[slots] = vectors, losses
        self.coefficients[slots], self.frames[slots] = 0, frame
        for slot, vector in zip(slots, vectors, strict=True):
            self._gram[slot] = self._gram[:, slot] = self.vectors @ vector

    def optimise(self, steps: int) -> None:
        coefficients, gram = self.coefficients, self._gram
        gradients = self.losses - gram @ coefficients
        step_sizes = (self.frames >= 0) / (gram.diagonal() + np.float32(1e-6))
        for _ in range(steps):
            moves = np.maximum(gradients * step_sizes, -coefficients)
            slot = int(np.abs(moves).argmax())
            move = moves.item(slot)
            if abs(move) < TOLERANCE:
                break
            siblings = self.frames == self.frames[slot]
            move = min(move, self._slack - float(coefficients @ siblings))
            if abs(move) < TOLERANCE:
                # The frame's slack is spent, so the weight must come from a sibling.
                donor = int(np.where(siblings & (coefficients > 0), gradients, np.inf).argmin())
                curvature = gram[slot, slot] + gram[donor, donor] - 2 * gram[slot, donor] + 1e-6
                move = max(gradients[slot] - gradients[donor], 0) / curvature
                move = min(move, coefficients[donor])
                coefficients[donor] -= move
                gradients += move * gram[donor]
                if move < TOLERANCE:
                    step_sizes[slot] = 0
            coefficients[slot] += move
            gradients -= move * gram[slot]
        self.normal = coefficients @ self.vectors
