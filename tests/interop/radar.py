"""Simulated single-look complex images, and what is done to real ones."""

import json

import numpy as np
import tifffile
from command import pellicle
from scipy import ndimage

TAU = 2 * np.pi
REAL_PAIR = ("s1_slc_20230319.npy", "s1_slc_20230331.npy")


def frequencies(length, centre):
    return (np.fft.fftfreq(length) - centre + 0.5) % 1 - 0.5 + centre


def pair(shape, coherence, rows, columns, centres=(0.3, 0.0), band=0.8, seed=0):
    """Speckle, and the same with pixel r of the first at r + rows[0] + rows[1] r; columns alike."""
    random = np.random.default_rng(seed)
    # Larger than the images, so that nothing wraps round.
    lines = [
        frequencies(side + side // 2, centre)
        for side, centre in zip(shape, centres, strict=True)
    ]
    lines = [
        f[abs(f - centre) <= band / 2] for f, centre in zip(lines, centres, strict=True)
    ]
    own, other = random.normal(size=(2, len(lines[0]), len(lines[1]), 2)) @ [1, 1j]

    def sampled(spectrum, warps):
        down, across = (
            np.exp(1j * TAU * np.outer((np.arange(side) - shift) / (1 + stretch), f))
            for side, (shift, stretch), f in zip(shape, warps, lines, strict=True)
        )
        return (down @ spectrum @ across.T).astype("c8")

    mixed = coherence * own + np.sqrt(1 - coherence**2) * other
    return sampled(own, [(0, 0), (0, 0)]), sampled(mixed, [rows, columns])


def shifted(image, shift, centre):
    """By the DFT, about this centre in azimuth."""
    f = (
        frequencies(image.shape[0], centre)[:, None] * shift[0]
        + frequencies(image.shape[1], 0) * shift[1]
    )
    return np.fft.ifft2(np.fft.fft2(image) * np.exp(-1j * TAU * f)).astype("c8")


def shifted_in_a_burst(image, shift):
    """With the sweep of the spectrum's centre taken out before, and put back after."""
    rows = np.arange(len(image))
    centres = np.unwrap(np.angle((image[1:] * image[:-1].conj()).sum(1)))
    sweep = np.polynomial.Polynomial.fit(rows[1:] - 0.5, centres, 1).integ()
    still = shifted(image * np.exp(-1j * sweep(rows))[:, None], shift, 0)
    return (still * np.exp(1j * sweep(rows - shift[0]))[:, None]).astype("c8")


def coherence(a, b, window=5):
    product, *powers = (
        ndimage.uniform_filter(image, window, mode="constant")
        for image in (a * b.conj(), abs(a) ** 2, abs(b) ** 2)
    )
    return abs(product) / np.sqrt(powers[0] * powers[1])


def insar(a, b, *options):
    """Gives the report, and what reads a product by its name."""
    np.save("a.npy", a)
    np.save("b.npy", b)
    report = json.loads(
        pellicle("insar", "a.npy", "b.npy", "-o", "out", "--json", *options)
    )
    return report, lambda name: tifffile.imread(f"out/{name}.tif")


def warp_error(report, shape, rows, columns):
    """The largest over the image, in pixels."""
    r, c = np.mgrid[: shape[0] : 8, : shape[1] : 8]
    terms = np.stack([r**0, r, c, r * r, r * c, c * c], -1)
    misses = (
        terms @ report["warp"]["rows"] - rows[0] - rows[1] * r,
        terms @ report["warp"]["columns"] - columns[0] - columns[1] * c,
    )
    return float(abs(np.array(misses)).max())


def write_large(paths, shape):
    """A coherent pair, 3 rows and 5 columns apart and with dense fringes, never whole in memory."""
    random = np.random.default_rng(2)
    a, b = (np.lib.format.open_memmap(path, "w+", "c8", shape) for path in paths)
    columns = np.arange(shape[1])

    def speckle(rows):
        white = random.standard_normal((rows + 1, 2 * shape[1] + 2), "f4").view("c8")
        down = white[1:] + 0.4 * white[:-1]
        return down[:, 1:] + 0.4 * down[:, :-1]

    for top in range(0, shape[0], 500):
        own = speckle(min(500, shape[0] - top))
        rows = np.arange(top, top + len(own))
        phase = (
            0.02 * rows[:, None]
            + 0.9 * columns
            + 9 * np.outer(np.sin(rows / 900), np.cos(columns / 1100))
        )
        a[rows] = own * np.exp(1j * phase.astype("f4"))
        b[(rows + 3) % shape[0]] = np.roll(0.7 * own + 0.7 * speckle(len(own)), 5, 1)
    a.flush()
    b.flush()
