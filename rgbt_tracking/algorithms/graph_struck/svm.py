"""A linear structured SVM that learns online, within a budget (Hare et al., Struck)."""

from __future__ import annotations

import numpy as np

from rgbt_tracking.algorithms.interface import Floats

TOLERANCE = 0.01


class StructuredSvm:
    """A support vector is the target's descriptor less that of another box in the same frame.

    The dual is max a.loss - |a.vectors|^2 / 2 over a >= 0, where one frame's a sum to `slack` at
    most. It is climbed one coordinate at a time, steepest first.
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
        slots = np.argsort(worth, kind="stable")[: len(vectors)]
        self.vectors[slots], self.losses[slots] = vectors, losses
        self.coefficients[slots], self.frames[slots] = 0, frame
        for slot, vector in zip(slots, vectors, strict=True):
            self._gram[slot] = self._gram[:, slot] = self.vectors @ vector

    def optimise(self, steps: int) -> None:
        coefficients, gram = self.coefficients, self._gram
        curvature = gram.diagonal() + np.float32(1e-6)
        # Each vector gets an equal part of what its frame has left, so the limit always holds.
        siblings = self.frames[:, None] == self.frames
        ceiling = coefficients + (self._slack - siblings @ coefficients) / siblings.sum(axis=1)
        ceiling = np.where(self.frames < 0, 0, ceiling).astype(np.float32)
        wanted = coefficients + (self.losses - gram @ coefficients) / curvature
        influence = gram / curvature
        for _ in range(steps):
            moves = np.minimum(np.maximum(wanted, 0), ceiling) - coefficients
            slot = np.abs(moves).argmax()
            move = moves[slot]
            if abs(move) < TOLERANCE:
                break
            coefficients[slot] += move
            wanted -= move * influence[slot]
            wanted[slot] += move
        self.normal = coefficients @ self.vectors
