"""Richardson-Lucy deconvolution, and models of the point spread function."""

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._call import Array, filled, gathered, one, with_help
from ._options import DeconvolveOptions, PsfOptions


@with_help(DeconvolveOptions)
def deconvolve(
    image: ArrayLike,
    psf: ArrayLike,
    iterations: int = 20,
    **options: Unpack[DeconvolveOptions],
) -> Array:
    """The sharpened image or stack, as float32 on the same scale.

    Three axes are a stack in depth, unless `axes`, such as "YXC" or "TZCYX", says otherwise.
    `psf` may hold one for each channel, and for each part of a `psf_grid`, before its own axes. It
    is centred and freed of its background, unless `psf_as_is`. Voxels are in nanometres, and
    `memory` is in bytes or as "500M". What is masked, NaN or `nodata` takes no part; a mask is
    kept.
    """
    image = gathered(image)
    letters = (options.get("axes") or "").upper()
    channels = -1 if letters.endswith(("YXC", "YXS")) and image.ndim > 2 else 0
    planes = filled(image, np.nan)
    if channels:
        options["axes"], planes = "C" + letters[:-1], np.moveaxis(planes, channels, 0)
    arrays = [("image", planes), ("psf", filled(psf, 0))]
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
    model: Literal["born-wolf", "gaussian"] = "born-wolf",
    size: Sequence[int] | None = None,
    **execution: Unpack[PsfOptions],
) -> Array:
    """A wide-field microscope's PSF. Lengths are in nanometres; a `voxel` with no z gives 2-D."""
    optics = {"na": na, "wavelength": wavelength, "index": index, "voxel": voxel}
    return one("psf", [], **optics, model=model, size=size, **execution)
