"""Jobs that between them launch every kernel, and their inputs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from runner import Runner


@dataclass
class Case:
    arguments: list[str]
    # The backend whose file the GPU's must equal.
    oracle: str = "reference"
    # As a share of the largest value, where floats are added in another order.
    tolerance: float = 0
    # The share of values that may differ by more: a cycle that rounding decides.
    outliers: float = 0


def fringes(rows: int, columns: int) -> NDArray[np.float32]:
    """Hills, with noise that grows to a radian at the right."""
    y, x = np.ogrid[:rows, :columns]
    noise = np.random.default_rng(1).normal(size=(rows, columns)) * x / columns
    phase = 15 * np.sin(x / 24) * np.cos(y / 34) + 8 * np.sin(x / 60 + y / 24) + noise
    return np.asarray(np.angle(np.exp(1j * phase)), np.float32)


def transforms(runner: Runner, side: int) -> Iterator[Case]:
    random = np.random.default_rng(side)
    shape = (side, side - side // 4)
    for dtype in ["uint8", "int8", "int16", "uint32", "float64"]:
        image, radon = f"{dtype}-{side}.npy", f"radon-{dtype}-{side}.npy"
        if dtype == "float64":
            np.save(runner.folder / image, random.normal(size=shape))
        else:
            lowest, highest = np.iinfo(dtype).min, np.iinfo(dtype).max
            pixels = random.integers(lowest, highest + 1, shape)
            np.save(runner.folder / image, pixels.astype(dtype))
        tolerance = 1e-10 if dtype == "float64" else 0
        runner.run("dprt", "forward", image, "-o", radon)
        yield Case(["dprt", "forward", image], tolerance=tolerance)
        yield Case(["dprt", "inverse", radon], tolerance=tolerance)
    np.save(runner.folder / "kernel.npy", random.integers(-99, 99, (11, 6)))
    for dtype in ["uint8", "uint32"]:
        yield Case(["dprt", "convolve", f"{dtype}-{side}.npy", "kernel.npy"])


def unwrappings(runner: Runner, side: int) -> Iterator[Case]:
    whole, masked, coherence, fault = (
        f"{name}-{side}.npy" for name in ["whole", "masked", "coherence", "fault"]
    )
    random = np.random.default_rng(side)
    phase = fringes(side, side + side // 3)
    np.save(runner.folder / whole, phase)
    np.save(runner.folder / coherence, random.uniform(0.2, 1, phase.shape))
    phase[random.random(phase.shape) < 0.05] = np.nan
    np.save(runner.folder / masked, phase)
    # Two slopes that part along a masked fault saturate fixed point.
    slopes = np.outer([-1] * 5 + [np.nan] * 3 + [1] * 5, 2.5 * np.arange(side + 24))
    np.save(runner.folder / fault, np.angle(np.exp(1j * slopes)))
    for job in [
        [whole],
        [fault],
        [masked, "--coherence", coherence],
        [masked, "--method", "arm", "--levels", "2", "--sweeps", "7"],
    ]:
        # The reference is in f64. `verify` compares the GPU's f32 with that.
        yield Case(["unwrap", *job], oracle="cpu")
        yield Case(["unwrap", *job, "--arithmetic", "fixed"])
    # cuFFT rounds otherwise than the CPU's FFT does.
    for job in [
        [whole, "--method", "lp"],
        [masked, "--coherence", coherence, "--method", "ls"],
    ]:
        yield Case(["unwrap", *job], oracle="cpu", tolerance=1e-6, outliers=2e-3)


def acquisition(runner: Runner, shape: tuple[int, int], frames: int) -> str:
    """Four cameras, a little apart, whose field is `fringes` under a drifting path."""
    name, tables = f"cameras-{shape[0]}-{frames}", []
    phase = fringes(*shape) + np.arange(frames)[:, None, None]
    for n in range(4):
        mixed = 13 + 12 * np.cos(phase - n * np.pi / 2)
        levels = {"signal": 4, "reference": 9, "dark": 0}
        images = {"mixed": mixed} | {
            kind: np.full(shape, level) for kind, level in levels.items()
        }
        tables += ["[[camera]]", f"offset = [{0.02 * n}, {-0.01 * n}]"]
        for kind, image in images.items():
            np.save(runner.folder / f"{name}-{kind}{n}.npy", image.astype(np.float32))
            tables.append(f'{kind} = "{name}-{kind}{n}.npy"')
    (runner.folder / f"{name}.toml").write_text("\n".join(tables))
    return f"{name}.toml"


def blurred(runner: Runner, shape: tuple[int, ...], taps: tuple[int, ...]) -> list[str]:
    """The arguments that deconvolve some noise, with a PSF that has no symmetry."""
    image, psf = (f"{name}-{len(shape)}-{shape[-1]}.npy" for name in ["image", "psf"])
    random = np.random.default_rng(1)
    np.save(runner.folder / image, random.poisson(100, shape).astype(np.uint16))
    np.save(runner.folder / psf, random.uniform(0.1, 1, taps))
    return ["deconvolve", image, "--psf", psf, "--psf-as-is"]


def deconvolutions(runner: Runner, side: int) -> Iterator[Case]:
    flat = blurred(runner, (side, side + 9), (9, 6))
    deep = blurred(runner, (5, side // 4 + 5, side // 3 + 5), (7, 5, 5))
    for job in [[*flat, "--edges", "periodic"], [*deep, "--accelerate"]]:
        yield Case([*job, "--iterations", "3"], tolerance=1e-5)


def spectra(runner: Runner, side: int) -> Iterator[Case]:
    scene, sun = f"scene-{side}.npy", "sun.npy"
    counts = np.random.default_rng(1).integers(0, 9000, (3, side, side + 9))
    np.save(runner.folder / scene, counts.astype(np.uint16))
    np.save(runner.folder / sun, [[20.0, 40.0], [60.0, 88.0]])
    about = [scene, "--sensor", "sentinel2", "--band-names", "B2,B4,B8"]
    about += ["--offset", "-1000", "--rayleigh", "--sun-zenith", sun]
    about += ["--sun-azimuth", sun, "--view-zenith", "9", "--view-azimuth", "280"]
    for job in ["reflectance", "index", "composite"]:
        yield Case(["spectral", job, *about], oracle="cpu")


def cases(runner: Runner, side: int) -> list[Case]:
    microscopy = Case(["oqm", acquisition(runner, (side, side + 9), 2)], oracle="cpu")
    return [
        *transforms(runner, side),
        *unwrappings(runner, side),
        microscopy,
        *deconvolutions(runner, side),
        *spectra(runner, side),
    ]
