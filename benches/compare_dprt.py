"""Compares `dprt convolve` with SciPy, and one `dprt forward` with the C baseline, and prints the manual's tables.

PELLICLE names the command.
"""

import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
from command import pellicle
from scipy.signal import fftconvolve, oaconvolve
from tables import header, print_parts, row, seconds

RUNS = 7
SHAPES = [
    ((2000, 2000), (3, 3)),
    ((2000, 2000), (11, 11)),
    ((2000, 2000), (31, 31)),
    ((2000, 2000), (201, 201)),
    ((700, 700), (700, 700)),
    ((2000, 2000), (1, 1001)),
    ((2000, 2000), (1001, 1)),
]


def compute_seconds(*arguments):
    command = ("dprt", *arguments, "-o", "out.npy", "--threads", 1, "--json")
    return min(json.loads(pellicle(*command))["compute_seconds"] for _ in range(RUNS))


def convolve():
    """Random bytes, the full result, one thread."""
    header("Image", "Kernel", "Pellicle", "`fftconvolve`", "`oaconvolve`")
    random = np.random.default_rng(0)
    for shapes in SHAPES:
        operands = [random.integers(0, 256, shape, "u1") for shape in shapes]
        for name, operand in zip(("image", "kernel"), operands, strict=True):
            np.save(name, operand)
        ours = compute_seconds("convolve", "image.npy", "kernel.npy")
        assert np.array_equal(np.load("out.npy"), fftconvolve(*operands).round())
        theirs = (
            min(seconds(other, *operands) for _ in range(RUNS))
            for other in (fftconvolve, oaconvolve)
        )
        row(
            *(f"{rows} x {columns}" for rows, columns in shapes),
            f"{1e3 * ours:.1f} ms",
            *(f"{1e3 * one:.0f} ms ({one / ours:.1f}x)" for one in theirs),
        )


def first_call():
    """A fresh process for each transform. `pellicle bench dprt` has the baseline's times."""
    header("N", "One command")
    for n in (1021, 1471):
        np.save("image", np.random.default_rng(n).integers(0, 256, (n, n), "u1"))
        row(n, f"{1e3 * compute_seconds('forward', 'image.npy'):.1f} ms")


if __name__ == "__main__":
    print_parts(__doc__, convolve, first_call)
