"""Jobs that between them launch every kernel, and their inputs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from product import Product


@dataclass
class Case:
    arguments: list[str]
    # The backend whose file the GPU's must equal.
    oracle: str = "reference"
    # As a share of the largest value, where floats are added in another order.
    tolerance: float = 0


def fringes(rows: int, columns: int) -> NDArray[np.float32]:
    """Hills, with noise that grows to a radian at the right."""
    y, x = np.ogrid[:rows, :columns]
    noise = np.random.default_rng(1).normal(size=(rows, columns)) * x / columns
    phase = 15 * np.sin(x / 24) * np.cos(y / 34) + 8 * np.sin(x / 60 + y / 24) + noise
    return np.asarray(np.angle(np.exp(1j * phase)), np.float32)


def transforms(product: Product, side: int) -> Iterator[Case]:
    random = np.random.default_rng(side)
    shape = (side, side - side // 4)
    for dtype in ["uint8", "int8", "int16", "uint32", "float64"]:
        image, radon = f"{dtype}-{side}.npy", f"radon-{dtype}-{side}.npy"
        if dtype == "float64":
            np.save(product.folder / image, random.normal(size=shape))
        else:
            least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
            pixels = random.integers(least, most + 1, shape)
            np.save(product.folder / image, pixels.astype(dtype))
        tolerance = 1e-10 if dtype == "float64" else 0
        product.run("dprt", "forward", image, "-o", radon)
        yield Case(["dprt", "forward", image], tolerance=tolerance)
        yield Case(["dprt", "inverse", radon], tolerance=tolerance)
    np.save(product.folder / "kernel.npy", random.integers(-99, 99, (11, 6)))
    for dtype in ["uint8", "uint32"]:
        yield Case(["dprt", "convolve", f"{dtype}-{side}.npy", "kernel.npy"])


def unwrappings(product: Product, side: int) -> Iterator[Case]:
    whole, masked, coherence, fault = (
        f"{name}-{side}.npy" for name in ["whole", "masked", "coherence", "fault"]
    )
    random = np.random.default_rng(side)
    phase = fringes(side, side + side // 3)
    np.save(product.folder / whole, phase)
    np.save(product.folder / coherence, random.uniform(0.2, 1, phase.shape))
    phase[random.random(phase.shape) < 0.05] = np.nan
    np.save(product.folder / masked, phase)
    # Two slopes that part along a masked fault saturate fixed point.
    slopes = np.outer([-1] * 5 + [np.nan] * 3 + [1] * 5, 2.5 * np.arange(side + 24))
    np.save(product.folder / fault, np.angle(np.exp(1j * slopes)))
    for job in [
        [whole],
        [fault],
        [masked, "--coherence", coherence],
        [masked, "--method", "arm", "--levels", "2", "--sweeps", "7"],
    ]:
        # The reference is in f64. `verify` holds the GPU's f32 to that.
        yield Case(["unwrap", *job], oracle="cpu")
        yield Case(["unwrap", *job, "--arithmetic", "fixed"])


def cases(product: Product, side: int) -> list[Case]:
    return [*transforms(product, side), *unwrappings(product, side)]
