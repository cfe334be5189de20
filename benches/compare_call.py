"""Prints what a call from Python costs compared with the command's `compute_seconds`, at 1024 x 1024 on one thread."""

import contextlib
import json
import subprocess
import tempfile
import time

import numpy as np
import pellicle

ROUNDS = 101


def main():
    random = np.random.default_rng(1)
    y, x = np.ogrid[:1024, :1024]
    noisy = 40 * np.sin(x / 90) * np.cos(y / 120) + random.normal(0, 0.7, (1024, 1024))
    counts = random.integers(1, 256, (2, 1024, 1024), np.uint8)
    psf = pellicle.psf(1.4, 520, 1.515, (65, 65), size=(31, 31))
    np.save("psf.npy", psf)
    print("| Job | `compute_seconds` | From Python | Ratio |\n|---|---|---|---|")
    for line, job, array in [
        ("dprt forward", pellicle.dprt, counts[0]),
        ("unwrap", pellicle.unwrap, np.angle(np.exp(1j * noisy)).astype(np.float32)),
        (
            "deconvolve --psf psf.npy",
            lambda a, **on: pellicle.deconvolve(a, psf, **on),
            counts[0],
        ),
        (
            "spectral index --bands 2,1",
            lambda a, **on: pellicle.index(a, (2, 1), **on),
            counts,
        ),
    ]:
        np.save("in.npy", array)
        command = f"pellicle {line} in.npy -o out.npy --threads 1 --json".split()
        rounds = []
        for _ in range(ROUNDS):
            said = subprocess.run(command, capture_output=True, check=True).stdout
            started = time.perf_counter()
            job(array, threads=1)
            rounds.append(
                [json.loads(said)["compute_seconds"], time.perf_counter() - started]
            )
        own, ours = 1e3 * np.median(rounds, 0)
        print(
            f"| `{line.split(' --')[0]}` | {own:.1f} ms | {ours:.1f} ms | {ours / own:.2f} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()
