"""Graph-Struck, loop by loop from the paper, with the manual's repairs and choices.

Only the resampling of the frame is the product's.
"""

import math
from itertools import product

import cv2
import numpy as np
from numpy.linalg import inv, norm

from rgbt_tracking.tracking.window import warp

LAMBDA, GAMMA, ALPHA, BETA, DELTA, OMEGA, XI, SIGMA, NU, C = (
    0.1, 0.1, 15, 0.15, 11, 1, 6, 37, 0.67, 10
)  # fmt: skip


def shrink(matrix, amount):
    return matrix * [max(1 - amount / (length + 1e-30), 0) for length in norm(matrix, axis=0)]


def laplacian(A):
    symmetric = (A + A.T) / 2
    return np.diag(symmetric.sum(axis=1)) - symmetric


def affinities(u, i):
    """Row i of A. Neighbours are dropped, the furthest first, until none would be negative."""
    nearest = [j for j in np.argsort(u).tolist() if j != i][:XI]
    while (level := (1 + u[nearest].sum()) / len(nearest)) < u[nearest[-1]]:
        nearest.pop()
    row = np.zeros_like(u)
    row[nearest] = level - u[nearest]
    return row


def equation_12(X, q, mu, growth, steps, tolerance=0):
    n, M, eye = len(q), len(X), np.eye(len(q))
    Z, P, Q, Y1, Y2 = (np.zeros((M * n, n)) for _ in range(5))
    E, r, A, s = [np.zeros_like(x) for x in X], np.ones(M), np.zeros((n, n)), np.zeros(n)
    blocks = [slice(m * n, (m + 1) * n) for m in range(M)]
    for _ in range(steps):
        for m, b in enumerate(blocks):
            pull = (mu * (P[b] + Q[b]) - Y1[b] - Y2[b]) / r[m] ** 2
            Z[b] = inv(X[m].T @ X[m] + 2 * mu * eye / r[m] ** 2) @ (X[m].T @ (X[m] - E[m]) + pull)
        P = (mu * Z + Y1) @ inv(4 * DELTA * laplacian(A) + mu * eye)
        Q = shrink(Z + Y2 / mu, GAMMA / mu)
        E = [shrink(X[m] - X[m] @ Z[b], LAMBDA / r[m] ** 2) for m, b in enumerate(blocks)]
        errors = np.array([np.sum((X[m] - X[m] @ Z[b] - E[m]) ** 2) for m, b in enumerate(blocks)])
        big_gamma = errors.mean() + 1e-6
        r = 2 * big_gamma / (errors + 2 * big_gamma)
        for i in range(n):
            u = (DELTA * ((P - P[:, [i]]) ** 2).sum(axis=0) + ALPHA * (s - s[i]) ** 2) / OMEGA
            A[i] = affinities(u, i)
        s = inv(2 * ALPHA * laplacian(A) + BETA * eye) @ (BETA * q)
        Y1, Y2, mu = Y1 + mu * (Z - P), Y2 + mu * (Z - Q), mu * growth
        if max(norm(Z - P), norm(Z - Q)) < tolerance:
            break
    return Z, P, Q, E, r, A, s


def best(items, key):
    """The first of the best, whatever the rounding errors."""
    return max(items, key=lambda item: round(key(item), 9))


class Struck:
    """Hare et al.'s algorithms 1 and 2. `beta` is by frame, then by box; box 0 is the target."""

    def __init__(self, budget):
        self.budget, self.x, self.loss, self.beta = budget, [], [], {}
        self.random = np.random.RandomState(0)
        self.dropped = 0

    def h(self):
        return sum(beta * self.x[i][y] for i in self.beta for y, beta in self.beta[i].items())

    def update(self, x, loss):
        i = len(self.x)
        self.x.append(x)
        self.loss.append(loss)
        self.beta[i] = {0: 0.0}
        self.smo_step(i, range(len(x)))  # ProcessNew
        self.keep_budget()
        for _ in range(10):
            self.smo_step(self.any_frame(), range(len(x)))  # ProcessOld
            for _ in range(10):
                i = self.any_frame()
                self.smo_step(i, sorted(self.beta[i]))  # Optimize
            self.keep_budget()

    def any_frame(self):
        return list(self.beta)[self.random.randint(len(self.beta))]

    def smo_step(self, i, boxes):
        h, x, beta = self.h(), self.x[i], self.beta[i]
        g = {y: -self.loss[i][y] - np.dot(h, x[y]).sum() for y in boxes}
        plus = best([y for y in sorted(beta) if beta[y] < C * (y == 0) - 1e-8], g.get)
        minus = best(boxes, lambda y: -g[y])
        if g[plus] - g[minus] >= 1e-5:
            k = x[plus] @ x[plus] + x[minus] @ x[minus] - 2 * x[plus] @ x[minus]
            step = min((g[plus] - g[minus]) / k, C * (plus == 0) - beta[plus])
            beta[plus] += step
            beta[minus] = beta.get(minus, 0) - step
        self.prune(i)

    def keep_budget(self):
        while sum(map(len, self.beta.values())) > self.budget:
            negatives = [(i, y) for i in self.beta for y in self.beta[i] if y != 0]
            _, i, y = min(
                (self.beta[i][y] ** 2 * norm(self.x[i][y] - self.x[i][0]) ** 2, i, y)
                for i, y in negatives
            )
            self.beta[i][0] += self.beta[i].pop(y)
            self.dropped += 1
            self.prune(i)

    def prune(self, i):
        self.beta[i] = {y: beta for y, beta in self.beta[i].items() if abs(beta) >= 1e-8}
        if not self.beta[i]:
            del self.beta[i]


