"""Measures how unwrapping scales with the size, the threads and the memory, and prints the manual's tables.

PELLICLE names the command, and PELLICLE_EARLIER may name an earlier build to compare with. `pieces` needs 20 GB of
memory and 10 GB in TMPDIR, and `billion` 26 GB there.
"""

import json
import os
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/interop"))

import numpy as np
import scenes
from command import peak_bytes, pellicle, run
from tables import header, print_parts, row
from unwrappers import save

SEED = 1000
LABELLED = ["--components", "labels.npy"]
COHERENT = 0.6
TILE = 2048


def computing(command, *more):
    return json.loads(pellicle(*command, *more))["compute_seconds"]


def costly():
    header("Scene", "1000 x 1000", "4000 x 4000", "Ratio", "Against `terrain`")
    terrain = None
    for name in ("terrain", *scenes.COSTLY):
        make = scenes.make if name == "terrain" else scenes.costly
        times = []
        for side, repeats in ((1000, 9), (4000, 3)):
            command = save(make(name, side, SEED), Path.cwd())
            times.append(
                min(computing(command, "--threads", 1) for _ in range(repeats))
            )
        small, large = times
        terrain = terrain or large
        figures = f"{1e3 * small:.0f} ms", f"{large:.2f} s", f"{large / small:.0f}x"
        row(f"`{name}`", *figures, f"{large / terrain:.1f}x")


def earlier():
    """One thread, with labels."""
    if "PELLICLE_EARLIER" not in os.environ:
        return print("SKIPPED: no PELLICLE_EARLIER")
    header("Scene", "Computing", "Earlier", "From file to file", "Earlier")
    for name in ("terrain", "hard"):
        command = [
            *save(scenes.make(name, 1024, SEED), Path.cwd()),
            *LABELLED,
            "--threads",
            1,
        ]

        def timed(program, command=command):
            started = time.perf_counter()
            report = json.loads(run(os.environ[program], *map(str, command)))
            return report["compute_seconds"], time.perf_counter() - started

        runs = [[timed("PELLICLE"), timed("PELLICLE_EARLIER")] for _ in range(31)]
        cells = []
        for now, then in np.min(runs, 0).T:
            cells += [f"{1e3 * now:.0f} ms", f"{1e3 * then:.0f} ms ({then / now:.2f}x)"]
        row(f"`{name}`", *cells)


def threads():
    """The serial share is Karp and Flatt's, from two threads. The predictions are Amdahl's law."""
    header("Job", "One thread", "Two threads", "Serial share", "16 cores", "64 cores")
    jobs = [
        ("terrain", 1024, 1),
        ("hard", 1024, 1),
        ("terrain", 4000, 1),
        ("hard", 1024, 16),
    ]
    for name, side, planes in jobs:
        scene = scenes.make(name, side, SEED)
        if planes > 1:
            scene = scene._replace(wrapped=np.stack([scene.wrapped] * planes))
        command = [*save(scene, Path.cwd()), *LABELLED, "--threads"]
        repeats = range(31 if side * side * planes < 1 << 22 else 5)
        one, two = np.min([[computing(command, n) for n in (1, 2)] for _ in repeats], 0)
        serial = max(2 * two / one - 1, 0)
        predicted = (
            f"{1 / (serial + (1 - serial) / cores):.0f}x" for cores in (16, 64)
        )
        job = f"`{name}`, {side} x {side}" + (
            f", {planes} planes" if planes > 1 else ""
        )
        row(
            job,
            f"{1e3 * one:.0f} ms",
            f"{one / two:.2f}x",
            f"{100 * serial:.0f}%",
            *predicted,
        )


def mirrored(count):
    """The indices into a tile that is mirrored and repeated."""
    return TILE - 1 - abs(np.arange(count) % (2 * TILE) - (TILE - 0.5)).astype(int)


def bands(shape):
    rows, columns = map(mirrored, shape)
    for top in range(0, shape[0], 500):
        yield slice(top, top + 500), np.ix_(rows[top : top + 500], columns)


def write_large(scene, shape):
    """Gives the command that unwraps it, with labels, on one thread."""
    for name in ("wrapped", "coherence", "mask"):
        tile = getattr(scene, name)
        with open(f"{name}.npy", "wb") as file:
            about = {"descr": tile.dtype.str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, about)
            for _, picks in bands(shape):
                tile[picks].tofile(file)
    inputs = ["wrapped.npy", "--coherence", "coherence.npy", "--mask", "mask.npy"]
    return ["unwrap", *inputs, "--looks", scene.looks, *LABELLED, "--json"]


def share_on_one_cycle(scene, shape, result, other=None):
    """Of the coherent pixels, against another result or else the truth."""
    result, counts = np.load(result, mmap_mode="r"), np.zeros(1 << 16, int)
    ideal, where = (
        scenes.ideal(scene).astype("f4"),
        scene.mask & (scene.coherence >= COHERENT),
    )
    for rows, picks in bands(shape):
        wanted = np.load(other, mmap_mode="r")[rows] if other else ideal[picks]
        cycles = np.rint((result[rows] - wanted)[where[picks]] / np.float32(scenes.TAU))
        counts += np.bincount(cycles.astype("i2").view("u2"), minlength=counts.size)
    return f"{100 * counts.max() / counts.sum():.4f}%"


def measure_large(shape, runs):
    scene = scenes.make("masked", TILE, SEED)
    command, pixels = write_large(scene, shape), shape[0] * shape[1]
    header(
        shape,
        "Threads",
        "Pieces",
        "From file to file",
        "Peak",
        "Right cycle",
        "As the first",
    )
    for number, (memory, count) in enumerate(runs):
        output, started = f"{number}.npy", time.perf_counter()
        peak, said = peak_bytes(
            *command, "-o", output, "--memory", memory, "--threads", count
        )
        seconds = time.perf_counter() - started
        row(
            f"`--memory {memory}`",
            count,
            json.loads(said)["pieces"],
            f"{seconds:.1f} s, {1e9 * seconds / pixels:.0f} ns a pixel",
            f"{peak / 2**20:,.0f} MiB, {peak / pixels:.1f} bytes a pixel",
            share_on_one_cycle(scene, shape, output),
            share_on_one_cycle(scene, shape, output, "0.npy") if number else "",
        )


def pieces():
    measure_large((20_000, 20_000), [("20G", 1), ("1G", 1)])


def billion():
    measure_large((67_000, 19_000), [("1G", 1)])


if __name__ == "__main__":
    print_parts(__doc__, costly, earlier, threads, pieces, billion)
