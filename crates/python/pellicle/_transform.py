"""The discrete periodic Radon transform."""

from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._call import Array, filled, gathered, one, with_help
from ._options import ConvolveOptions, DprtOptions, IdprtOptions


@with_help(DprtOptions)
def dprt(image: ArrayLike, **execution: Unpack[DprtOptions]) -> Array:
    """The N + 1 by N sums along periodic lines: exact for integers, and float64 for floats.

    The image is padded with zeros to a prime side N. What is masked counts as 0.
    """
    return one("dprt forward", [("image", filled(image, 0))], **execution)


@with_help(IdprtOptions)
def idprt(
    transform: ArrayLike,
    size: tuple[int, int] | None = None,
    dtype: DTypeLike | None = None,
    **execution: Unpack[IdprtOptions],
) -> Array:
    """The image whose transform this is, cropped to `size`.

    By default, integers come back in the narrowest type that holds them.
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
    """The exact convolution of integers, in a type that holds it. What is masked counts as 0."""
    arrays = [("image", filled(image, 0)), ("kernel", filled(kernel, 0))]
    return one("dprt convolve", arrays, mode=mode, correlate=correlate, **execution)
