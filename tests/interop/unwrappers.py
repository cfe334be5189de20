"""Pellicle, SNAPHU and whirlwind behind one call. Each gets the same phase, coherence, looks and mask."""

import contextlib
import json
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import snaphu
import whirlwind
from command import pellicle

whirlwind.set_num_threads(1)


class Result(NamedTuple):
    phase: np.ndarray
    labels: np.ndarray | None
    seconds: float
    is_doubtful: bool = False


def save(scene, folder):
    """Writes the inputs, and gives the command that unwraps them into out.npy."""
    np.save(folder / "wrapped.npy", scene.wrapped)
    command = ["unwrap", folder / "wrapped.npy", "-o", folder / "out.npy", "--json"]
    for name, image in (("coherence", scene.coherence), ("mask", scene.mask)):
        if image is not None:
            np.save(folder / f"{name}.npy", image)
            command += [f"--{name}", folder / f"{name}.npy"]
    return [*command, "--looks", scene.looks]


def ours(scene, *options, threads=1, labelled=False):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        components = ["--components", folder / "labels.npy"] if labelled else []
        report = json.loads(
            pellicle(*save(scene, folder), *components, *options, "--threads", threads)
        )
        labels = np.load(folder / "labels.npy") if labelled else None
        phase, is_doubtful = np.load(folder / "out.npy"), bool(report.get("doubtful"))
        return Result(phase, labels, report["compute_seconds"], is_doubtful)


def timed(unwrap, scene, **options):
    interferogram = np.exp(1j * scene.wrapped).astype("c8")
    started = time.perf_counter()
    phase, labels = unwrap(
        interferogram, scene.coherence, float(scene.looks), **options
    )
    return Result(phase, labels, time.perf_counter() - started)


def by_whirlwind(scene):
    return timed(whirlwind.unwrap, scene, mask=scene.mask)


def by_snaphu(scene):
    with silenced_stdout():
        return timed(snaphu.unwrap, scene, cost="smooth", init="mcf", mask=scene.mask)


@contextlib.contextmanager
def silenced_stdout():
    """SNAPHU is a child process that logs to our stdout."""
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)
