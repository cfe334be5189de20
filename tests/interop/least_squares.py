"""Weighted least squares by preconditioned conjugate gradients, in NumPy and scipy.fft."""

import numpy as np
import scenes
from scipy import fft


class Problem:
    """In the type of `g`, with no array made in a step that need not be."""

    def __init__(self, g, quality=None):
        q = np.ones_like(g) if quality is None else quality
        self.weights = np.minimum(q[1:], q[:-1]), np.minimum(q[:, 1:], q[:, :-1])
        down, across = (2 * np.cos(np.pi * np.arange(side) / side) for side in g.shape)
        eigenvalues = 4 - down[:, None] - across
        eigenvalues[0, 0] = np.inf
        self.reciprocals = (1 / eigenvalues).astype(g.dtype)
        self.steps = [scenes.wrap(np.diff(g, axis=axis)) for axis in (0, 1)]
        self.b = self.divergence(np.empty_like(g))

    def divergence(self, out):
        down, across = (
            np.multiply(step, w, out=step)
            for step, w in zip(self.steps, self.weights, strict=True)
        )
        out[0], out[1:] = 0, down
        out[:-1] -= down
        out[:, 1:] += across
        out[:, :-1] -= across
        return out

    def poisson(self, r):
        spectrum = fft.dctn(r)
        spectrum *= self.reciprocals
        return fft.idctn(spectrum, overwrite_x=True)

    def solve(self, steps):
        f, p, q, last, r = (
            *np.zeros((3, *self.b.shape), self.b.dtype),
            np.inf,
            self.b.copy(),
        )
        for _ in range(steps):
            z = self.poisson(r)
            product = np.vdot(r, z)
            p *= product / last
            p += z
            np.subtract(p[1:], p[:-1], out=self.steps[0])
            np.subtract(p[:, 1:], p[:, :-1], out=self.steps[1])
            alpha, last = product / np.vdot(p, self.divergence(q)), product
            f += np.multiply(p, alpha, out=z)
            r -= np.multiply(q, alpha, out=z)
        return f
