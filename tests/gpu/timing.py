"""Compares the time of each job on the GPU with the CPU, CuPy and a time limit."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from time import perf_counter
from types import ModuleType
from typing import Any

import arrays
import numpy as np
from cases import acquisition, blurred, fringes
from runner import Failure, Runner

# That of `pellicle bench cuda`.
KERNEL_SIDE = 31


def best_seconds(cupy: ModuleType, job: Callable[[], object]) -> float:
    """The first round plans and compiles. That is lost in a job of ten seconds."""
    rounds: list[float] = []
    while len(rounds) < 10 and sum(rounds) < 10:
        cupy.cuda.Device().synchronize()
        started = perf_counter()
        job()
        cupy.cuda.Device().synchronize()
        rounds.append(perf_counter() - started)
    return min(rounds)


def in_cupy(cupy: ModuleType, job: str, side: int) -> float | None:
    """With the input already on the device, and the result left there."""
    if job.endswith("-fixed"):
        return None
    if job in ("relax", "arm"):
        phase = cupy.asarray(fringes(side, side))
        method = arrays.arm if job == "arm" else arrays.least_squares
        return best_seconds(cupy, lambda: method(cupy, phase))
    random = np.random.default_rng(1)
    image, kernel = (
        cupy.asarray(random.integers(0, 256, (n, n), np.uint8))
        for n in (side, KERNEL_SIDE)
    )
    where = arrays.slices(cupy, side)
    radon = arrays.forward(cupy, image, where)
    jobs = {
        "forward": lambda: arrays.forward(cupy, image, where),
        "inverse": lambda: arrays.inverse(cupy, radon, where),
        "convolve": lambda: arrays.convolve(cupy, image, kernel),
    }
    return best_seconds(cupy, jobs[job])


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{1e3 * seconds:.3f}"


def print_kernels(jobs: list[dict[str, Any]]) -> None:
    header("Job", "Kernel", "Launches", "ms", "Share of the bandwidth")
    for job in jobs:
        for kernel in job["kernels"]:
            share = kernel["bandwidth_share"]
            time = milliseconds(kernel["seconds"])
            share = "" if share is None else f"{share:.1%}"
            row(job["job"], kernel["name"], kernel["launches"], time, share)


def print_jobs(jobs: list[dict[str, Any]], device: int) -> None:
    times = {"cpu": "cpu", "cuda": "cuda", "kernel": "Kernels", "transfer": "Transfers"}
    header("Job, in ms", "Side", *times.values(), "CuPy", "Kernels / CuPy")
    trouble = None
    for job in jobs:
        name, side, kernels = job["job"], job["n"], job["kernel_seconds"] or 0
        try:
            cupy = import_module("cupy")
            with cupy.cuda.Device(device):
                cupy_seconds = in_cupy(cupy, name, side)
        except Exception as error:  # noqa: BLE001 - our own times must not be lost
            cupy_seconds, trouble = None, error
        row(
            name,
            side,
            *(milliseconds(job[f"{key}_seconds"]) for key in times),
            milliseconds(cupy_seconds),
            f"{kernels / cupy_seconds:.3g}" if cupy_seconds else "",
        )
    print("\nBeside relax, CuPy does only unweighted least squares: a far smaller job.")
    if trouble:
        raise Failure(f"CuPy did not run ({trouble}): pip install 'cupy-cuda12x[ctk]'")


def print_frames(runner: Runner, side: int | None) -> None:
    cameras = acquisition(runner, (side, side) if side else (480, 640), 20)
    header("`oqm`, a frame in ms", "Median", "Worst")
    for method in ("relax", "lp"):
        job = ["oqm", cameras, "--method", method, "-o", "frames.npy"]
        report = runner.report(*job, *runner.on_gpu)
        median, worst = (
            report[f"{which}_frame_seconds"] for which in ("median", "worst")
        )
        row(method, milliseconds(median), milliseconds(worst))


def print_deconvolutions(runner: Runner, side: int | None) -> None:
    cupy, side = import_module("cupy"), side or 1024
    header("`deconvolve`, in ms", "cpu", "cuda", "Kernels", "Transfers", "CuPy")
    taps = min(31, side)
    for shape, psf in [
        ((side, side), (taps, taps)),
        ((16, side, side), (15, taps, taps)),
    ]:
        job = [*blurred(runner, shape, psf), "--edges", "zero", "-o", "sharp.npy"]
        cpu, gpu = (
            runner.report(*job, *on) for on in (["--backend", "cpu"], runner.on_gpu)
        )
        with cupy.cuda.Device(runner.device):
            inputs = [
                cupy.asarray(np.load(runner.folder / name), "f4")
                for name in (job[1], job[3])
            ]
            cupy_seconds = best_seconds(
                cupy, partial(arrays.richardson_lucy, cupy, *inputs)
            )
        times = [gpu[f"{part}_seconds"] for part in ("compute", "kernel", "transfer")]
        row(
            " x ".join(map(str, shape)),
            *map(milliseconds, [cpu["compute_seconds"], *times, cupy_seconds]),
        )


def time_all(runner: Runner, side: int | None) -> None:
    sizes = ["--n", side] if side else []
    bench = runner.report("bench", "cuda", "--device", runner.device, *sizes)["cuda"]
    if bench["emulated"]:
        raise Failure("the GPU is emulated, so nothing was timed")
    print(bench["device"])
    print_kernels(bench["jobs"])
    print_frames(runner, side)
    print_jobs(bench["jobs"], runner.device)
    print_deconvolutions(runner, side)
