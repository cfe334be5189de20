"""The discrete periodic Radon transform."""

from __future__ import annotations

from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._call import Array, filled, gathered, one, with_help
from ._options import ConvolveOptions, DprtOptions, IdprtOptions


@with_help(DprtOptions)
def dprt(image: ArrayLike, **execution: Unpack[DprtOptions]) -> Array:
    """Returns the DPRT: N + 1 projections of N sums along periodic lines.

    The image is padded with zeros to a prime side N, and masked pixels count as 0. Integers give
    exact sums, and floats give float64.
    """
    return one("dprt forward", [("image", filled(image, 0))], **execution)


@with_help(IdprtOptions)
def idprt(
    transform: ArrayLike,
    size: tuple[int, int] | None = None,
    dtype: DTypeLike | None = None,
    **execution: Unpack[IdprtOptions],
) -> Array:
    """Recovers the image from its transform, and crops it to `size`.

    By default, integers are returned in the narrowest type that holds them.
    """
    transform = gathered(transform)
    if np.ma.is_masked(transform):
        raise ValueError("each pixel needs every direction: fill what is masked")
    name = None if dtype is None else np.dtype(dtype).name
    arrays = [("transform", np.asarray(transform))]
    return one("dprt inverse", arrays, size=size, dtype=name, **execution)


@with_help(ConvolveOptions)
def convolve(
    image: ArrayLike,
    kernel: ArrayLike,
    mode: Literal["full", "same", "valid", "circular"] = "full",
    *,
    correlate: bool = False,
    **execution: Unpack[ConvolveOptions],
) -> Array:
    """Returns the exact convolution of integers, in a type that is wide enough to hold it.

    Masked samples count as 0.
    """
    arrays = [("image", filled(image, 0)), ("kernel", filled(kernel, 0))]
    return one("dprt convolve", arrays, mode=mode, correlate=correlate, **execution)
