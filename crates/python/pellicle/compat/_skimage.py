"""The functions of scikit-image."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._call import Array, filled, one
from .._transform import dprt, idprt
from .._unwrapping import unwrap


def _lacks(is_asked: object, what: str) -> None:
    if is_asked:
        raise NotImplementedError(f"Pellicle has no {what}")


def _check_side(n: int) -> None:
    is_prime = n > 1 and all(n % k for k in range(2, math.isqrt(n) + 1))
    _lacks(not is_prime, f"transform of side {n}, which is not prime: `dprt` pads")


def frt2(a: Array) -> Array:
    """As `skimage.transform.frt2`, whose sums are uint32 whatever the image is."""
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"the image must be square, not {a.shape}")
    _check_side(len(a))
    sums = dprt(a)
    # A whole sum of floats may come a rounding short, and would be cut to the one below.
    return (sums.round(5) if sums.dtype.kind == "f" else sums).astype(
        np.uint32, copy=False
    )


def ifrt2(a: Array) -> Array:
    """As `skimage.transform.ifrt2`, but right also where that overflows."""
    if a.ndim != 2 or a.shape[0] != a.shape[1] + 1:
        raise ValueError(f"the transform must be n + 1 by n, not {a.shape}")
    _check_side(a.shape[1])
    return idprt(a).astype(np.float64, copy=False)


def unwrap_phase(
    image: Array, wrap_around: bool | Sequence[bool] = False, rng: object = None
) -> Array:
    """As `skimage.restoration.unwrap_phase`, up to whole cycles. Nothing here is random."""
    if image.ndim not in (1, 2, 3):
        raise ValueError(f"the image must have 1, 2 or 3 axes, not {image.ndim}")
    wraps = [wrap_around] * image.ndim if np.ndim(wrap_around) == 0 else wrap_around
    if np.shape(wraps) != (image.ndim,) or isinstance(wrap_around, str):
        raise ValueError(f"wrap_around must be one value, or {image.ndim}: one an axis")
    axes = "".join(np.array(list("zyx"[-image.ndim :]))[np.array(wraps, bool)][::-1])
    if image.ndim == 1 and (axes or isinstance(image, np.ma.MaskedArray)):
        raise ValueError("a line can have no mask and no wrap_around: give it two axes")
    if image.ndim > 1 and 1 in image.shape:
        advice = "Image has a length 1 dimension: fewer axes would be faster"
        warnings.warn(advice, stacklevel=2)
    if np.ma.getmaskarray(image).all():
        return image.astype(np.float64)
    phase = np.atleast_2d(image).astype(np.float64, copy=False)
    options: dict[str, Any] = {"volume": image.ndim == 3, "wrap_around": axes or None}
    result = np.asarray(unwrap(phase, period=math.tau, **options)).reshape(image.shape)
    if image.ndim == 1:
        # There it keeps the first sample. The cycles are added once, for the least rounding.
        cycles = np.round((result - phase[0]) / math.tau)
        result = phase[0] + math.tau * (cycles - cycles[np.isfinite(cycles)][0])
    if isinstance(image, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(image).copy()
        result = np.where(mask, image.data, result)
        return np.ma.MaskedArray(result, mask, fill_value=image.fill_value)
    return result


def richardson_lucy(
    image: Array,
    psf: Array,
    num_iter: int = 50,
    clip: bool = True,
    filter_epsilon: float | None = None,
) -> Array:
    """As `skimage.restoration.richardson_lucy`, with its grey start and its dark edges.

    It computes in float32, and takes a negative sample as 0, with a warning. `deconvolve` has
    better edges.
    """
    _lacks(filter_epsilon, "filter_epsilon")
    _lacks(image.ndim > 3, "deconvolution in more than 3-D")
    _lacks(psf.min() < 0, "negative light in a PSF: clip it at 0")
    if psf.ndim != image.ndim:
        raise ValueError(f"the PSF has {psf.ndim} axes, and the image {image.ndim}")
    is_even = any(side % 2 == 0 for side in psf.shape)
    _lacks(is_even, "match for scikit-image's drift under a PSF of even side: pad it")
    dtype = np.float32 if image.dtype.char in "ef" else np.float64
    if num_iter < 1:
        return np.full(image.shape, 0.5, dtype)
    arrays = [("image", filled(image, np.nan)), ("psf", psf)]
    result = one(
        "deconvolve",
        [(name, np.atleast_2d(array)) for name, array in arrays],
        iterations=num_iter,
        edges="zero",
        psf_as_is=True,
        flat_start=True,
    )
    result = result.reshape(image.shape).astype(dtype, copy=False)
    return result.clip(max=1) if clip else result
