"""Seeded scenes for phase unwrapping, with their true phase."""

from typing import NamedTuple

import numpy as np

TAU = 2 * np.pi
SCENES = ("clean", "peaks", "shear", "terrain", "masked", "hard")
COSTLY = ("fault", "vortex", "noise", "ocean")


class Scene(NamedTuple):
    truth: np.ndarray  # noise-free phase, radians
    wrapped: np.ndarray  # noisy phase in [-pi, pi]
    coherence: np.ndarray  # what an unwrapper may be told, 0..1
    mask: np.ndarray  # True = valid; always one connected region
    looks: int


def wrap(x):
    return x - TAU * np.rint(x / TAU)


def _fractal(rng, n, slope):
    """Unit-variance, non-periodic field whose amplitude spectrum falls as k**-slope."""
    k = np.hypot(np.fft.fftfreq(2 * n)[:, None], np.fft.rfftfreq(2 * n))
    k[0, 0] = np.inf
    z = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((2 * n, 2 * n))) * k**-slope)[
        :n, :n
    ]
    return (z - z.mean()) / z.std()


def _box(z, r):
    """Sum over a (2r+1)-square window."""
    p, (h, w) = np.pad(z, r, mode="edge"), z.shape
    return sum(
        p[i : i + h, j : j + w] for i in range(2 * r + 1) for j in range(2 * r + 1)
    )


def _speckle(rng, gamma, looks):
    """Multilook phase noise of two correlated circular Gaussians, and a 3x3 coherence estimate."""
    cross = pa = pb = 0
    for _ in range(looks):
        a, c = (
            rng.standard_normal(gamma.shape) + 1j * rng.standard_normal(gamma.shape)
            for _ in "ac"
        )
        b = gamma * a + np.sqrt(1 - gamma**2) * c
        cross, pa, pb = cross + a * b.conj(), pa + abs(a) ** 2, pb + abs(b) ** 2
    return np.angle(cross), abs(_box(cross, 1)) / np.sqrt(_box(pa, 1) * _box(pb, 1))


def make(name, n=512, seed=0):
    """Build a scene. Slopes per pixel do not depend on n, so difficulty is roughly constant."""
    rng = np.random.default_rng([seed, SCENES.index(name)])
    y, x = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j]
    mask = np.ones((n, n), bool)
    if name in ("clean", "peaks", "shear"):
        u, v = 3 * x, 3 * y
        hills = (
            (
                3 * (1 - u) ** 2 * np.exp(-(u**2) - (v + 1) ** 2)
                - np.exp(-((u + 1) ** 2) - v**2) / 3
                - 10 * (u / 5 - u**3 - v**5) * np.exp(-(u**2) - v**2)
            )
            * n
            / 512
        )
        sigma = {"clean": 0.0, "peaks": 0.8, "shear": 0.4}[name]
        truth = 6 * hills
        if (
            name == "shear"
        ):  # a tear from the centre to the right edge; coherence does not reveal it
            truth = (
                2 * hills
                + np.sign(y) * np.maximum(x, 0) * np.exp(-abs(y)) * 12 * n / 512
            )
        noise, looks = sigma * rng.standard_normal((n, n)), 1
        coh = np.full((n, n), min(0.99, 1 / np.sqrt(1 + 2 * sigma**2)))
    else:
        slope, looks, mean = (0.7, 4, 0.50) if name == "hard" else (0.45, 5, 0.65)
        truth = _fractal(rng, n, 2.2)
        truth *= slope / np.hypot(*np.gradient(truth)).mean()
        gamma = np.clip(mean + 0.2 * _fractal(rng, n, 1.6), 0.05, 0.97)
        if name == "masked":  # a lake, and a river crossed by two bridges
            river = abs(x + 0.3 - 0.2 * np.sin(5 * y)) < 0.04
            mask = ~(river & (abs(abs(y) - 0.6) > 0.03)) & (
                np.hypot(x - 0.5, y - 0.2) > 0.3
            )
            gamma = gamma * mask
        noise, coh = _speckle(rng, gamma, looks)
    return Scene(truth, wrap(truth + noise).astype("f4"), coh.astype("f4"), mask, looks)


def cells(n, seed, rim=1.6, sigma=0.15):
    """Overlapping half ellipsoids on a curved background, under `sigma` radians of noise.

    The first pixel inside a rim is up to about `rim` times pi above the last one outside.
    """
    rng = np.random.default_rng([seed, len(SCENES)])
    y, x = np.mgrid[:n, :n]
    truth = 0.02 * x + 0.03 * y + 8 * ((x / n - 0.4) ** 2 + (y / n - 0.6) ** 2)
    for _ in range(n * n // 14_000):
        radius, stretch = rng.uniform(20, 55), rng.uniform(0.8, 1.25)
        centre = complex(*rng.uniform(0, n, 2))
        place = (x + 1j * y - centre) * np.exp(1j * rng.uniform(0, np.pi)) / radius
        inside = 1 - (place.real * stretch) ** 2 - (place.imag / stretch) ** 2
        height = rim * np.pi * np.sqrt(radius / 2) * rng.uniform(0.7, 1.1)
        truth += height * np.sqrt(np.maximum(inside, 0))
    wrapped = wrap(truth + sigma * rng.standard_normal((n, n))).astype("f4")
    coherence = np.full((n, n), 1 / np.sqrt(1 + 2 * sigma**2), "f4")
    return Scene(truth, wrapped, coherence, np.ones((n, n), bool), 1)


def costly(name, n, seed):
    """Scenes whose cuts are long or many. They have no truth and no coherence."""
    rng = np.random.default_rng([seed, 300 + COSTLY.index(name)])
    y, x = np.ogrid[-n / 2 + 0.5 : n / 2, -n / 2 + 0.5 : n / 2]
    phase, mask = 0.4 * rng.standard_normal((n, n)), np.ones((n, n), bool)
    if name == "fault":  # a long rupture: few residues, whose partners are far away
        slip = np.maximum(0, 1 - abs(x) / (0.4 * n)) * n * 0.05
        phase += np.sign(y) * slip * np.exp(-4 * abs(y) / n)
    elif name == "vortex":  # a masked hole with many cycles around it
        phase += n // 20 * np.arctan2(y, x)
        mask = np.hypot(x, y) > n / 10
    else:  # sea with no mask and no coherence
        sea = (x < 0.1 * n * np.sin(9 * y / n)) | (name == "noise")
        phase = np.where(
            sea, rng.uniform(-np.pi, np.pi, (n, n)), phase + 0.2 * x + 0.1 * y
        )
    return Scene(None, wrap(phase).astype("f4"), None, mask, 4)


def wrong_share(result, ideal, where):
    """The share of `where` that is on another cycle than `ideal`, less one offset. NaN is wrong."""
    error = result[where].astype(float) - ideal[where]
    return float(np.mean(~(abs(error - np.nanmedian(error)) < np.pi)))


def ideal(scene):
    """The input on the cycle nearest to the truth."""
    return scene.truth + wrap(scene.wrapped - scene.truth)


def errors_inside_labels(result, ideal, labels):
    """The labelled pixels that are on another cycle than most of their label."""
    regions = (labels == label for label in np.unique(labels[labels > 0]))
    return sum(
        round(wrong_share(result, ideal, region) * region.sum()) for region in regions
    )
