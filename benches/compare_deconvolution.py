"""Compares `deconvolve` with scikit-image and SciPy, and prints the manual's tables.

PELLICLE names the command.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import blurring
import numpy as np
from blurring import error, misfit, ours, seam
from skimage.restoration import richardson_lucy
from tables import header, print_parts, row, seconds

ITERATIONS = 20


def speed():
    header(
        "20 iterations",
        "scikit-image",
        "`scipy.fft`",
        "`zero`",
        "`masked`",
        "Two threads",
    )
    for shape, psf, repeats in [
        ((1024, 1024), blurring.gaussian((31, 31), (5, 5)), 9),
        ((16, 1024, 1024), blurring.gaussian((15, 31, 31), (2.5, 5, 5)), 3),
    ]:
        image = np.random.default_rng(1).poisson(100, shape).astype(np.float32)
        on = [["--edges", "zero", "--threads", 1], ["--threads", 1], ["--threads", 2]]
        rounds = [
            [
                seconds(richardson_lucy, image, psf, ITERATIONS, False),
                seconds(blurring.textbook, image, psf, ITERATIONS),
                *(ours(image, psf, *how)[1]["compute_seconds"] for how in on),
            ]
            for _ in range(repeats)
        ]
        skimage, scipy, zero, masked, two = np.min(rounds, 0)
        row(
            " x ".join(map(str, shape)),
            *(
                f"{baseline:.3g} s, {baseline / zero:.1f} x"
                for baseline in (skimage, scipy)
            ),
            f"{zero:.3g} s",
            f"{masked:.3g} s, {masked / zero:.2f} x",
            f"{masked / two:.2f} x",
        )


def quality():
    header(
        "Error, % of the mean",
        "Blurred",
        "scikit-image",
        "`masked`",
        "Seam",
        "Seam, accelerated",
        "Accelerated for 100",
    )
    for name, psf, truth, image in blurring.scenes():
        baseline = richardson_lucy(image, psf, ITERATIONS, False)
        fast = ["--accelerate", "--iterations"]
        goal = misfit(ours(image, psf, "--iterations", 100)[0], image, psf)
        fits = (
            misfit(ours(image, psf, *fast, k)[0], image, psf) for k in range(15, 61)
        )
        seams = [
            seam(ours(image, psf, *how, "--tile", 64)[0], ours(image, psf, *how)[0])
            for how in ([], [*fast, 30])
        ]
        row(
            name,
            *(
                f"{100 * error(one, truth):.1f}"
                for one in (image, baseline, ours(image, psf)[0])
            ),
            *(f"{100 * one:.2g}" for one in seams),
            next((15 + k for k, fit in enumerate(fits) if fit <= goal), "over 60"),
        )


if __name__ == "__main__":
    print_parts(__doc__, speed, quality)