def integral_histogram(window):
    """Of gradient orientations by magnitude, and of each channel. The border is left out."""
    grey = window if window.ndim == 2 else cv2.cvtColor(window, cv2.COLOR_BGR2GRAY)
    grey, pixels = grey.tolist(), np.atleast_3d(window).tolist()
    height, width = window.shape[:2]
    votes = np.zeros((height - 1, width - 1, len(pixels[0][0]) + 1, 8))
    for y, x in product(range(1, height - 1), range(1, width - 1)):
        dx, dy = grey[y][x + 1] - grey[y][x - 1], grey[y + 1][x] - grey[y - 1][x]
        votes[y, x, 0, round(math.atan2(dy, dx) * 8 / math.pi) % 8] = round(math.hypot(dx, dy))
        for channel, level in enumerate(pixels[y][x], start=1):
            votes[y, x, channel, level // 32] = 1
    return votes.cumsum(axis=0).cumsum(axis=1)


class SlowGraphStruck:
    def __init__(self, images, box, zeta=0.35, budget=100):
        self.box, self.zeta, self.svm, self.refused = box, zeta, Struck(budget), 0
        self.W, self.H = (8 * round(4 * side / min(box[2:])) for side in box[2:])
        self.reach = round(math.sqrt(self.W * self.H))
        integrals = self.scaled_frame(images, box)
        self.weigh(integrals)
        self.train(integrals)
        self.h0 = self.svm.h()

    def update(self, images):
        h, (x, y, width, height) = self.svm.h(), self.box

        def equation_2(integrals, shift=(0, 0)):
            psi = self.psi(integrals, *shift)
            return NU * (h @ psi) + (1 - NU) * (self.h0 @ psi)

        integrals, steps = self.scaled_frame(images, self.box), range(-self.reach, self.reach + 1)
        shifts = sorted(product(steps, steps), key=lambda shift: math.hypot(*shift))
        dx, dy = best(shifts, lambda shift: equation_2(integrals, shift))
        x, y = x + width / 2 + dx * width / self.W, y + height / 2 + dy * height / self.H
        pyramid = {}
        for b in (1, 1 / 1.02, 1.02):
            box = (x - b * width / 2, y - b * height / 2, b * width, b * height)
            pyramid[box] = self.scaled_frame(images, box)
        self.box = best(pyramid, lambda box: equation_2(pyramid[box]))  # equation 3
        integrals = pyramid[self.box]
        psi = self.psi(integrals, 0, 0)
        confidence = np.mean([psi @ self.svm.x[i][0] for i in self.svm.beta])
        self.weigh(integrals)
        if confidence > self.zeta:
            self.train(integrals)
        else:
            self.refused += 1

    def scaled_frame(self, images, box):
        margin, kx, ky = self.reach + 1, box[2] / self.W, box[3] / self.H
        to_image = kx, 0, box[0] - margin * kx, 0, ky, box[1] - margin * ky
        size = self.W + 2 * margin, self.H + 2 * margin
        windows = [warp(image, to_image, size) for image in images]
        return [integral_histogram(np.rint(window).astype(np.uint8)) for window in windows]

    def patches(self, integral, dx, dy, ring=0):
        """One row for each patch of the box, and of a ring around it."""
        w, h, count = self.W // 8, self.H // 8, 8 + 2 * ring
        left, top = self.reach + dx - ring * w, self.reach + dy - ring * h
        at = integral[top : top + count * h + 1 : h, left : left + count * w + 1 : w]
        counts = at[1:, 1:] - at[1:, :-1] - at[:-1, 1:] + at[:-1, :-1]
        return (counts / np.maximum(counts @ np.ones((8, 1)), 1)).reshape(count**2, -1)

    def psi(self, integrals, dx, dy):
        """Equation 4."""
        parts = [r * self.s_hat * self.patches(each, dx, dy) for r, each in zip(self.r, integrals)]
        joined = np.concatenate(parts, axis=None)
        return joined / norm(joined)

    def weigh(self, integrals):
        X, q = [self.patches(each, 0, 0, ring=1).T for each in integrals], np.zeros((10, 10))
        q[2:8, 2:8] = 1
        *_, self.r, _, s = equation_12(X, q.ravel(), 1e-3, 1.5, 50, tolerance=1e-3)
        self.s_hat = 1 / (1 + np.exp(-SIGMA * s.reshape(10, 10)[1:9, 1:9].reshape(64, 1)))

    def train(self, integrals):
        shifts, loss = [(0, 0)], []
        for ring, spoke in product(range(1, 6), range(16)):
            radius, angle = ring * self.reach / 5, spoke * math.pi / 8
            shifts.append((round(radius * math.cos(angle)), round(radius * math.sin(angle))))
        for dx, dy in shifts:
            shared = max(self.W - abs(dx), 0) * max(self.H - abs(dy), 0)
            loss.append(1 - shared / (2 * self.W * self.H - shared))
        self.svm.update([self.psi(integrals, *shift) for shift in shifts], loss)
