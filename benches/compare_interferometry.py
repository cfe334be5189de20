"""Compares `lp`, `oqm` and `insar` with SNAPHU, SciPy and NumPy, and prints the manual's tables.

PELLICLE names the command. Set OPENBLAS_NUM_THREADS=1, so that NumPy has the one thread that we have.
"""

import json
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import least_squares
import numpy as np
import quadrature
import radar
import scenes
import tifffile
from command import peak_bytes, pellicle
from tables import header, print_parts, row, seconds
from unwrappers import by_snaphu, ours, save

FIRST_SEED = 1000
REPEATS = 5


def accuracy():
    header(
        "Per cent wrong, 5 seeds",
        "`lp`",
        "`lp --p 1`",
        "`ls`",
        "SNAPHU",
        "Worst `lp` / SNAPHU",
    )
    methods = (["lp"], ["lp", "--p", 1], ["ls"])
    for kind in scenes.SCENES[1:]:
        shares = []
        for scene in (scenes.make(kind, 512, FIRST_SEED + seed) for seed in range(5)):
            results = [
                *(ours(scene, "--method", *method) for method in methods),
                by_snaphu(scene),
            ]
            shares.append(
                [
                    scenes.wrong_share(one.phase, scenes.ideal(scene), scene.mask)
                    for one in results
                ]
            )
        worst = max(mine / snaphu for mine, *_, snaphu in shares)
        row(
            f"`{kind}`",
            *(f"{100 * share:.2g}" for share in np.median(shares, 0)),
            f"{worst:.2f}",
        )


def iteration():
    """Ours is a whole run over its iterations; SciPy's is the iterations alone."""
    header(
        "Side",
        "An iteration",
        "NumPy and `scipy.fft`",
        "Two threads against one",
        "All of `lp`",
    )
    for side in (1024, 1021):
        scene, times = scenes.make("terrain", side, FIRST_SEED), []
        command = [*save(scene, Path.cwd()), "--method", "lp", "--threads"]
        baseline = least_squares.Problem(
            scene.wrapped, np.clip(scene.coherence, 0.05, 0.95) ** 2
        )
        for _ in range(REPEATS):
            reports = [json.loads(pellicle(*command, threads)) for threads in (1, 2)]
            times.append(
                [
                    *(one["compute_seconds"] / one["iterations"] for one in reports),
                    seconds(baseline.solve, 20) / 20,
                ]
            )
        (one, two, theirs), count = np.min(times, 0), reports[0]["iterations"]
        row(
            side,
            f"{1e3 * one:.1f} ms",
            f"{1e3 * theirs:.1f} ms, {theirs / one:.1f}x",
            f"{one / two:.2f}x",
            f"{one * count:.2f} s, {count} iterations",
        )


def oqm():
    header(
        "640 x 480, two threads",
        "Residues a frame",
        "Median",
        "Worst",
        "SciPy",
        "Error",
        "SciPy's error",
    )
    for light, method in (1, "relax"), (1 / 3000, "relax"), (1 / 3000, "lp"):
        (acquisition, truth), frames = (
            quadrature.record(".", (480, 640), 30, light=light),
            range(30),
        )
        command = [
            "oqm",
            acquisition,
            "-o",
            "phase.npy",
            "--method",
            method,
            "--threads",
            2,
            "--json",
        ]
        baseline, reports, theirs = quadrature.ScipyPipeline("."), [], []
        for _ in range(3):
            reports.append(json.loads(pellicle(*command)))
            theirs.append(
                np.median([seconds(baseline.phase, frame) for frame in frames[:10]])
            )
        report = min(reports, key=lambda report: report["median_frame_seconds"])
        median, worst = (
            report[f"{which}_frame_seconds"] for which in ("median", "worst")
        )
        errors = (
            quadrature.error(np.load("phase.npy"), truth),
            quadrature.error(baseline.phase(0), truth[0]),
        )
        row(
            f"signal {3000 * light:g}, `{method}`",
            report["residues"] // len(frames),
            f"{1e3 * median:.1f} ms",
            f"{1e3 * worst:.1f} ms",
            f"{1e3 * min(theirs):.0f} ms, {min(theirs) / median:.1f}x",
            *(f"{error:.3f}" for error in errors),
        )


def direct_product(looks=4):
    a, b = np.load("a.npy"), np.load("b.npy")

    def looked(image):
        return (
            image.reshape(-1, looks, image.shape[1])
            .sum(1)
            .reshape(len(image) // looks, -1, looks)
            .sum(2)
        )

    product = looked(a * b.conj())
    powers = [looked(image.real**2 + image.imag**2) for image in (a, b)]
    tifffile.imwrite("product.tif", product)
    tifffile.imwrite("coherence.tif", abs(product) / np.sqrt(powers[0] * powers[1]))


def insar():
    header(
        "8000 x 10500, 4 x 4 looks", "Threads", "Computing", "From file to file", "Peak"
    )
    radar.write_large(["a.npy", "b.npy"], (8000, 10500))
    alone = ["--no-coregister", "--no-flatten", "--no-filter", "--no-unwrap"]
    for name, threads, options in (
        ("whole chain", 2, []),
        ("whole chain", 1, []),
        ("product and coherence", 1, alone),
    ):
        runs = []
        for _ in range(3):
            started = time.perf_counter()
            peak, said = peak_bytes(
                "insar",
                "a.npy",
                "b.npy",
                "-o",
                "out",
                "--looks",
                "4x4",
                "--json",
                "--threads",
                threads,
                *options,
            )
            runs.append(
                (json.loads(said)["compute_seconds"], time.perf_counter() - started)
            )
        row(
            name,
            threads,
            *(f"{time:.1f} s" for time in np.min(runs, 0)),
            f"{peak / 1e6:.0f} MB",
        )
    row(
        "those in NumPy",
        1,
        "",
        f"{min(seconds(direct_product) for _ in range(3)):.1f} s",
        "",
    )


if __name__ == "__main__":
    print_parts(__doc__, accuracy, iteration, oqm, insar)
