"""Richardson-Lucy deconvolution, and models of the point spread function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, filled, gathered, one, with_help
from ._options import DeconvolveOptions, PsfOptions


@with_help(DeconvolveOptions)
def deconvolve(
    image: ArrayLike,
    psf: ArrayLike | None = None,
    iterations: int | Literal["auto"] = 20,
    **options: Unpack[DeconvolveOptions],
) -> Array:
    """Deconvolves an image or a stack, and returns float32 on the same scale.

    An array of three axes is a z-stack, unless `axes`, such as "YXC" or "TZCYX", says otherwise.
    `psf` may have leading axes, with one PSF for each channel and for each cell of a `psf_grid`.
    Each PSF is centred and has its background subtracted, unless `psf_as_is` is set. Voxel sizes
    are in nanometres, and `memory` is a number of bytes or a string such as "500M". Samples that
    are masked, NaN or `nodata` are ignored, and a masked array keeps its mask. With no `psf`, one is
    computed from `na`, `wavelength`, `index` and `voxel`.
    """
    image = gathered(image)
    letters = (options.get("axes") or "").upper()
    channels = -1 if letters.endswith(("YXC", "YXS")) and image.ndim > 2 else 0
    planes = filled(image, np.nan)
    if channels:
        options["axes"], planes = "C" + letters[:-1], np.moveaxis(planes, channels, 0)
    arrays = [("image", planes)] + ([] if psf is None else [("psf", filled(psf, 0))])
    result = one("deconvolve", arrays, iterations=iterations, **options)
    result = np.moveaxis(result, 0, channels)
    if isinstance(image, np.ma.MaskedArray):
        return np.ma.MaskedArray(result, np.ma.getmaskarray(image).copy())
    return result


@with_help(PsfOptions)
def psf(
    na: float,
    wavelength: float,
    index: float,
    voxel: Sequence[float],
    *,
    model: Literal["born-wolf", "gaussian", "gibson-lanni", "confocal"] = "born-wolf",
    size: Sequence[int] | None = None,
    **execution: Unpack[PsfOptions],
) -> Array:
    """Computes the point spread function of a wide-field or a confocal microscope.

    Lengths are in nanometres. A `voxel` with no z size gives a 2-D PSF.
    """
    optics = {"na": na, "wavelength": wavelength, "index": index, "voxel": voxel}
    return one("psf", [], **optics, model=model, size=size, **execution)
