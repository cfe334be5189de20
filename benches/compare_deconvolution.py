"""Compares `deconvolve` with scikit-image and SciPy, and prints the manual's tables.

PELLICLE names the command.
"""

import json
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import blurring
import numpy as np
from blurring import error, misfit, ours, seam
from command import peak_bytes, pellicle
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


def stopping():
    """The error of `--iterations auto`, divided by that of the best number. Both are accelerated."""
    levels = (20, 200, 5000)
    header("Object and PSF", *(f"{level} photons" for level in levels))
    for name, psf, truth, clean in blurring.scenes(blurring.blur):
        # The stacks are cropped, to save time.
        crop = np.s_[:, :112, :112] if clean.ndim == 3 else np.s_[:]
        truth, clean = truth[crop], clean[crop]
        cells = []
        for level in levels:
            scale = level / clean.max()
            image = np.random.default_rng(level).poisson(scale * clean).astype("f4")
            runs = (
                ours(image, psf, "--accelerate", "--iterations", count)
                for count in (
                    "auto",
                    1,
                    2,
                    3,
                    4,
                    6,
                    9,
                    13,
                    19,
                    28,
                    42,
                    65,
                    100,
                    160,
                    400,
                )
            )
            auto, *others = (
                (error(sharp, scale * truth), report["iterations"][0])
                for sharp, report in runs
            )
            best = min(auto, *others)
            cells.append(f"{auto[0] / best[0]:.2f} ({auto[1]}, {best[1]})")
        row(name, *cells)


def planned(shape, psf, memory):
    np.lib.format.open_memmap("large.npy", "w+", "u2", shape)
    np.save("psf.npy", psf)
    job = ["large.npy", "--psf", "psf.npy", "--psf-as-is", "-o", "sharp.npy", "--json"]
    return json.loads(pellicle("deconvolve", *job, "--memory", memory, "--dry-run"))


def plans():
    header("Stack", "PSF", "Memory", "Tile", "Guard band", "Exchange", "Work")
    for shape, size, memory in [
        ((1000, 2048, 2048), "19x59x59", "4G"),
        ((100, 2048, 2048), "79x101x101", "4G"),
        ((600, 512, 512), "19x59x59", "1G"),
    ]:
        plan = planned(shape, blurring.wide_field(size), memory)
        row(
            " x ".join(map(str, shape)),
            size.replace("x", " x "),
            memory,
            " x ".join(map(str, [plan["tile_planes"], *plan["tile"]])),
            f"{plan['depth_guard']}, {plan['guard']}",
            plan["exchange"],
            f"{plan['work']:.1f}",
        )


def large():
    """600 x 512 x 512 in one piece and within 1 GiB, on two threads."""
    header("Memory", "Time", "Peak memory", "Seam, % of the mean")
    psf = blurring.wide_field("19x59x59")
    np.save("psf.npy", psf)
    np.save(
        "large.npy",
        np.tile(
            blurring.observe(blurring.cells, (150, 256, 256), psf)[1].astype("u2"),
            (4, 2, 2),
        ),
    )
    for memory in ("12G", "1G"):
        job = [
            "large.npy",
            "--psf",
            "psf.npy",
            "-o",
            f"{memory}.npy",
            "--memory",
            memory,
        ]
        started = time.perf_counter()
        peak = peak_bytes("deconvolve", *job, "--threads", 2)[0]
        taken = time.perf_counter() - started
        error = seam(np.load(f"{memory}.npy"), np.load("12G.npy"))
        row(memory, f"{taken:.0f} s", f"{peak >> 20} MiB", f"{100 * error:.2g}")


if __name__ == "__main__":
    print_parts(__doc__, speed, quality, stopping, plans, large)
