"""Fits a `Network` by Adam. A loss gives its value and gradient for a batch's outputs."""

from functools import partial

import numpy as np
from scipy.linalg.lapack import stbtrs
from scipy.special import expit

from rgbt_tracking.tracking.association.weights import Network


def train(batches, prior, signs, units, decay, steps, seed=0):
    """`batches` are (cues, loss) pairs, whose weights each sum to about 1.

    The direct weights decay toward the `prior`, shape (cues, outputs), and the others toward 0.
    """
    random, outputs = np.random.default_rng(seed), prior.shape[1]
    sample = np.concatenate([cues[::3] for cues, _ in batches])
    limits = np.percentile(sample, [0.02, 99.98], axis=0).astype(np.float32)
    sample = sample.clip(*limits)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.02)
    batches = [((cues.clip(*limits) - mean) / spread, loss) for cues, loss in batches]
    weights = random.normal(0, 0.5 / len(mean) ** 0.5, (len(mean), outputs + units))
    center = np.hstack([prior * spread[:, None], np.zeros((len(mean), units))]).astype(np.float32)
    weights[:, :outputs] = center[:, :outputs]
    parts = [
        weights,
        random.normal(0, 0.3, outputs + units),
        random.normal(0, 0.1, (units, outputs)),
    ]
    parts = [part.astype(np.float32) for part in parts]
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parts]
    for step in range(1, steps + 1):
        cues, loss = batches[step % len(batches)]
        sums = cues @ parts[0] + parts[1]
        hidden = np.tanh(sums[:, outputs:])
        slope = loss(sums[:, :outputs] + hidden @ parts[2])[1].astype(np.float32)
        back = np.hstack([slope, slope @ parts[2].T * (1 - hidden * hidden)])
        gradients = (
            cues.T @ back + decay * (parts[0] - center),
            back.sum(axis=0),
            hidden.T @ slope + decay * parts[2],
        )
        rate = 0.5 / len(mean) ** 0.75 * min(step / 20, 1) * (1 - step / steps + 0.01)
        for part, gradient, (first, second) in zip(parts, gradients, moments):
            first += 0.1 * (gradient - first)
            second += max(0.01, 1 / step) * (gradient * gradient - second)
            part -= rate * first / (np.sqrt(second) + 1e-9)
        for block in (parts[0][:, :1], parts[0][:, outputs:]):
            block[block * signs[:, None] < 0] = 0
        parts[2][:, 0].clip(0, None, out=parts[2][:, 0])
    scaled = parts[0] / spread[:, None]
    return Network(limits, scaled, parts[1] - mean @ scaled, parts[2])


def cross_entropy(labels, weights, log_odds):
    log_odds = log_odds.ravel()
    value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
    return value, (weights * (expit(log_odds) - labels))[:, None]


def table_batches(tables, loss, count):
    cues, labels, weights = (np.concatenate(column) for column in zip(*tables))
    weights = weights * (count / weights.sum())
    order = np.random.default_rng(0).permutation(len(cues))
    return [
        (cues[rows], partial(loss, labels[rows], weights[rows]))
        for rows in np.array_split(order, count)
    ]


def chain_batches(chains, count):
    total = sum(chain.table.weights.sum() for chain in chains) / count
    order = np.random.default_rng(0).permutation(len(chains))
    losses = [ChainLoss([chains[i] for i in part], total) for part in np.array_split(order, count)]
    return [(loss.cues, loss) for loss in losses]


class ChainLoss:
    """The cross-entropy of odds that each verdict moves a share of the way to its goal."""

    def __init__(self, chains, total):
        self.cues, self.labels, weights = (
            np.concatenate(c) for c in zip(*(each.table for each in chains))
        )
        self.weights = weights / total
        self._log_elapsed = np.log(np.concatenate([each.elapsed for each in chains]))
        self._starts = np.cumsum([0] + [len(each.elapsed) for each in chains[:-1]])
        self._first = np.array([each.first_log_odds for each in chains])

    def log_odds(self, outputs):
        """The recurrence is a bidiagonal system, which LAPACK solves for all chains at once."""
        goals, shares = outputs[:, 0], expit(outputs[:, 1] + self._log_elapsed)
        pulls, bands = shares * goals, np.ones((2, len(goals)), np.float32, order="F")
        pulls[self._starts] += (1 - shares[self._starts]) * self._first
        bands[1, :-1] = shares[1:] - 1
        bands[1, self._starts[1:] - 1] = 0
        return stbtrs(bands, pulls, uplo="L")[0], shares, bands

    def __call__(self, outputs):
        log_odds, shares, bands = self.log_odds(outputs)
        value, slope = cross_entropy(self.labels, self.weights, log_odds)
        slope = shares * stbtrs(bands, slope.ravel(), uplo="L", trans="T")[0]
        return value, np.column_stack([slope, slope * (outputs[:, 0] - log_odds)])
