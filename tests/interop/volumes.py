"""Seeded volumes of MRI phase with known truth, and a scorer.

The field is that of a head's susceptibility, by the dipole kernel. It is steep beside the air cavities, where the
signal also fades, and that is where unwrappers fail.
"""

import json
from typing import NamedTuple

import nibabel
import numpy as np
from command import pellicle
from scenes import wrap

SCENES = {
    "3T": (3, 0.020, 40),
    "7T": (7, 0.018, 30),
    "noisy": (3, 0.020, 1.1),
}  # tesla, echo time in seconds, signal to noise


class Volume(NamedTuple):
    truth: np.ndarray
    wrapped: np.ndarray
    magnitude: np.ndarray
    mask: np.ndarray  # the brain; the skull and the air outside it hold noise


def field(rng, n):
    """Parts per million, the proton density, and the brain's mask."""
    z, y, x = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j, -1 : 1 : n * 1j]

    def ball(centre, radii):
        return np.sqrt(
            sum(((a - c) / r) ** 2 for a, c, r in zip((z, y, x), centre, radii))
        )

    head = ball((0, 0, 0), (0.8, 0.9, 0.75))
    cavities = [
        ball(np.add(c, rng.normal(0, 0.02, 3)), r)
        for c, r in (
            ((-0.45, 0.55, 0), (0.13, 0.16, 0.14)),
            ((-0.45, 0, 0.5), (0.08, 0.1, 0.12)),
            ((-0.45, 0, -0.5), (0.08, 0.1, 0.12)),
        )
    ]
    air, near = np.min(cavities, 0) < 1, np.min(cavities, 0) < 1.25
    susceptibility = np.where((head < 1) & ~air, -9.4, 0.0)
    for centre in rng.uniform(-0.4, 0.4, (6, 3)):
        susceptibility += 1.2 * (ball(centre, (0.04,) * 3) < 1)
    k = np.meshgrid(
        np.fft.fftfreq(2 * n),
        np.fft.fftfreq(2 * n),
        np.fft.rfftfreq(2 * n),
        indexing="ij",
        sparse=True,
    )
    squared = np.maximum(sum(a**2 for a in k), 1e-12)
    kernel = (1 / 3 - k[0] ** 2 / squared) * np.exp(-8 * squared)
    ppm = np.fft.irfftn(np.fft.rfftn(susceptibility, (2 * n,) * 3, (0, 1, 2)) * kernel)[
        :n, :n, :n
    ]
    brain = (head < 0.86) & ~near
    return (
        ppm - np.median(ppm[brain]),
        ((head < 0.88) | ((head > 0.94) & (head < 1))) & ~air,
        brain,
    )


def observe(rng, truth, density, brain, snr):
    fading = np.prod(
        [abs(np.sinc(np.minimum(abs(g) / (2 * np.pi), 1))) for g in np.gradient(truth)],
        0,
    )
    noise = (
        rng.standard_normal(truth.shape) + 1j * rng.standard_normal(truth.shape)
    ) / snr
    signal = density * fading * np.exp(1j * truth) + noise
    return Volume(truth, np.angle(signal).astype("f4"), abs(signal).astype("f4"), brain)


def make(name, n=96, seed=0):
    rng = np.random.default_rng([seed, 200 + list(SCENES).index(name)])
    tesla, echo, snr = SCENES[name]
    ppm, density, brain = field(rng, n)
    return observe(
        rng, 2 * np.pi * 42.577 * tesla * echo * ppm * n / 192, density, brain, snr
    )


def echoes(name, n=96, seed=0, shares=(1 / 3, 2 / 3, 1)):
    """A volume for each of these shares of the scene's echo time, and the times in milliseconds.

    The receiver adds a smooth phase of its own to every echo.
    """
    rng = np.random.default_rng([seed, 200 + list(SCENES).index(name)])
    tesla, echo, snr = SCENES[name]
    ppm, density, brain = field(rng, n)
    z, y, x = np.mgrid[-1 : 1 : n * 1j, -1 : 1 : n * 1j, -1 : 1 : n * 1j]
    last, offset = (
        2 * np.pi * 42.577 * tesla * echo * ppm * n / 192,
        1 + 4 * x * y + 3 * z,
    )
    volumes = [
        observe(rng, share * last + offset, density, brain, snr) for share in shares
    ]
    return volumes, [1e3 * echo * share for share in shares]


def score(volume, result):
    """Over the brain, after removing one offset: the fraction on a wrong cycle, and the largest |wrap(result - wrapped)|."""
    got, truth, g = (
        np.asarray(a, float)[volume.mask]
        for a in (result, volume.truth, volume.wrapped)
    )
    error = got - truth - wrap(g - truth)
    return {
        "wrong": float(np.mean(~(abs(error - np.nanmedian(error)) < np.pi))),
        "congruence": float(np.nanmax(abs(wrap(got - g)))),
    }


def save(name, array, affine=None):
    nibabel.save(
        nibabel.Nifti1Image(array.T, np.eye(4) if affine is None else affine), name
    )
    return name


def load(name):
    return nibabel.load(name).get_fdata().T


def unwrap(phase, magnitude=None, mask=None, *more):
    """The result of `pellicle unwrap` in the current folder, and its report."""
    command = ["unwrap", save("phase.nii", phase), "-o", "out.nii", "--json", *more]
    if magnitude is not None:
        command += ["--magnitude", save("magnitude.nii", magnitude)]
    if mask is not None:
        command += ["--mask", save("mask.nii", mask.astype("u1"))]
    report = json.loads(pellicle(*command))
    return load("out.nii"), report
