"""One target's life."""

from __future__ import annotations

import math

import cv2
import numpy as np

from rgbt_tracking.algorithms.interface import BOX, STRIDE, Algorithm
from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking import outline as ol
from rgbt_tracking.tracking.likelihood import Likelihood
from rgbt_tracking.tracking.peaks import highest, refined
from rgbt_tracking.tracking.track import Health, State, Track
from rgbt_tracking.tracking.window import Tone, warp

REACH=28; PRIOR=0.25; LIKE=0.3; VTAU=0.2; LEARN=2; TEMP=100.; GPRIOR=0.05; APRIOR=0.02; SRATE=0.6; ARATE=0.4; POS=0.5
SEG=0.0; SEGT=0.5; KEEP=0.45; BACK=0.65; TEACH=0.55; WRATE=0.1; WPOW=1.0; WSEP=1.0; TYP=0.05; NCCW=0.5; FAR=0.8; DECAY=1.0; GROW=2.0

class Sight:
    def __init__(self, camera):
        self.camera = camera
        self.tone = Tone(camera)
        self.outline = None
        self.likelihood = None
        self.margin = 0.5
        self.typ_score = 0.8
        self.typ_match = 0.85

    def pixels(self, moment, centre, size, margins):
        sx, sy = size[0] / BOX, size[1] / BOX
        w, h = BOX + 2 * margins[0], BOX + 2 * margins[1]
        x, y = centre.real - sx * w / 2, centre.imag - sy * h / 2
        affine = sx, 0, x, 0, sy, y
        if self.camera is Camera.THERMAL:
            (a, b, u), (c, d, v) = moment.registration.affine_at(centre.real, centre.imag).tolist()
            affine = a * sx, b * sy, a * x + b * y + u, c * sx, d * sy, c * x + d * y + v
        return warp(moment.views[self.camera].image, affine, (w, h))


def crop(window, top, left):
    m = ol.MARGIN
    if top < m or left < m or top + BOX + m > window.shape[0] or left + BOX + m > window.shape[1]:
        return cv2.copyMakeBorder(window, m, m, m, m, cv2.BORDER_REPLICATE).reshape(window.shape[0]+2*m, window.shape[1]+2*m, -1)[top:top+BOX+2*m, left:left+BOX+2*m]
    return window[top - m : top + BOX + m, left - m : left + BOX + m]


