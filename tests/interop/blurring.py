"""Scenes for deconvolution, whose truth goes on past the image; PSFs; and the textbook iteration."""

import json

import numpy as np
import scipy.fft
import scipy.signal
import skimage.data
from command import pellicle


def gaussian(shape, deviations):
    """Sheared, so that it is not separable."""
    axes = np.ogrid[tuple(slice(-(n // 2), n - n // 2) for n in shape)]
    axes = [axis / deviation for axis, deviation in zip(axes, deviations)]
    psf = np.exp(-(sum(axis**2 for axis in axes) + 0.6 * axes[0] * axes[-1]) / 2)
    return (psf / psf.sum()).astype(np.float32)


def disc(radius):
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    psf = np.clip(radius + 0.5 - np.hypot(y, x), 0, 1)
    return (psf / psf.sum()).astype(np.float32)


def wide_field(size):
    optics = ["--na", 1.4, "--wavelength", 520, "--index", 1.515]
    pellicle("psf", *optics, "--voxel", "250x100x100", "--size", size, "-o", "wide.npy")
    return np.load("wide.npy")


def photograph(shape, random):
    return 4.0 * skimage.data.camera()[60 : 60 + shape[0], 100 : 100 + shape[1]] + 10


def beads(shape, random):
    """Points that are a thousand times the background."""
    return 5 + 5000.0 * (random.random(shape) < 2e-3)


def cells(shape, random):
    """Blobs with sharp walls."""
    field = scipy.ndimage.gaussian_filter(random.normal(size=shape), 4, mode="wrap")
    return 20 + 600.0 * (field > 0.6 * field.std())


def blur(scene, shape, psf, random=None):
    """The truth, and its image with no noise."""
    random = random or np.random.default_rng(1)
    truth = scene([n + k - 1 for n, k in zip(shape, psf.shape)], random)
    seen = tuple(slice(k // 2, k // 2 + n) for n, k in zip(shape, psf.shape))
    return truth[seen], scipy.signal.fftconvolve(truth, psf, "valid").clip(0)


def observe(scene, shape, psf, seed=1):
    """The truth, and its image with Poisson noise."""
    random = np.random.default_rng(seed)
    truth, light = blur(scene, shape, psf, random)
    return truth, random.poisson(light).astype(np.float32)


def scenes(observe=observe):
    flat, deep = (256, 256), (24, 192, 192)
    soft = gaussian((19, 19), (3, 3))
    for name, scene, shape, psf in [
        ("photograph, Gaussian", photograph, flat, soft),
        ("photograph, disc", photograph, flat, disc(6)),
        ("beads, Gaussian", beads, flat, soft),
        (
            "cells, 3-D Gaussian",
            cells,
            deep,
            gaussian((15, 15, 15), (2.5, 2, 2)),
        ),
        ("cells, wide-field", cells, deep, wide_field("19x31x31")),
    ]:
        yield name, psf, *observe(scene, shape, psf)


def ours(image, psf, *options):
    """The result and the report."""
    np.save("image.npy", image)
    np.save("psf.npy", psf)
    job = ["deconvolve", "image.npy", "--psf", "psf.npy", "-o", "sharp.npy", "--json"]
    report = json.loads(pellicle(*job, *options))
    return np.load("sharp.npy"), report


def textbook(image, psf, iterations):
    """With zero edges, in the image's type: the least padding, and the spectra made once."""
    grid = [
        scipy.fft.next_fast_len(n + k // 2, real=True)
        for n, k in zip(image.shape, psf.shape)
    ]
    padded = np.zeros(grid, image.dtype)
    padded[tuple(map(slice, psf.shape))] = psf
    centred = np.roll(padded, [-((k - 1) // 2) for k in psf.shape], range(psf.ndim))
    blur = scipy.fft.rfftn(centred)
    back, seen = blur.conj(), tuple(map(slice, image.shape))

    def convolve(factors):
        spectrum = scipy.fft.rfftn(padded)
        spectrum *= factors
        return scipy.fft.irfftn(spectrum, grid, overwrite_x=True)[seen]

    estimate = image.copy()
    padded[...] = 0
    for _ in range(iterations):
        padded[seen] = estimate
        blurred = convolve(blur)
        np.divide(image, np.maximum(blurred, 1e-12, out=blurred), out=padded[seen])
        estimate *= convolve(back)
    return estimate


def error(found, truth):
    """The root mean square, as a share of the mean brightness."""
    return np.sqrt(np.mean((found - truth) ** 2)) / truth.mean()


def seam(tiled, whole):
    return abs(tiled - whole).max() / whole.mean()


def misfit(estimate, image, psf):
    """The I-divergence, where the image depends on nothing beyond itself."""
    blurred = scipy.signal.fftconvolve(estimate.astype(float), psf, "valid")
    seen = image[
        tuple(slice(k // 2, n - k // 2) for n, k in zip(image.shape, psf.shape))
    ]
    return scipy.special.kl_div(seen, blurred.clip(1e-9)).mean()
