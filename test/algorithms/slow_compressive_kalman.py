"""Compressive Kalman, loop by loop from the paper, with the manual's repair and choices.

It uses nothing of the product's, and only draws its random numbers in the same order.
"""

import math

import cv2
import numpy as np
from numpy.linalg import inv, norm

M, LAMBDA_0, LAMBDA, ALPHA, VARSIGMA, BETA, GAMMA = 20, 1.8, 0.85, 4, 8, 30, 20
Q, R, P0 = 1e-4, 1.0, 1e-2


def shifts_between(inner, outer):
    square = [(dx, dy) for dy in range(-outer, outer) for dx in range(-outer, outer)]
    ring = [(dx, dy) for dx, dy in square if inner < math.sqrt(dx * dx + dy * dy) < outer]
    return sorted(ring, key=lambda shift: shift[0] ** 2 + shift[1] ** 2)


def log_normal(value, mu, sigma):
    return -((value - mu) ** 2) / (2 * sigma**2) - math.log(sigma * math.sqrt(2 * math.pi))


class SlowCompressiveKalman:
    """The box is in whole pixels, and stays 30 of them clear of the image's edge."""

    def __init__(self, images, box):
        self.box, self.random = box, (random := np.random.RandomState(0))
        counts = random.randint(2, 5, M)
        left, top = random.randint(box[2], size=(M, 4)), random.randint(box[3], size=(M, 4))
        right, bottom = random.randint(left + 1, box[2] + 1), random.randint(top + 1, box[3] + 1)
        table = np.dstack([left, top, right, bottom, random.choice([-1, 1], (M, 4))]).tolist()
        self.rectangles = [row[:count] for row, count in zip(table, counts)]
        self.C_T = np.hstack([np.eye(M)] * len(images))
        self.C_S = np.eye(M * len(images)) / len(images)
        self.P = [P0 * np.eye(M * len(images)) for _ in range(M)]
        self.unit = self.mu = self.sigma = None
        self.learn(images)

    def features(self, image, shifts):
        """Equation 1."""
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        S = np.pad(grey.astype(int).cumsum(axis=0).cumsum(axis=1), (1, 0)).tolist()
        v = np.zeros((M, len(shifts)))
        for j, (dx, dy) in enumerate(shifts):
            x, y = self.box[0] + dx, self.box[1] + dy
            for i, rectangles in enumerate(self.rectangles):
                total = 0
                for left, top, right, bottom, sign in rectangles:
                    above, below = S[y + top], S[y + bottom]
                    total += sign * (
                        below[x + right] - below[x + left] - above[x + right] + above[x + left]
                    )
                v[i, j] = total / math.sqrt(len(rectangles))
        return v

    def update(self, images):
        shifts = shifts_between(-1, GAMMA)
        v = [self.features(image, shifts) / self.unit for image in images]
        p = np.zeros((len(images), M))
        for o, i in np.ndindex(p.shape):
            now, before = v[o][i], self.template[o][i]
            rho = norm(now - before) / (norm(now) + norm(before))
            p[o, i] = math.exp(-LAMBDA_0 * rho**2)  # equation 5
        self.C_S = np.diag((p / p.sum(axis=0)).ravel())  # equation 6
        v_F = self.C_T @ self.C_S @ np.vstack(v)  # equation 4
        (mu_1, mu_0), (sigma_1, sigma_0) = self.mu.tolist(), self.sigma.tolist()
        H = [
            sum(
                log_normal(value, mu_1[i], sigma_1[i]) - log_normal(value, mu_0[i], sigma_0[i])
                for i, value in enumerate(sample)
            )
            for sample in v_F.T.tolist()
        ]  # equation 2
        self.H = max(H)
        (dx, dy), (x, y, width, height) = shifts[H.index(self.H)], self.box
        self.box = (x + dx, y + dy, width, height)
        self.learn(images)

    def learn(self, images):
        positives, ring = shifts_between(-1, ALPHA), shifts_between(VARSIGMA, BETA)
        negatives = [ring[index] for index in self.random.choice(len(ring), 50, replace=False)]
        v = [self.features(image, positives + negatives) for image in images]
        if self.unit is None:
            self.unit = np.sqrt(np.mean([each.var(axis=1) for each in v], axis=0))[:, None] + 1
        self.template = [self.features(im, shifts_between(-1, GAMMA)) / self.unit for im in images]
        v_S = self.C_S @ np.vstack([each / self.unit for each in v])
        v_F, k = self.C_T @ v_S, len(positives)
        mu = np.array([v_F[:, :k].mean(axis=1), v_F[:, k:].mean(axis=1)])
        sigma = np.sqrt(np.array([v_F[:, :k].var(axis=1), v_F[:, k:].var(axis=1)]) + 1e-6)
        if self.mu is not None:
            drift = LAMBDA * (1 - LAMBDA) * (self.mu - mu) ** 2
            sigma = np.sqrt(LAMBDA * self.sigma**2 + (1 - LAMBDA) * sigma**2 + drift)
            mu = LAMBDA * self.mu + (1 - LAMBDA) * mu
        self.mu, self.sigma = mu, sigma
        # Equations 11 and 12. H is diag(v_S, ..., v_S), so each row of C_T is a filter of its own.
        for i in range(M):
            z = np.array([mu[0, i]] * k + [mu[1, i]] * len(negatives))
            P = self.P[i] + Q * np.eye(len(v_S))
            K = P @ v_S @ inv(v_S.T @ P @ v_S + R * np.eye(len(z)))
            self.C_T[i] += K @ (z - self.C_T[i] @ v_S)
            self.P[i] = (np.eye(len(P)) - K @ v_S.T) @ P