class Target:
    def __init__(self, id, algorithm: Algorithm, settings, moment, box, camera):
        self.id, self.algorithm, self.settings = id, algorithm, settings
        self.centre = complex(*box.center)
        self.size = box.width, box.height
        self.velocity = 0j
        self.image_velocity = 0j
        self.sights = [Sight(c) for c in Camera]
        self.state, self.confidence = State.TRACKING, 1.0
        self.unseen = 0.0
        self.frames = 0
        self.tile = 0
        self.weights = [0.5, 0.5]
        self.log = None
        self._learn(moment, [v is not None for v in moment.views])
        self._weigh(moment)
        self._report(moment)

    def _margins(self):
        r = (self.size[1] / self.size[0]) ** 0.5
        return tuple(int(min(max(REACH * k, 16), 48) / 4 + 0.5) * 4 for k in (r, 1 / r))

    def _learn(self, moment, teach):
        mx, my = self._margins()
        windows = [None, None]
        for s in self.sights:
            if not teach[s.camera]: continue
            px = s.pixels(moment, self.centre - self.image_velocity * moment.ages[s.camera], self.size, (mx, my))
            s.tone.adapt(px)
            w = windows[s.camera] = s.tone.apply(px)
            if s.outline is None:
                s.outline, s.likelihood = ol.Outline(crop(w, my, mx)), Likelihood(w)
            else:
                s.outline.learn(crop(w, my, mx)); s.likelihood.learn(w)
        if any(teach): self.algorithm.learn(windows, self.weights)

    def _weigh(self, moment):
        t = [0.0 if v is None or s.outline is None else (max(s.margin, 0.02)) ** WPOW * (s.likelihood.separation + 0.02) ** WSEP * (1 if h is Health.OK else 0.02) * p
             for s, v, h, p in zip(self.sights, moment.views, moment.health, self.algorithm.camera_priors)]
        self.weights = [x / sum(t) for x in t] if sum(t) else [0.5, 0.5]
        return sum(t) > 0

    def _look(self, moment, centre, prior, anchor):
        mx, my = self._margins()
        sx, sy = self.size[0] / BOX, self.size[1] / BOX
        windows = [None if v is None or s.outline is None else s.tone.apply(s.pixels(moment, centre - self.image_velocity * a, self.size, (mx, my))) for s, v, a in zip(self.sights, moment.views, moment.ages)]
        scores = self.algorithm.score(windows, self.weights)
        live = [(s, w, k) for s, w, k in zip(self.sights, windows, self.weights) if w is not None]
        like = sum(k * (s.likelihood.of(w) - np.float32(s.likelihood.typical[1] + SEGT * s.likelihood.separation)) for s, w, k in live)
        lm = cv2.blur(like, (BOX-4, BOX-4))[BOX//2:-BOX//2+1:STRIDE, BOX//2:-BOX//2+1:STRIDE]
        total = scores.fused + LIKE * 2 * lm
        unit = math.sqrt(self.size[0] * self.size[1])
        xs = (np.arange(-mx, mx + 1, STRIDE) * sx + (centre - anchor).real) / unit
        ys = (np.arange(-my, my + 1, STRIDE) * sy + (centre - anchor).imag) / unit
        row, col = highest(total - prior * np.sqrt(xs**2 + ys[:, None]**2 + 0.01))
        y, x = refined(total, row, col)
        matches = {s.camera: s.outline.match(crop(w, row * STRIDE, col * STRIDE)) for s, w, k in live}
        match = sum(k * matches[s.camera] for s, w, k in live)
        if SEG:
            c = crop(like[..., None], row * STRIDE, col * STRIDE)[..., 0]
            for axis in (0, 1):
                prof = (c[8:-8].mean(0) if axis == 0 else c[:, 8:-8].mean(1))
                cs = np.r_[0, prof.cumsum()]
                half = 16 * np.exp(ol.GROWTHS); mid = 24 + ol.SHIFTS[:, None]
                match[axis] += SEG * (np.interp(mid + half, np.arange(49), cs) - np.interp(mid - half, np.arange(49), cs)) / 32
        p = np.exp(TEMP * (match - match.max(axis=(1, 2), keepdims=True)) - 0.5 * (ol.GROWTHS / GPRIOR) ** 2)
        p /= p.sum(axis=(1, 2), keepdims=True)
        shift, growth = p.sum(2) @ ol.SHIFTS, p.sum(1) @ ol.GROWTHS
        dx = (1 - POS) * x * STRIDE + POS * (col * STRIDE + shift[0]) - mx
        dy = (1 - POS) * y * STRIDE + POS * (row * STRIDE + shift[1]) - my
        ev = {}
        for s, w, k in live:
            m = scores.by_camera[s.camera]
            here = float(m[max(row-1,0):row+2, max(col-1,0):col+2].max())
            o = m.copy(); o[max(row-5,0):row+6, max(col-5,0):col+7-1] = -9
            ev[s.camera] = here - float(m.mean()), here - float(o.max()), float(matches[s.camera].max()), here
        conf = sum(k * ((1-NCCW) * ev[s.camera][0] / s.typ_score + NCCW * ev[s.camera][2] / s.typ_match) for s, w, k in live)
        pos = centre + complex(dx * sx, dy * sy)
        if not (0 < pos.real < moment.size[0] and 0 < pos.imag < moment.size[1]): conf = 0
        return conf, pos, growth, ev

    def update(self, moment):
        self.frames += 1
        dt = moment.elapsed
        for s, v in zip(self.sights, moment.views):
            if v is not None: s.tone.follow_exposure(*v.exposure)
        before = self.centre
        self.centre += moment.camera_shift + self.velocity * dt
        W, H = moment.size
        self.centre = complex(min(max(self.centre.real, 0), W), min(max(self.centre.imag, 0), H))
        conf = 0
        need = KEEP
        if self._weigh(moment):
            conf, pos, growth, ev = self._look(moment, self.centre, PRIOR / (1 + GROW * self.unseen), self.centre)
            if self.unseen:
                need = BACK
                if conf < need and self.settings.wide_search:
                    mx, my = self._margins()
                    tx, ty = 2*mx * self.size[0] / BOX, 2*my * self.size[1] / BOX
                    n = min(1 + int(self.unseen * 3), 12)
                    tiles = sorted(((i, j) for i in range(-n, n+1) for j in range(-n, n+1) if (i or j) and -tx/2 < self.centre.real + i*tx < W + tx/2 and -ty/2 < self.centre.imag + j*ty < H + ty/2), key=lambda t: math.hypot(*t))
                    if tiles:
                        self.tile = (self.tile + 1) % len(tiles)
                        i, j = tiles[self.tile]
                        r = self._look(moment, self.centre + complex(i*tx, j*ty), 0, self.centre)
                        if r[0] > FAR: conf, pos, growth, ev = r; self.centre = pos; self.velocity = 0j
            self.log = conf, pos, ev
        if conf >= need or (not self.settings.loss_detection and conf):
            gain = 1 - math.exp(-(dt+self.unseen) / VTAU)
            self.velocity += gain * (pos - self.centre) / (dt + self.unseen)
            self.centre = pos
            self.image_velocity += gain * ((pos - before) / (dt+self.unseen) - self.image_velocity)
            self.unseen = 0.0; self.tile = -1
            self.state = State.TRACKING
            if conf > TEACH:
                g, a = SRATE * growth.mean(), ARATE * (growth[0] - growth[1]) / 2
                if self.settings.size != 'fixed':
                    self.size = min(max(self.size[0] * math.exp(g + a), 3), W), min(max(self.size[1] * math.exp(g - a), 3), H)
                for c, e in ev.items():
                    s = self.sights[c]
                    s.margin += WRATE * (e[1] - s.margin)
                    r = max(TYP, 1 / (self.frames+1))
                    s.typ_score += r * (max(e[0], 0.2) - s.typ_score)
                    s.typ_match += r * (max(e[2], 0.3) - s.typ_match)
                if self.frames % LEARN == 0 or self.frames < 5:
                    self._learn(moment, [v is not None and (h is Health.OK or k > 0.5) for v, h, k in zip(moment.views, moment.health, self.weights)])
        else:
            self.unseen += dt
            self.velocity *= math.exp(-dt / DECAY)
            self.state = State.COASTING if self.unseen < self.settings.coast_time else State.LOST
        self.confidence = min(max(conf, 0), 1)
        self._report(moment)

    def _report(self, moment):
        self.track = Track(self.id, moment.stamp, self.state, Box.around(self.centre.real, self.centre.imag, *self.size), float(self.confidence), *self.weights, (self.image_velocity.real, self.image_velocity.imag))
