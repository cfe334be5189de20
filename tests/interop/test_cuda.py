"""The means by which kernels are checked: the emulator, and the script for a real GPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import arrays
import numpy as np
import pytest
from command import dprt, pellicle, run

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "tests/cuda-emulator/build"


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emulator")
    run(BUILD, folder)
    return folder


def script(driver, *options, **environment):
    return subprocess.run(
        [sys.executable, ROOT / "tests/gpu/run.py", os.environ["PELLICLE"], *options],
        env=os.environ | {"LD_LIBRARY_PATH": str(driver)} | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def check(driver, device):
    return script(driver, "--only", "check", "--side", "7", "--device", str(device))


@pytest.mark.parametrize("device", [0, 1])
def test_the_script_s_cases_pass_and_launch_every_kernel(emulator, device):
    done = check(emulator, device)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "kernels were launched" in done.stdout and "on emulated GPU" in done.stdout


FAULTS = {
    "no barrier between colours": ("patch.cuh", "        __syncthreads();\n", ""),
    "no barrier between sheets": (
        "sheet.cuh",
        "step(k);\n    __syncthreads();",
        "step(k);",
    ),
    "a barrier that some threads miss": (
        "multigrid.cu",
        "shape.columns, at);\n    __syncthreads();",
        "shape.columns, at), __syncthreads();",
    ),
    "a write past the end": (
        "basics.cuh",
        "at < shape.pixels()",
        "at <= shape.pixels()",
    ),
    "a read before the start": ("surface.cu", "greater(r - 1, 0)", "r - 1"),
    "memory that was never set": ("arm.cu", "delta[r] = 0;", ""),
    "shared memory that was never set": ("multigrid.cu", "first.b[at] = b[at], ", ""),
    "signed overflow that wraps to the right sum": (
        "dprt.cu",
        "all += word, odd += word >> 16",
        "all = int(all) + int(word), odd += word >> 16",
    ),
    "another rounding": (
        "fixed.cuh",
        "((value >> (shift - 1)) + 1) >> 1; }",
        "value >> shift; }",
    ),
    "no barrier in a block's sum": (
        "lp.cu",
        "= value;\n    __syncthreads();",
        "= value;",
    ),
    "a lane's carry": ("dprt.cu", "all - (odd << 16)", "u16(all)"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_emulator_shows_a_planted_fault(fault):
    name, right, wrong = FAULTS[fault]
    source = Path(shutil.copytree(ROOT / "kernels", "kernels"), name)
    assert source.read_text().count(right) == 1
    source.write_text(source.read_text().replace(right, wrong))
    run(BUILD, "driver", "kernels")
    runs = (check(Path("driver").resolve(), device) for device in (0, 1))
    assert any("FAILED: check" in done.stdout for done in runs)


@pytest.mark.parametrize("faulty", ["none", "racecheck"])
def test_the_script_heeds_the_sanitizer(emulator, faulty):
    mock = Path("compute-sanitizer")
    mock.write_text(
        f'#!/bin/sh\n[ "$4" = {faulty} ] && found=1 || found=0\n'
        'echo "SUMMARY: $found errors"\n'
        'until [ "$1" = "$PELLICLE" ]; do shift; done\n"$@"\n'
    )
    mock.chmod(0o755)
    done = script(emulator, "--only", "sanitize", PATH=str(Path.cwd()))
    failed = {line for line in done.stdout.splitlines() if line.startswith("FAILED  ")}
    assert (
        all("racecheck" in line for line in failed)
        and "ok      memcheck" in done.stdout
    )
    assert done.returncode == bool(failed) == (faulty != "none")


def test_the_script_fails_without_a_sanitizer_and_times_no_emulator(emulator):
    parts = ["--only", "sanitize", "--only", "time"]
    done = script(emulator, *parts, PATH=str(Path.cwd()))
    assert "no compute-sanitizer" in done.stdout and "nothing was timed" in done.stdout
    assert done.returncode == 1 and "|" not in done.stdout


def test_the_script_s_tables(emulator):
    """With the emulator under another name, and NumPy for CuPy."""
    library = (emulator / "libcuda.so").read_bytes()
    Path("libcuda.so").write_bytes(library.replace(b"emulated GPU", b"imitated GPU"))
    shutil.copy(emulator / "libcufft.so", ".")
    Path("cupy.py").write_text(
        "from numpy import *\nfrom unittest.mock import MagicMock\ncuda = MagicMock()\n"
    )
    done = script(
        Path.cwd(), "--only", "time", "--side", "3", PYTHONPATH=str(Path.cwd())
    )
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.split(" | ") for line in done.stdout.splitlines() if " | 3 | " in line]
    beside_cupy = [row[0][2:] for row in rows if len(row) == 9 and row[6]]
    assert beside_cupy == ["forward", "inverse", "convolve", "relax", "arm"]


def test_the_array_programs_do_the_same_jobs():
    random = np.random.default_rng(1)
    image, kernel = (random.integers(0, 256, (n, n), np.uint8) for n in (131, 31))
    np.save("image.npy", image)
    np.save("kernel.npy", kernel)
    dprt("forward", "image.npy", "-o", "radon.npy")
    dprt("convolve", "image.npy", "kernel.npy", "-o", "sums.npy")
    radon, where = np.load("radon.npy"), arrays.slices(np, len(image))
    assert np.array_equal(arrays.forward(np, image, where), radon)
    assert np.array_equal(arrays.inverse(np, radon, where), image)
    assert np.array_equal(arrays.convolve(np, image, kernel), np.load("sums.npy"))

    y, x = np.ogrid[:45, :38]
    truth = 5 * np.sin(x / 17) * np.cos(y / 19)
    phase = arrays.wrap(np, truth).astype(np.float32)
    np.save("phase.npy", phase)
    pellicle("unwrap", "phase.npy", "--method", "arm", "--levels", 2, "-o", "ours.npy")
    for estimate in [arrays.arm(np, phase, levels=2), arrays.least_squares(np, phase)]:
        assert estimate.dtype == np.float32
        assert np.ptp(estimate - np.load("ours.npy")) < 0.2

    psf = kernel[:9, :6].astype(np.float32)
    np.save("psf.npy", psf)
    job = ["image.npy", "--psf", "psf.npy", "--psf-as-is", "--edges", "zero"]
    pellicle("deconvolve", *job, "-o", "sharp.npy")
    sharp = arrays.richardson_lucy(np, image.astype(np.float32), psf)
    assert abs(sharp - np.load("sharp.npy")).max() < 1e-4 * sharp.max()
